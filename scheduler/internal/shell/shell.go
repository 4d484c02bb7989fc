// Package shell runs commands, here or over SSH. It knows no scheduler.
package shell

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
)

// Command is a program to run. No shell ever interprets its arguments.
type Command struct {
	Args    []string
	Env     []string      // NAME=value, added to the user's environment
	Clear   []string      // prefixes of the variables to remove from it
	Timeout time.Duration // by a Stopwatch, so the link's time does not count
	Dir     string        // the folder that it runs in; empty for any
	Shown   []string      // stands for Args wherever they are read, if they hold secrets

	isShortText bool // its output needs no coding, so it need not wait for the choice of one
}

// CLocale is the entry of Env that keeps messages, dates and numbers untranslated, for output that is parsed.
const CLocale = "LC_ALL=C"

// String is the command as it could be typed, in sh or csh. Quotes do not hide a ! from csh, so it stands outside them.
func (c Command) String() string {
	args := c.Args
	if c.Shown != nil {
		args = c.Shown
	}
	line := shellescape.QuoteCommand(args)
	if c.Dir != "" {
		line = "cd " + shellescape.Quote(c.Dir) + " && " + line
	}
	return strings.ReplaceAll(line, "!", `'\!'`)
}

// scriptArgs runs an sh script, which finds args in $1 and onwards.
func scriptArgs(script string, args ...string) []string {
	return append([]string{"sh", "-c", script, "hpcq"}, args...)
}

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
	// LoginEndedEarly means that the environment is what the start-up files had exported when they ended the shell.
	LoginEndedEarly bool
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

// LinkError is a failure to reach a host, as opposed to a failure of a command on it.
type LinkError struct {
	Err error
	// Final is set where trying again unasked would be useless or could lock an account.
	Final bool
	// MayPass marks a Final refusal in which nothing that the user typed was turned down, as when keys are refused
	// because the home folder is away. A few more tries, far apart, are safe.
	MayPass bool

	leftIntact bool // the output that came before it is the command's own, with nothing garbled
}

func (e *LinkError) Error() string { return e.Err.Error() }
func (e *LinkError) Unwrap() error { return e.Err }
