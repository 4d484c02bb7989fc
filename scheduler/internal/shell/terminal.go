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

// ErrNotStarted marks the error of an Interactive that never got to run.
var ErrNotStarted = errors.New("could not start")

type notStarted struct{ error }

func (notStarted) Is(target error) bool { return target == ErrNotStarted }
func (n notStarted) Unwrap() error      { return n.error }

// NotStarted marks an error as ErrNotStarted, and leaves its words as they are.
func NotStarted(err error) error { return notStarted{err} }

// Terminal implements Shell.
func (r *Remote) Terminal(cmd Command) Interactive {
	return &remoteTerminal{remote: r, script: loginScript(r.setup) + "exec " + shellescape.QuoteCommand(cmd.Args)}
}

type remoteTerminal struct {
	remote         *Remote
	script         string
	stdin          io.Reader
	stdout, stderr io.Writer
}

func (t *remoteTerminal) SetStdin(r io.Reader)  { t.stdin = r }
func (t *remoteTerminal) SetStdout(w io.Writer) { t.stdout = w }
func (t *remoteTerminal) SetStderr(w io.Writer) { t.stderr = w }

// Run does not wait for a login, whose prompts could not be shown now that the screen is put away.
func (t *remoteTerminal) Run() error {
	briefly, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	s, err := t.remote.connect(briefly)
	if err != nil {
		return NotStarted(errors.New("not connected; try again when the rows are fresh"))
	}
	program := s.stream.Terminal(forAnyShell(t.script))
	program.SetStdin(t.stdin)
	program.SetStdout(t.stdout)
	program.SetStderr(t.stderr)
	return program.Run()
}

// forAnyShell writes an sh script so that it passes through bash, tcsh or fish unchanged.
func forAnyShell(script string) string {
	var octal strings.Builder
	for _, b := range []byte(script) {
		// Letters stay as they are, since an old csh takes only a few thousand bytes in a word.
		if 'a' <= b && b <= 'z' || b == ' ' {
			octal.WriteByte(b)
			continue
		}
		fmt.Fprintf(&octal, `\%03o`, b)
	}
	return `exec sh -c 'eval "$(printf "` + octal.String() + `")"'`
}
