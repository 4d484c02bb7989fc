package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// testHost is a home folder, and a PATH with few programs on it.
type testHost struct {
	t                     *testing.T
	home, bin, loginShell string
	process               *exec.Cmd
}

func (h *testHost) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func newTestHost(t *testing.T, sh, loginShell string, more ...string) *testHost {
	h := &testHost{t: t, home: t.TempDir(), bin: t.TempDir()}
	programs := map[string]string{"sh": sh, loginShell: loginShell}
	if strings.Contains(sh, "ksh") {
		more = append(more, "bash")
	}
	for _, name := range append(more, "awk", "cat", "tr", "tail", "sleep", "ps") {
		programs[name] = name
	}
	for name, program := range programs {
		path, err := exec.LookPath(program)
		if err != nil {
			t.Skip("needs " + program)
		}
		h.must(os.Symlink(path, filepath.Join(h.bin, name)))
	}
	h.loginShell = filepath.Join(h.bin, loginShell)
	return h
}

// Open implements Link, as sshd would.
func (h *testHost) Open(context.Context) (Stream, error) {
	h.process = exec.Command(filepath.Join(h.bin, "sh"))
	h.process.Env = []string{"HOME=" + h.home, "PATH=" + h.bin, "SHELL=" + h.loginShell}
	h.process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	pipe, err := StartPipe(h.process)
	return struct{ localStream }{localStream{pipe}}, err
}

// connect writes the profile, which first undoes what the system's own does to PATH.
func (h *testHost) connect(profile string) *Remote {
	h.must(os.WriteFile(h.home+"/.profile", []byte("PATH='"+h.bin+"'\nexport SITE=here\n"+profile+"\n"), 0o600))
	h.must(os.WriteFile(h.home+"/.login", []byte("setenv PATH "+h.bin+"\nsetenv SITE here\n"+profile+"\n"), 0o600))
	remote := NewRemote(h, "")
	h.t.Cleanup(remote.Close)
	return remote
}

// pids waits until that many processes have put their ids in the file "pids".
func (h *testHost) pids(count int) []int {
	h.t.Helper()
	var pids []int
	eventually(h.t, "the processes have started", func() bool {
		text, _ := os.ReadFile(h.home + "/pids")
		pids = nil
		for word := range strings.FieldsSeq(string(text)) {
			pid, _ := strconv.Atoi(word)
			pids = append(pids, pid)
		}
		return len(pids) == count
	})
	return pids
}

// members lists the live processes in the session's own group. It is empty where there is no /proc.
func (h *testHost) members() []int {
	var members []int
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		pid, _ := strconv.Atoi(filepath.Base(folder))
		group, _ := syscall.Getpgid(pid)
		if group == h.process.Process.Pid && running(pid) {
			members = append(members, pid)
		}
	}
	return members
}

var everySh = []string{"dash", "bash", "busybox", "ksh93", "mksh"}

// sleeper records its id, and sleeps. It reads the same in sh and csh.
const sleeper = `sh -c 'echo $$ >>"$HOME/pids"; exec sleep 600'`

func TestNoProcessOfACommandOutlivesIt(t *testing.T) {
	t.Parallel()
	const nested = `trap '' TERM HUP; out=$(sh -c "$1 | cat; :" | cat)`
	for name, wrapper := range map[string]struct {
		script   string
		programs []string
	}{
		"grandchildren":                {nested, []string{"setsid"}},
		"grandchildren with no setsid": {nested, nil},
		"a group of their own":         {`timeout 600 sh -c "$1; :"; :`, []string{"setsid", "timeout"}},
		"an orphan":                    {`(eval "$1" &); sleep 600`, []string{"setsid"}},
		"an orphan with the output":    {`eval "$1" &`, []string{"setsid"}},
	} {
		for _, sh := range everySh {
			for _, ending := range []string{"cancelled", "cut off", "hung up on"} {
				t.Run(name+"/"+sh+"/"+ending, func(t *testing.T) {
					t.Parallel()
					expectNothingLeft(newTestHost(t, sh, "dash", wrapper.programs...), wrapper.script, ending)
				})
			}
		}
	}
}

func expectNothingLeft(h *testHost, wrapper, ending string) {
	remote := h.connect("")
	ctx, cancel := context.WithCancel(h.t.Context())
	defer cancel()
	go func() { _, _, _ = Output(ctx, remote, script(wrapper, sleeper)) }()
	pid := h.pids(1)[0]
	session, err := remote.connect(ctx)
	h.must(err)
	switch ending {
	case "cancelled":
		cancel()
		eventually(h.t, "only sh is left", func() bool { return len(h.members()) <= 1 && !running(pid) })
		remote.Close()
	case "cut off":
		pipe := session.stream.(struct{ localStream }).Pipe
		h.must(errors.Join(pipe.WriteCloser.Close(), pipe.Reader.(io.Closer).Close()))
	case "hung up on":
		h.must(h.process.Process.Signal(syscall.SIGHUP))
	}
	eventually(h.t, "nothing is left", func() bool { return len(h.members()) == 0 && !running(pid) })
}

func TestACommandThatStartsAsTheSessionEndsIsNotLeft(t *testing.T) {
	t.Parallel()
	for _, sh := range everySh {
		t.Run(sh, func(t *testing.T) {
			h := newTestHost(t, sh, "dash")
			session, err := h.connect("").connect(t.Context())
			h.must(err)
			session.send(strings.Repeat("hpcq_run 1 'hpcq_exec sleep 600' cat; ", 3) + "exit")
			eventually(t, "nothing is left", func() bool { return len(h.members()) == 0 })
		})
	}
}

func TestACommandThatIsAbandonedAsItStartsEndsAndLeavesNothing(t *testing.T) {
	t.Parallel()
	for _, sh := range everySh {
		t.Run(sh, func(t *testing.T) {
			h := newTestHost(t, sh, "dash", "setsid")
			live, err := h.connect("").connect(t.Context())
			h.must(err)
			for range 20 {
				cmd := script("exec sleep 600")
				cmd.isShortText = true
				_, _ = live.run(t.Context(), cmd, func(io.Reader) error { return errors.New("enough") })
			}
			eventually(t, "each has sent its last frame, and only sh is left", func() bool {
				live.mu.Lock()
				defer live.mu.Unlock()
				return len(live.running) == 0 && len(h.members()) <= 1
			})
		})
	}
}

func TestALateKillSparesWhoeverHasTheProcessIDByThen(t *testing.T) {
	t.Parallel()
	h := newTestHost(t, "dash", "dash")
	live, err := h.connect("").connect(t.Context())
	h.must(err)
	bystander, err := StartPipe(exec.Command("sh", "-c", "echo $$; exec cat"))
	h.must(err)
	defer func() { _ = bystander.Close() }()
	var pid int
	_, err = fmt.Fscanln(bystander, &pid)
	h.must(err)
	stale := &remoteCommand{guard: pid}
	written := watchedStream{live.stream, make(chan struct{})}
	late := &session{stream: written}
	late.update(stale, func() { stale.abandoned = true })
	<-written.done
	// sh takes its lines in order.
	_, err = live.run(t.Context(), script(":"), func(io.Reader) error { return nil })
	h.must(err)
	var answer string
	_, _ = fmt.Fprintln(bystander, "alive")
	if _, err := fmt.Fscanln(bystander, &answer); answer != "alive" {
		t.Errorf("got %q, %v", answer, err)
	}
}

// watchedStream takes one write.
type watchedStream struct {
	Stream
	done chan struct{}
}

func (s watchedStream) Write(p []byte) (int, error) {
	defer close(s.done)
	return s.Stream.Write(p)
}

func TestTheLoginEnvironmentSurvivesAnOddProfile(t *testing.T) {
	t.Parallel()
	for _, profile := range []string{"set -xv", "printf 'no newline'", "exec 2>&-", "export line=1 found=1"} {
		out, _, err := Output(t.Context(), newTestHost(t, "dash", "dash").connect(profile), script(`echo "$SITE"`))
		if out != "here\n" {
			t.Errorf("%s: got %q, %v", profile, out, err)
		}
	}
}

func TestWhatTheProfileStartsIsNeitherAwaitedNorKilled(t *testing.T) {
	t.Parallel()
	const chatter = `sh -c 'echo $$ >>"$HOME/pids"; while :; do printf "it%ss " "\""; echo .; sleep 0.01; done'`
	for sh, loginShell := range map[string]string{"dash": "tcsh", "bash": "dash", "busybox": "bash"} {
		t.Run(sh+"/"+loginShell, func(t *testing.T) {
			t.Parallel()
			h := newTestHost(t, sh, loginShell)
			remote := h.connect(chatter + " &\n" + sleeper + " &")
			out, _, err := Output(t.Context(), remote, script(`echo "$SITE"`))
			pids := h.pids(2)
			t.Cleanup(func() {
				for _, pid := range pids {
					_ = syscall.Kill(pid, syscall.SIGKILL)
				}
			})
			if out != "here\n" || !running(pids[0]) || !running(pids[1]) {
				t.Fatalf("got %q, %v; its processes run: %v, %v", out, err, running(pids[0]), running(pids[1]))
			}
			remote.Close()
			// The one that prints meets a closed pipe, as it would after ssh.
			eventually(t, "only the silent one is left", func() bool {
				return len(h.members()) <= 1 && running(pids[0]) != running(pids[1])
			})
		})
	}
}
