//go:build lab

package labtest

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const (
	enter  = "\r"
	escape = "\x1b"
	right  = "\x1b[C"
	ctrlC  = "\x03"
)

// terminal is hpcq on an emulated screen.
type terminal struct {
	t        testing.TB
	process  *exec.Cmd
	pty      *os.File
	emulator *vt.SafeEmulator
	exited   atomic.Bool
	early    earlyBytes
}

func (a account) screen(args ...string) *terminal { return a.screenOf(120, 40, args...) }

func (a account) screenOf(width, height int, args ...string) *terminal {
	return a.terminal(width, height, binary, args...)
}

func (a account) terminal(width, height int, program string, args ...string) *terminal {
	term := &terminal{t: a.t, process: a.command(program, args...), emulator: vt.NewSafeEmulator(width, height)}
	term.process.SysProcAttr.Setctty = true
	size := &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}
	master, err := pty.StartWithAttrs(term.process, size, term.process.SysProcAttr)
	must(a.t, err)
	term.pty = interruptible(a.t, master)
	go func() { _, _ = io.Copy(io.MultiWriter(&term.early, term.emulator), term.pty) }()
	go func() { _, _ = io.Copy(term.pty, term.emulator) }()
	go func() {
		_ = term.process.Wait()
		term.exited.Store(true)
	}()
	a.t.Cleanup(term.close)
	return term
}

// interruptible makes a file that Close closes even while it is being read, as a terminal's window would.
func interruptible(t testing.TB, file *os.File) *os.File {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	must(t, errors.Join(err, unix.SetNonblock(fd, true), file.Close()))
	return os.NewFile(uintptr(fd), file.Name())
}

func (term *terminal) close() {
	_ = term.pty.Close()
	term.waitForExit()
}

func (term *terminal) waitForExit() int {
	term.t.Helper()
	eventually(term.t, "hpcq has exited", term.exited.Load)
	return term.process.ProcessState.ExitCode()
}

func (term *terminal) text() string { return ansi.Strip(term.emulator.Render()) }

func (term *terminal) press(keys string) *terminal {
	_, err := term.pty.WriteString(keys)
	must(term.t, err)
	return term
}

// sees waits until the screen has each phrase, or lacks it if it starts with "!". Runs of spaces count as one.
func (term *terminal) sees(phrases ...string) *terminal {
	term.t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
		unmet := term.firstUnmet(phrases)
		if unmet == "" {
			return term
		}
		if time.Now().After(deadline) {
			term.t.Fatalf("expected %q on:\n%s", unmet, term.text())
		}
	}
}

func (term *terminal) firstUnmet(phrases []string) string {
	screen := strings.Join(strings.Fields(term.text()), " ")
	for _, phrase := range phrases {
		text, forbidden := strings.CutPrefix(phrase, "!")
		if strings.Contains(screen, text) == forbidden {
			return phrase
		}
	}
	return ""
}

// on opens the screen with the cursor on one job.
func (j job) on(args ...string) *terminal {
	j.owner.t.Helper()
	args = append(args, "--scheduler", j.scheduler, "--interval", "1s", j.name)
	return j.owner.screen(args...).sees("─ "+j.id, "enter open")
}

// earlyBytes keeps the start of what hpcq writes.
// It is much cheaper to look at than the screen, which matters when timing.
type earlyBytes struct {
	sync.Mutex
	text strings.Builder
}

func (e *earlyBytes) Write(p []byte) (int, error) {
	e.Lock()
	defer e.Unlock()
	if e.text.Len() < 1<<20 {
		e.text.Write(p)
	}
	return len(p), nil
}

func (term *terminal) awaitBytes(phrase string) {
	for found := false; !found && !term.exited.Load(); time.Sleep(time.Millisecond) {
		term.early.Lock()
		found = strings.Contains(term.early.text.String(), phrase)
		term.early.Unlock()
	}
}
