package shell

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"

	"hpcq/internal/seeded"
)

// eachShell runs a test on this machine directly, and through the session that SSH uses.
func eachShell(t *testing.T, test func(*testing.T, Shell)) {
	t.Setenv("SHELL", "/bin/sh")
	t.Setenv("HOME", t.TempDir())
	for name, sh := range map[string]Shell{"local": &Local{}, "session": NewRemote(LocalLink{}, "")} {
		t.Run(name, func(t *testing.T) {
			t.Cleanup(sh.Close)
			test(t, sh)
		})
	}
}

func script(text string, args ...string) Command {
	return Command{Args: append([]string{"sh", "-c", text, "test"}, args...), Timeout: time.Minute}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

func TestArgumentsStayText(t *testing.T) {
	eachShell(t, func(t *testing.T, sh Shell) {
		trap := filepath.Join(t.TempDir(), "ran")
		pieces := rapid.SampledFrom([]string{
			"$(touch " + trap + ")", "`touch " + trap + "`",
			"'", `"`, "\n", `\`, ";", " ", "!", "*", "\xff", "流", "-", "}", "\r", "#", "~",
		})
		seeded.Check(t, func(t *rapid.T) {
			text := strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, "text"), "")
			cmd := script(`printf '%s|%s' "$1" "$VALUE"`, text)
			cmd.Env = []string{"VALUE=" + text}
			if out, _, err := Output(context.Background(), sh, cmd); err != nil || out != text+"|"+text {
				t.Fatalf("%q came back as %q, %v", text, out, err)
			}
		})
		if _, err := os.Stat(trap); err == nil {
			t.Error("an argument was run")
		}
	})
}

func TestOutputArrivesWhole(t *testing.T) {
	eachShell(t, func(t *testing.T, sh Shell) {
		oneLongLine := strings.Repeat("x", 100_000)
		likeFrames := strings.Repeat("1 o 5\n", 10_000)
		for _, want := range []string{"", "\n", "no newline", "two\n\n", oneLongLine, likeFrames} {
			out, result, err := Output(t.Context(), sh, script(`printf %s "$1"; echo oops >&2; exit 3`, want))
			if err != nil || out != want || result.Exit != 3 || result.Stderr != "oops\n" {
				t.Errorf("%.20q: got %.20q, %+v, %v", want, out, result, err)
			}
		}
	})
}

func TestVariablesAreClearedByPrefix(t *testing.T) {
	t.Setenv("SQUEUE_FORMAT", "%i")
	t.Setenv("SLURM_CONF", "kept")
	eachShell(t, func(t *testing.T, sh Shell) {
		cmd := script(`echo "${SQUEUE_FORMAT-unset} $SLURM_CONF"`)
		cmd.Clear = []string{"SQUEUE_"}
		if out, _, err := Output(t.Context(), sh, cmd); out != "unset kept\n" {
			t.Errorf("got %q, %v", out, err)
		}
	})
}

// running reports whether the process has neither ended nor become a zombie.
func running(pid int) bool {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(status), "zombie")
}

func TestAHungCommandHoldsUpNoOtherAndIsKilled(t *testing.T) {
	for _, ending := range []string{"cancelled", "closed"} {
		eachShell(t, func(t *testing.T, sh Shell) {
			pidFile := filepath.Join(t.TempDir(), "pid")
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			ended := make(chan struct{})
			go func() {
				_, _, _ = Output(ctx, sh, script(`sleep 600 & echo $! >"$1"; wait`, pidFile))
				close(ended)
			}()
			var pid int
			eventually(t, "it has started", func() bool {
				text, _ := os.ReadFile(pidFile)
				pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
				return pid > 0
			})
			if out, _, err := Output(t.Context(), sh, script("echo quick")); out != "quick\n" {
				t.Errorf("got %q, %v", out, err)
			}
			if ending == "cancelled" {
				cancel()
			} else {
				sh.Close()
			}
			<-ended
			eventually(t, "its child is gone once "+ending, func() bool { return !running(pid) })
		})
	}
}

func TestATimeoutIsAnInterruption(t *testing.T) {
	eachShell(t, func(t *testing.T, sh Shell) {
		slow := Command{Args: []string{"sleep", "600"}, Timeout: 20 * time.Millisecond}
		_, result, err := Output(t.Context(), sh, slow)
		if !errors.Is(err, ErrInterrupted) || !errors.Is(err, context.DeadlineExceeded) || result.Exit != -1 {
			t.Errorf("got %+v, %v", result, err)
		}
		if _, err := sh.Run(t.Context(), script("yes"), func(io.Reader) error { return nil }); err == nil {
			t.Error("a command that never stops printing was taken as done")
		}
	})
}

func TestTheLoginEnvironmentIsReadOnce(t *testing.T) {
	home := t.TempDir()
	t.Setenv("SHELL", "/bin/sh")
	t.Setenv("HOME", home)
	const profile = "echo 'Quota: 81% used'; echo x >>$HOME/logins; export SITE=\"it's\nhere\"\n"
	if err := os.WriteFile(home+"/.profile", []byte(profile), 0o600); err != nil {
		t.Fatal(err)
	}
	sh := NewRemote(LocalLink{}, "export MODULE=loaded")
	defer sh.Close()
	for range 3 {
		out, _, err := Output(t.Context(), sh, script(`echo "$SITE $MODULE"; cat $HOME/logins`))
		if out != "it's\nhere loaded\nx\n" {
			t.Fatalf("got %q, %v", out, err)
		}
	}
	broken := NewRemote(LocalLink{}, "module_that_is_missing load slurm")
	defer broken.Close()
	_, err := broken.Survey(t.Context(), Survey{})
	if err == nil || !strings.Contains(err.Error(), "module_that_is_missing: ") {
		t.Errorf("a failed set-up line gave %v", err)
	}
}

func TestOnlyTheTailOfAFileIsRead(t *testing.T) {
	eachShell(t, func(t *testing.T, sh Shell) {
		folder := t.TempDir()
		const size = 10 << 30
		file, err := os.Create(folder + "/-big log")
		if err == nil {
			_, err = file.WriteAt([]byte("the end\n"), size-8)
		}
		if err = errors.Join(err, file.Close(), syscall.Mkfifo(folder+"/fifo", 0o600)); err != nil {
			t.Fatal(err)
		}
		const written = 1_700_000_000
		if err := os.Chtimes(file.Name(), time.Time{}, time.Unix(written, 0)); err != nil {
			t.Fatal(err)
		}
		files := Files{sh}
		for from, want := range map[int64]Chunk{
			0:        {Text: "the end\n", Offset: size - 8, Size: size, Written: written},
			size - 4: {Text: "end\n", Offset: size - 4, Size: size, Written: written},
			size:     {Text: "", Offset: size, Size: size, Written: written},
		} {
			if got, err := files.ReadTail(t.Context(), file.Name(), from, 8); got != want {
				t.Errorf("from %d: got %+v, %v", from, got, err)
			}
		}
		for path, want := range map[string]error{
			folder + "/no/file": ErrNoFile,
			folder:              ErrFolder,
			folder + "/fifo":    ErrNotRegular,
		} {
			if _, err := files.ReadTail(t.Context(), path, 0, 8); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", path, err, want)
			}
		}
	})
}

func TestCheckPathNamesThePartAtFault(t *testing.T) {
	folder := t.TempDir()
	files := Files{&Local{}}
	if err := os.WriteFile(folder+"/file", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]PathReport{
		folder + "/a */b/out": {Fault: PathMissing, Component: folder + "/a *"},
		folder + "/file/out":  {Fault: PathNotFolder, Component: folder + "/file"},
	} {
		if got, err := files.CheckPath(t.Context(), path, true); got != want {
			t.Errorf("%s: got %+v, %v", path, got, err)
		}
	}
	if got, err := files.CheckPath(t.Context(), folder+"/out", true); got.Fault != PathFine {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCheckOnNode(t *testing.T) {
	bin := t.TempDir()
	const ssh = "#!/bin/sh\ncase $* in *dead*) echo 'No route to host' >&2; exit 255;; esac\necho Welcome\nexec sh\n"
	const df = "#!/bin/sh\ncase $* in */usr) exec sleep 600;; esac\n"
	for name, text := range map[string]string{"ssh": ssh, "df": df} {
		if err := os.WriteFile(filepath.Join(bin, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	files := Files{stopOnceAnswered{&Local{}}}
	statuses := ""
	for _, node := range []string{"live", "dead"} {
		for _, check := range files.CheckOnNode(t.Context(), node, []string{bin, "/no/such'; folder", "/usr"}) {
			statuses += string(check.Status) + " "
		}
	}
	if want := "ok missing hung unreachable unreachable unreachable "; statuses != want {
		t.Errorf("got %q, want %q", statuses, want)
	}
}

// stopOnceAnswered stands in for the deadline: it ends a command once two folders have answered.
type stopOnceAnswered struct{ Shell }

func (s stopOnceAnswered) Run(ctx context.Context, cmd Command, read func(io.Reader) error) (Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return s.Shell.Run(ctx, cmd, func(r io.Reader) error { return read(io.TeeReader(r, &answerCounter{stop: cancel})) })
}

type answerCounter struct {
	seen string
	stop func()
}

func (c *answerCounter) Write(p []byte) (int, error) {
	c.seen += string(p)
	if strings.Contains(c.seen, ":ok") && strings.Contains(c.seen, ":missing") {
		c.stop()
	}
	return len(p), nil
}
