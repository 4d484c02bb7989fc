package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// A paste that is longer than the terminal's buffer comes in pieces. It is over once none has come for this long.
const pasteIsOver = 100 * time.Millisecond

// dropTypeAhead discards what was typed or pasted before a question is asked, so that it cannot be the answer.
// It reports whether that held a whole line.
func dropTypeAhead(ctx context.Context, tty *os.File) (dropped bool, err error) {
	fd := int(tty.Fd())
	for ctx.Err() == nil {
		var readable unix.FdSet
		readable.Set(fd)
		wait := unix.NsecToTimeval(pasteIsOver.Nanoseconds())
		ready, err := unix.Select(fd+1, &readable, nil, nil, &wait)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err := errors.Join(err, flushInput(fd)); err != nil {
			return dropped, fmt.Errorf("the terminal's pending input could not be cleared: %w", err)
		}
		if ready == 0 {
			return dropped, nil
		}
		dropped = true
	}
	return dropped, ctx.Err()
}

var errPastedAnswer = errors.New("the answer came with more text behind it, as a paste does, and was ignored; " +
	"run the command again, and type the answer alone")

// refuseIfPasted fails if more input follows the answer that was just read, and discards that input.
func refuseIfPasted(ctx context.Context, tty *os.File) error {
	// A terminal that reads by lines does not tell of one that is unfinished.
	fd := int(tty.Fd())
	state, err := term.MakeRaw(fd)
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(fd, state) }()
	followed, err := dropTypeAhead(ctx, tty)
	if followed {
		return errPastedAnswer
	}
	return err
}
