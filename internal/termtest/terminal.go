// Package termtest runs a program on an emulated terminal, for tests.
package termtest

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"hpcq/internal/await"
)

// Terminal is a program on an emulated screen.
type Terminal struct {
	Process  *exec.Cmd
	PTY      *os.File
	Emulator *vt.SafeEmulator

	t      testing.TB
	exited atomic.Bool
}

// Start runs the program until the test ends. What it writes also goes to the copies.
func Start(t testing.TB, process *exec.Cmd, width, height int, copies ...io.Writer) *Terminal {
	t.Helper()
	if process.SysProcAttr == nil {
		process.SysProcAttr = &syscall.SysProcAttr{}
	}
	process.SysProcAttr.Setsid = true
	process.SysProcAttr.Setctty = true
	size := &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}
	master, err := pty.StartWithAttrs(process, size, process.SysProcAttr)
	if err == nil {
		master, err = interruptible(master)
	}
	if err != nil {
		t.Fatal(err)
	}
	term := &Terminal{Process: process, PTY: master, Emulator: vt.NewSafeEmulator(width, height), t: t}
	go func() { _, _ = io.Copy(io.MultiWriter(append(copies, term.Emulator)...), master) }()
	go func() { _, _ = io.Copy(master, term.Emulator) }()
	go func() {
		_ = process.Wait()
		term.exited.Store(true)
	}()
	t.Cleanup(term.Close)
	return term
}

// interruptible makes a file that Close closes even while it is being read, as a terminal's window would.
func interruptible(file *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	err = errors.Join(err, unix.SetNonblock(fd, true), file.Close())
	return os.NewFile(uintptr(fd), file.Name()), err
}

// Close closes the window, and waits for the program to exit.
func (term *Terminal) Close() {
	_ = term.PTY.Close()
	term.WaitForExit()
}

// Exited reports whether the program has ended.
func (term *Terminal) Exited() bool { return term.exited.Load() }

// WaitForExit returns the exit code.
func (term *Terminal) WaitForExit() int {
	term.t.Helper()
	await.Until(term.t, "the program has exited", term.Exited)
	return term.Process.ProcessState.ExitCode()
}

// Text is the screen, without its styles.
func (term *Terminal) Text() string { return ansi.Strip(term.Emulator.Render()) }

// Send writes keys all at once, as a paste without brackets would.
func (term *Terminal) Send(keys string) {
	term.t.Helper()
	if _, err := term.PTY.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
}

const (
	// hpcq ignores keys that come in a burst, or in the first moment of a question. A person is slower than both.
	reactionTime = 400 * time.Millisecond
	// A person gives a key this long to work, before believing that the notice of ignored keys is about it.
	secondThought = 2 * time.Second
	ignoredNotice = "ignored"
)

// Press presses one key as a person would, and waits for the phrases, as Sees does.
// If the screen says instead that the key was ignored, it is pressed again.
func (term *Terminal) Press(key string, phrases ...string) {
	term.t.Helper()
	time.Sleep(reactionTime)
	term.Send(key)
	pressed := time.Now()
	term.watchFor(phrases, func() {
		if time.Since(pressed) > secondThought && term.Shows(ignoredNotice) {
			term.Send(key)
			pressed = time.Now()
		}
	})
}

// Sees waits until the screen shows the phrases.
func (term *Terminal) Sees(phrases ...string) {
	term.t.Helper()
	term.watchFor(phrases, func() {})
}

// watchFor calls meanwhile after each look at the screen that does not find the phrases.
func (term *Terminal) watchFor(phrases []string, meanwhile func()) {
	term.t.Helper()
	seen := await.Within(await.Patience, func() bool {
		shown := term.Shows(phrases...)
		if !shown {
			meanwhile()
		}
		return shown
	})
	if !seen {
		term.t.Fatalf("expected %q on:\n%s", phrases, term.Text())
	}
}

// Shows reports whether the screen has each phrase, or lacks it if it starts with "!". Runs of spaces count as one,
// and the sides of frames as spaces.
func (term *Terminal) Shows(phrases ...string) bool {
	screen := strings.Join(strings.Fields(strings.ReplaceAll(term.Text(), "│", " ")), " ")
	for _, phrase := range phrases {
		text, forbidden := strings.CutPrefix(phrase, "!")
		if strings.Contains(screen, text) == forbidden {
			return false
		}
	}
	return true
}
