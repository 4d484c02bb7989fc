package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"al.essio.dev/pkg/shellescape"
)

// Link reaches a host.
type Link interface {
	// Open logs in and starts sh. Its errors are LinkErrors.
	Open(ctx context.Context) (Stream, error)
}

// Stream is the stdin and stdout of an sh.
type Stream interface {
	io.ReadWriteCloser
	// Terminal prepares a line for the user's shell on the host, with a terminal.
	Terminal(command string) Interactive
	// Failure closes the stream, and says why it ended before sh answered.
	Failure() error
}

// ErrNoShell means that the login worked and what came after it did not.
var ErrNoShell = errors.New("logged in, but could not start a shell")

func errNoShell(words string) error {
	if words == "" {
		return fmt.Errorf("%w; check that the account may run commands", ErrNoShell)
	}
	return fmt.Errorf("%w: %s", ErrNoShell, words)
}

// NoShell is the Failure of a stream that ended with these last words.
func NoShell(words string) error { return &LinkError{Err: errNoShell(lastLine(words))} }

// Remote runs commands over a Link. It keeps one connection, and makes a new one when a command finds it lost.
type Remote struct {
	link  Link
	setup string
	ctx   context.Context
	stop  context.CancelFunc

	mu      sync.Mutex
	attempt *attempt
}

// attempt is one connection. Its other fields are set before ready is closed.
type attempt struct {
	ready   chan struct{}
	session *session
	err     error
}

// NewRemote does not connect yet. setup is a line for the login shell, and may be empty.
func NewRemote(link Link, setup string) *Remote {
	r := &Remote{link: link, setup: setup}
	r.ctx, r.stop = context.WithCancel(context.Background())
	return r
}

// over reports whether the attempt has ended, and whether only the user may start another.
func (a *attempt) over() (ended, final bool) {
	select {
	case <-a.ready:
	default:
		return false, false
	}
	if a.err != nil {
		link, ok := errors.AsType[*LinkError](a.err)
		return true, ok && link.Final
	}
	select {
	case <-a.session.lost:
		return true, false
	default:
		return false, false
	}
}

func (r *Remote) connect(ctx context.Context) (*session, error) {
	r.mu.Lock()
	a := r.attempt
	if a != nil {
		if ended, final := a.over(); ended && !final {
			a = nil
		}
	}
	if a == nil {
		a = &attempt{ready: make(chan struct{})}
		r.attempt = a
		go func() {
			a.session, a.err = r.open()
			close(a.ready)
		}()
	}
	r.mu.Unlock()
	select {
	case <-a.ready:
		return a.session, a.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Start-up files can be slow, and the system's ssh may be waiting for a hardware key.
const startDeadline = 3 * time.Minute

func (r *Remote) open() (*session, error) {
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}
	stream, err := r.link.Open(r.ctx)
	if err != nil {
		return nil, err
	}
	hangUp := func() { _ = stream.Close() }
	release := context.AfterFunc(r.ctx, hangUp)
	timer := time.AfterFunc(startDeadline, hangUp)
	defer timer.Stop()
	s, err := startSession(stream, r.setup)
	if err != nil {
		release()
		hangUp()
		return nil, err
	}
	go func() {
		<-s.lost
		release()
	}()
	return s, nil
}

// Run implements Shell.
func (r *Remote) Run(ctx context.Context, cmd Command, read func(io.Reader) error) (Result, error) {
	s, err := r.connect(ctx)
	if err != nil {
		return Result{Exit: -1}, err
	}
	return s.run(ctx, cmd, read)
}

const surveyScript = `file=$1; shift
id -un; uname -n; date +%s
for program; do command -v "$program" >/dev/null && printf '%s ' "$program"; done
echo; [ ! -e "$file" ] || cat "$file"`

// Survey implements Shell.
func (r *Remote) Survey(ctx context.Context, survey Survey) (Facts, error) {
	out, result, err := Output(ctx, r, Command{Args: append([]string{"sh", "-c", surveyScript, "hpcq", survey.File}, survey.Programs...), Timeout: time.Minute})
	if err != nil {
		return Facts{}, err
	}
	lines := strings.SplitN(out, "\n", 5)
	if len(lines) < 5 || result.Exit != 0 {
		return Facts{}, fmt.Errorf("could not look around the host: %s", lastLine(result.Stderr))
	}
	facts := Facts{User: lines[0], Programs: map[string]bool{}, File: lines[4]}
	facts.Host, _, _ = strings.Cut(lines[1], ".")
	// A small difference is only the time that the answer took.
	if epoch, err := strconv.ParseInt(lines[2], 10, 64); err == nil && time.Until(time.Unix(epoch, 0)).Abs() > 5*time.Second {
		facts.Skew = time.Until(time.Unix(epoch, 0)).Round(time.Second)
	}
	for program := range strings.FieldsSeq(lines[3]) {
		facts.Programs[program] = true
	}
	return facts, nil
}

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
	now, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	s, err := t.remote.connect(now)
	if err != nil {
		return errors.New("not connected; try again when the rows are fresh")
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
		fmt.Fprintf(&octal, `\%03o`, b)
	}
	return `exec sh -c 'eval "$(printf "` + octal.String() + `")"'`
}

// Retry implements Shell.
func (r *Remote) Retry() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.attempt != nil {
		if ended, _ := r.attempt.over(); ended {
			r.attempt = nil
		}
	}
}

// Close implements Shell.
func (r *Remote) Close() {
	r.stop()
	r.mu.Lock()
	a := r.attempt
	r.mu.Unlock()
	if a == nil {
		return
	}
	// The process may exit next, so the hang-up is seen through.
	select {
	case <-a.ready:
		if a.session != nil {
			_ = a.session.stream.Close()
		}
	case <-time.After(abandonAfter / 2):
	}
}
