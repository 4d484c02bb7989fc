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

// noShellError is ErrNoShell with its cause, which may be empty.
type noShellError struct{ words string }

func (noShellError) Unwrap() error { return ErrNoShell }

func (e noShellError) Error() string {
	if e.words == "" {
		return ErrNoShell.Error() + "; check that the account may run commands, and that ~/.bashrc does not exit"
	}
	return ErrNoShell.Error() + ": " + e.words
}

// NoShell is the Failure of a stream that ended with these last words.
func NoShell(words string) error { return &LinkError{Err: noShellError{lastLine(words)}} }

// Remote runs commands over a Link. It keeps one connection, and makes a new one when a command finds it lost.
type Remote struct {
	link  Link
	setup string
	ctx   context.Context
	stop  context.CancelFunc

	mu      sync.Mutex
	attempt *attempt

	connections connections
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

// ended reports whether the attempt has failed, or its session has been lost.
func (a *attempt) ended() bool {
	if !isClosed(a.ready) {
		return false
	}
	return a.err != nil || isClosed(a.session.lost)
}

// replaceable reports whether another attempt may start without the user's asking for it.
func (a *attempt) replaceable() bool {
	if !a.ended() {
		return false
	}
	link, ok := errors.AsType[*LinkError](a.err)
	return !ok || !link.Final
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func (r *Remote) connect(ctx context.Context) (*session, error) {
	a := r.currentAttempt()
	watch := stopwatchOf(ctx)
	watch.hold()
	defer watch.release()
	select {
	case <-a.ready:
		return a.session, a.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// currentAttempt starts one if need be. It runs apart from the caller, since other commands may wait for it too.
func (r *Remote) currentAttempt() *attempt {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.attempt != nil && !r.attempt.replaceable() {
		return r.attempt
	}
	a := &attempt{ready: make(chan struct{})}
	r.attempt = a
	go func() {
		a.session, a.err = r.open()
		close(a.ready)
	}()
	return a
}

func (r *Remote) openOnce(ctx context.Context) (*session, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	stream, err := r.link.Open(ctx)
	if err != nil {
		return nil, err
	}
	hangUp := func() { _ = stream.Close() }
	stopWatching := context.AfterFunc(ctx, hangUp)
	s, err := startSession(stream, r.setup)
	if err != nil {
		stopWatching()
		hangUp()
		return nil, err
	}
	go func() {
		<-s.lost
		stopWatching()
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
	s, err := r.connect(ctx)
	if err != nil {
		return Facts{}, err
	}
	args := append(scriptArgs(surveyScript, survey.File), survey.Programs...)
	out, result, err := Output(ctx, r, Command{Args: args, Timeout: time.Minute, isShortText: true})
	if err != nil {
		return Facts{}, err
	}
	lines := strings.SplitN(out, "\n", 5)
	if len(lines) < 5 || result.Exit != 0 {
		return Facts{}, fmt.Errorf("could not look around the host: %s", lastLine(result.Stderr))
	}
	user, host, epoch, programs, file := lines[0], lines[1], lines[2], lines[3], lines[4]
	facts := Facts{User: user, Programs: map[string]bool{}, File: file, Skew: clockSkew(epoch)}
	facts.LoginEndedEarly = s.loginEndedEarly
	facts.Host, _, _ = strings.Cut(host, ".")
	for program := range strings.FieldsSeq(programs) {
		facts.Programs[program] = true
	}
	return facts, nil
}

// clockSkew is how far the host's clock, given in seconds since 1970, is ahead of ours.
func clockSkew(epoch string) time.Duration {
	seconds, err := strconv.ParseInt(epoch, 10, 64)
	if err != nil {
		return 0
	}
	skew := time.Until(time.Unix(seconds, 0))
	// A small difference is only the time that the answer took.
	if skew.Abs() <= 5*time.Second {
		return 0
	}
	return skew.Round(time.Second)
}

// Retry implements Shell.
func (r *Remote) Retry() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.attempt != nil && r.attempt.ended() {
		r.attempt = nil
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
