package shell

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
)

func TestAProfileThatEndsEarlyKeepsWhatItHadExported(t *testing.T) {
	t.Parallel()
	for sh, loginShell := range map[string]string{
		"dash": "bash", "bash": "dash", "busybox": "zsh", "mksh": "ksh93", "ksh93": "mksh",
	} {
		for profile, isEarly := range map[string]bool{
			`read answer; SITE=$SITE$answer`: false, "exec sh": false, "PATH=/nowhere": false,
			"[ -t 0 ] || exit": true, "exec cat /dev/null": true, "cat >/dev/null": true, "exec >/dev/null": true,
			"leave() { exit 1; }; leave >/dev/null": true,
		} {
			t.Run(loginShell+"/"+profile, func(t *testing.T) {
				t.Parallel()
				h := newTestHost(t, sh, loginShell)
				remote := h.connect(profile)
				remote.setup = "export MODULE=$SITE"
				h.must(os.Symlink(".profile", h.home+"/.zprofile"))
				expectExact(t, remote, script(`echo "$SITE $MODULE"`), "here here\n")
				live, err := remote.connect(t.Context())
				h.must(err)
				if isEarly != live.loginEndedEarly {
					t.Errorf("it is said to have ended early: %v", live.loginEndedEarly)
				}
			})
		}
	}
}

func TestNothingRunsWithoutTheLoginEnvironment(t *testing.T) {
	t.Parallel()
	for loginShell, ending := range map[string]string{"tcsh": "exec cat /dev/null", "bash": "kill -9 $$"} {
		t.Run(loginShell, func(t *testing.T) {
			remote := newTestHost(t, "dash", loginShell).connect("echo Goodbye; " + ending)
			_, _, err := Output(t.Context(), remote, script(":"))
			expectWords(t, err, "start-up files", "`setup`", "Goodbye")
		})
	}
}

func expectWords(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, which lacks %q", err, word)
		}
	}
}

func TestAProfileThatHangsIsKilledWhenTheSessionCloses(t *testing.T) {
	t.Parallel()
	for _, sh := range everySh {
		t.Run(sh, func(t *testing.T) {
			t.Parallel()
			h := newTestHost(t, sh, "bash")
			remote := h.connect(sleeper)
			remote.currentAttempt()
			pid := h.pids(1)[0]
			remote.Close()
			eventually(t, "nothing is left", func() bool { return len(h.members()) == 0 && !running(pid) })
			h.pids(1) // and no second try has started
		})
	}
}

func TestStartUpFilesThatHangAreNamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silence, _ := io.Pipe()
		_, err := startSession(hungStream{deadStream{silence: silence}}, "")
		expectWords(t, err, "start-up files", "within a minute")
	})
}

type hungStream struct{ deadStream }

func (s hungStream) Read(p []byte) (int, error) { return s.silence.Read(p) }
func (hungStream) Failure() error               { return NoShell("") }

// bashrc is a Link that runs its text before sh, as bash does under sshd.
type bashrc struct{ text, home string }

func (rc bashrc) Open(context.Context) (Stream, error) {
	process := exec.Command("sh", "-c", rc.text+"\nexec sh")
	process.Env = []string{"HOME=" + rc.home, "PATH=" + os.Getenv("PATH"), "SHELL=/bin/sh"}
	process.SysProcAttr = newGroup()
	pipe, err := StartPipe(process)
	return localStream{pipe}, err
}

func afterBashrc(t *testing.T, text string) *Remote {
	remote := NewRemote(bashrc{text, t.TempDir()}, "export SITE=here")
	t.Cleanup(remote.Close)
	return remote
}

func TestASessionStartsAfterAnOddBashrc(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"seq 300000", "read answer", "! command -v zsh || exec zsh", "! command -v tcsh || exec tcsh",
	} {
		expectExact(t, afterBashrc(t, text), script(`echo "$SITE"`), "here\n")
	}
}

func TestASessionThatDoesNotStartSaysWhy(t *testing.T) {
	t.Parallel()
	const dropsOnceShRuns = `while read -r line && [ -z "$line" ]; do :; done; echo "$line" | sh; exit`
	for text, want := range map[string]string{
		"echo Suspended; exit 1":     "could not start a shell: Suspended",
		"echo Suspended >&2; exit 1": "could not start a shell: Suspended",
		"exec cat /dev/zero":         "print more than 16 MiB",
		dropsOnceShRuns:              "the connection was lost",
	} {
		_, err := afterBashrc(t, text).Survey(t.Context(), Survey{})
		expectWords(t, err, want)
	}
}

func TestTextInTheMidstOfAFrameIsNotBlamedOnTheLink(t *testing.T) {
	_, err := readFrameHeader(bufio.NewReader(strings.NewReader("\0361 otick\n")))
	if cause := new(session).causeOfLoss(err); errors.Is(cause, ErrLost) || !errors.Is(cause, errBadFrame) {
		t.Errorf("got %v", cause)
	}
}

func TestATerminalGetsTheLoginEnvironmentToo(t *testing.T) {
	t.Parallel()
	for _, sh := range everySh {
		for _, profile := range []string{"", "exit"} {
			h := newTestHost(t, sh, "dash", "printf", "tcsh")
			h.connect(profile)
			terminal := exec.Command("tcsh", "-fc", forAnyShell(loginScript("")+`echo "$SITE"`))
			terminal.Env = []string{"HOME=" + h.home, "PATH=" + h.bin, "SHELL=" + h.loginShell}
			if out, err := terminal.CombinedOutput(); string(out) != "here\n" {
				t.Errorf("%s, %q: got %q, %v", sh, profile, out, err)
			}
		}
	}
}
