//go:build lab

package labtest

import (
	"strings"
	"sync"
	"testing"
	"time"

	"hpcq/internal/termtest"
)

const (
	enter  = "\r"
	escape = "\x1b"
	right  = "\x1b[C"
	ctrlC  = "\x03"
)

// terminal is hpcq on an emulated screen.
type terminal struct {
	*termtest.Terminal
	t     testing.TB
	early earlyBytes
}

func (a account) screen(args ...string) *terminal { return a.screenOf(120, 40, args...) }

func (a account) screenOf(width, height int, args ...string) *terminal {
	return a.terminal(width, height, binary, args...)
}

func (a account) terminal(width, height int, program string, args ...string) *terminal {
	term := &terminal{t: a.t}
	term.Terminal = termtest.Start(a.t, a.command(program, args...), width, height, &term.early)
	return term
}

func (term *terminal) press(keys string) *terminal {
	term.t.Helper()
	term.Send(keys)
	return term
}

// strike presses each key by itself, as a person would. Those that act are ignored in any other way.
func (term *terminal) strike(keys string) *terminal {
	term.t.Helper()
	for _, key := range keys {
		term.Press(string(key))
	}
	return term
}

func (term *terminal) sees(phrases ...string) *terminal {
	term.t.Helper()
	term.Sees(phrases...)
	return term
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
	for found := false; !found && !term.Exited(); time.Sleep(time.Millisecond) {
		term.early.Lock()
		found = strings.Contains(term.early.text.String(), phrase)
		term.early.Unlock()
	}
}
