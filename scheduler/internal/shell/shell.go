// Package shell runs commands, here or over SSH. It knows no scheduler.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
)

// Command is a program to run. No shell ever interprets its arguments.
type Command struct {
	Args    []string
	Env     []string // NAME=value, added to the user's environment
	Clear   []string // prefixes of the variables to remove from it
	Timeout time.Duration
}

// String is the command as it could be typed.
func (c Command) String() string { return shellescape.QuoteCommand(c.Args) }

func (c Command) clears(variable string) bool {
	for _, prefix := range c.Clear {
		if strings.HasPrefix(variable, prefix) {
			return true
		}
	}
	return false
}

// Result is how a command ended.
type Result struct {
	Exit   int // -1 if it was not seen to end by itself
	Stderr string
	Bytes  int64 // read from its stdout
}

// Survey lists what to look for on a host.
type Survey struct {
	Programs []string
	File     string
}

// Facts is what a Survey found.
type Facts struct {
	User, Host string
	Programs   map[string]bool
	File       string        // empty if the file does not exist
	Skew       time.Duration // the host's clock less ours
}

// Interactive is a program that takes over the terminal.
type Interactive interface {
	Run() error
	SetStdin(io.Reader)
	SetStdout(io.Writer)
	SetStderr(io.Writer)
}

// Shell is a place where commands run. Its methods may be called concurrently.
type Shell interface {
	// Survey connects if need be, and looks around.
	Survey(ctx context.Context, survey Survey) (Facts, error)
	// Run streams the command's stdout to read, and stops the command if read fails.
	// An exit code other than 0 is not an error.
	Run(ctx context.Context, cmd Command, read func(io.Reader) error) (Result, error)
	// Terminal prepares a command that needs the user's terminal.
	Terminal(cmd Command) Interactive
	// Retry allows another login after one was refused.
	Retry()
	// Close ends every command that is still running.
	Close()
}

// ErrInterrupted marks a command that was started and not seen to end, so it may or may not have had its effect.
var ErrInterrupted = errors.New("interrupted")

type interruption struct{ error }

func (interruption) Is(target error) bool { return target == ErrInterrupted }
func (i interruption) Unwrap() error      { return i.error }

func withDeadline(ctx context.Context, cmd Command) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, cmd.Timeout, fmt.Errorf("no answer in %s: %w", cmd.Timeout, context.DeadlineExceeded))
}

const (
	maxStderr = 4 << 20
	// What a command may print after its reader has had enough.
	maxTrailing = 1 << 20
)

// cappedBuffer keeps the start of an output that may never end.
type cappedBuffer struct{ text []byte }

func (b *cappedBuffer) Write(p []byte) (int, error) {
	b.text = append(b.text, p[:min(len(p), maxStderr-len(b.text))]...)
	return len(p), nil
}

type countingReader struct {
	io.Reader
	bytes int64
	ended bool
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.bytes, r.ended = r.bytes+int64(n), errors.Is(err, io.EOF)
	return n, err
}

// consume reports whether the whole output was read, in which case the command's own verdict is worth waiting for.
func consume(stdout io.Reader, read func(io.Reader) error) (bytes int64, whole bool, err error) {
	counted := &countingReader{Reader: stdout}
	if err = read(counted); err == nil && !counted.ended {
		if _, err = io.CopyN(io.Discard, counted, maxTrailing); err == nil {
			err = errors.New("it goes on printing after its answer")
		} else if counted.ended {
			err = nil
		}
	}
	return counted.bytes, counted.ended, err
}

// Output runs a command whose output is short, and returns it.
func Output(ctx context.Context, sh Shell, cmd Command) (string, Result, error) {
	var out []byte
	result, err := sh.Run(ctx, cmd, func(r io.Reader) (err error) {
		out, err = io.ReadAll(io.LimitReader(r, maxStderr))
		return err
	})
	return string(out), result, err
}

// LinkError is a failure to reach a host, as opposed to a failure of a command on it.
type LinkError struct {
	Err error
	// Final is set where trying again unasked would be useless or could lock an account.
	Final bool
}

func (e *LinkError) Error() string { return e.Err.Error() }
func (e *LinkError) Unwrap() error { return e.Err }
