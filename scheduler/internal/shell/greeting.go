package shell

import (
	"bufio"
	"cmp"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"
)

var (
	//go:embed session.sh
	sessionScript string
	//go:embed cleanup.sh
	cleanupScript string
)

// Start-up files may print this much, and take this long, before the session is given up on.
const (
	maxGreeting   = 16 << 20
	startDeadline = time.Minute
)

// beforeMark is the control byte with which each line of the greeting starts.
const beforeMark = "\036"

const startUpFiles = "your start-up files on the host (such as ~/.bashrc, ~/.bash_profile or ~/.login)"

// ErrLost is a connection that ended with no reason given.
var ErrLost = errors.New("the connection was lost")

var (
	errStartHangs = &LinkError{Err: noShellError{startUpFiles + " did not finish within a minute; " +
		"log in with ssh to see what they wait for, such as an answer or a file system that hangs"}}
	errStartFloods = &LinkError{Final: true, Err: noShellError{fmt.Sprintf(
		"%s print more than %d MiB; have them print only on a terminal", startUpFiles, maxGreeting>>20)}}
)

// startSession gives up on a host that is not ready in time.
func startSession(stream Stream, setup string) (*session, error) {
	timer := time.AfterFunc(startDeadline, func() { _ = stream.Close() })
	s, err := greet(stream, setup)
	if isInTime := timer.Stop(); !isInTime {
		return nil, errStartHangs
	}
	return s, err
}

// greet sends sh its script, and waits for the line which says that it is ready.
func greet(stream Stream, setup string) (*session, error) {
	random := rand.Text()
	mark := "hpcq" + random
	limited := &io.LimitedReader{R: stream, N: maxGreeting}
	g := greeting{stream: stream, limited: limited, reader: bufio.NewReaderSize(limited, 64<<10), mark: mark}
	if _, err := g.exchange(emptyAnswers + becomeSh(random)); err != nil {
		return nil, g.failureBeforeSh()
	}
	// The braces make sh read it all before it runs any, so nothing that it starts can swallow the rest.
	ready, err := g.exchange("{\n" + cleanupScript + loginScript(setup) + sessionScript + readyScript(mark) + "\n}\n")
	if err != nil {
		return nil, g.failureOfSh()
	}
	variables, login, _ := strings.Cut(ready, " ")
	outcome, lastWords, _ := strings.Cut(strings.TrimSpace(login), " ")
	if variables == "" {
		return nil, &LinkError{Err: noShellError{"hpcq needs awk there"}, Final: true}
	}
	if err := loginOutcome(outcome).failure(setup, strings.TrimSpace(lastWords)); err != nil {
		return nil, err
	}
	limited.N = math.MaxInt64
	s := newSession(stream, g.reader, strings.Split(variables, ","))
	s.loginEndedEarly = loginOutcome(outcome) == loginEndedEarly
	return s, nil
}

// becomeSh is a line for any shell, since ~/.bashrc may have put another in the place of sh.
// Where sh is a Korn shell, whose traps and file descriptors the scripts cannot work with, bash stands in.
func becomeSh(random string) string {
	const standIn = `[ -n "$KSH_VERSION" ] && command -v bash >/dev/null && exec bash --posix`
	return `exec sh -c 'exec 2>&1; echo "` + beforeMark + `hpcq""` + random + ` "; ` + standIn + "; exec sh'\n"
}

// readyScript prints a line of the mark, the names in the environment, and how the login went.
func readyScript(mark string) string {
	const (
		variables = `"$("$hpcq_awk" 'BEGIN { for (name in ENVIRON) printf "%s,", name }' </dev/null | tr -d ' \n')"`
		login     = `"$(printf %s "$hpcq_login" | tr '\n' ' ')"`
	)
	return `printf '\036%s %s %s\n' ` + mark + " " + variables + " " + login + " >&3"
}

// greeting is what a host prints before its session is ready.
type greeting struct {
	stream    Stream
	limited   *io.LimitedReader
	reader    *bufio.Reader
	mark      string
	lastWords string // since the last mark
}

// exchange sends input, skips to the mark, and returns the rest of its line. Start-up files may print at any moment,
// so the mark need not start a line. The control byte before it tells it from an echo of the input.
func (g *greeting) exchange(input string) (string, error) {
	_, _ = io.WriteString(g.stream, input) // a shell that has ended may still have said why
	g.lastWords = ""
	for {
		line, err := g.reader.ReadString('\n')
		if _, rest, marked := strings.Cut(line, beforeMark+g.mark+" "); marked && err == nil {
			return rest, nil
		}
		g.lastWords = cmp.Or(strings.TrimSpace(line), g.lastWords)
		if err != nil {
			return "", err
		}
	}
}

// failureBeforeSh adds the site's own words, which may be on stdout, to what the stream knows.
func (g *greeting) failureBeforeSh() error {
	if g.limited.N == 0 {
		return errStartFloods
	}
	err := g.stream.Failure()
	if onStderr, isRefusal := errors.AsType[noShellError](err); isRefusal {
		return NoShell(fmt.Sprintf("%.200s %s", g.lastWords, onStderr.words))
	}
	return err
}

// failureOfSh blames the link unless sh said why it ended.
func (g *greeting) failureOfSh() error {
	if g.limited.N == 0 || g.lastWords != "" {
		return g.failureBeforeSh()
	}
	return &LinkError{Err: ErrLost}
}
