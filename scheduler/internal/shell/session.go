package shell

import (
	"bufio"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"
)

//go:embed session.sh
var sessionScript string

// session runs commands side by side in one sh, so a server that allows one SSH session is enough,
// and the user's start-up files run once.
type session struct {
	stream    Stream
	variables []string // the names in the login environment

	writing sync.Mutex
	mu      sync.Mutex
	running map[int]*remoteCommand
	lastID  int

	lost chan struct{}
	err  error // set before lost is closed
}

type remoteCommand struct {
	stdout    *io.PipeWriter
	newline   bool // one is held back, since the last is not the command's
	stderr    cappedBuffer
	pid, exit int
	abandoned bool
	done      chan struct{}
}

// loginScript loads the environment of a login shell, whatever kind that is. What its start-up files print is dropped.
func loginScript(setup string) string {
	mark := "hpcq" + rand.Text()
	line := `exec sh -c "echo ` + mark + `; export -p"`
	if setup != "" {
		line = setup + " && " + line
	}
	return `hpcq_login=$(printf '%s\n' ` + shellescape.Quote(line) + ` | "${SHELL:-sh}" -l 2>&1)
case $hpcq_login in
*` + mark + `*) command eval "${hpcq_login#*` + mark + `}" 2>/dev/null; hpcq_login= ;;
*) hpcq_login="failed: $hpcq_login" ;;
esac
`
}

// Start-up files may print this much before the session is given up on.
const maxGreeting = 1 << 20

func startSession(stream Stream, setup string) (*session, error) {
	mark := "hpcq" + rand.Text()
	// The braces make sh read it all before it runs any, so nothing that it starts can swallow the rest.
	script := "{\n" + loginScript(setup) + sessionScript +
		`printf '\n%s %s %s\n' ` + mark + ` "$("$hpcq_awk" 'BEGIN { for (name in ENVIRON) printf "%s,", name }' </dev/null | tr -d ' \n')" ` +
		`"$(printf %s "$hpcq_login" | tail -n 2 | tr '\n' ' ')" >&3` + "\n}\n"
	if _, err := io.WriteString(stream, script); err != nil {
		return nil, stream.Failure()
	}
	limited := &io.LimitedReader{R: stream, N: maxGreeting}
	reader := bufio.NewReaderSize(limited, 64<<10)
	for {
		line, err := reader.ReadString('\n')
		if err != nil {
			return nil, stream.Failure()
		}
		rest, ready := strings.CutPrefix(line, mark+" ")
		if !ready {
			continue
		}
		names, failure, _ := strings.Cut(rest, " ")
		failure = strings.TrimSpace(failure)
		switch {
		case names == "":
			return nil, &LinkError{Err: errNoShell("hpcq needs awk there"), Final: true}
		case setup != "" && failure != "":
			words := strings.TrimSpace(strings.TrimPrefix(failure, "failed:"))
			return nil, &LinkError{Err: errNoShell(fmt.Sprintf("the set-up line %q failed; mend it in the config file. %.200s", setup, words)), Final: true}
		}
		limited.N = 1<<63 - 1
		s := &session{stream: stream, variables: strings.Split(names, ","), running: map[int]*remoteCommand{}, lost: make(chan struct{})}
		go s.receive(reader)
		return s, nil
	}
}

func (s *session) receive(reader *bufio.Reader) {
	payload := make([]byte, 4096)
	for err := error(nil); err == nil; {
		err = s.frame(reader, payload)
	}
	_ = s.stream.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = &LinkError{Err: errors.New("the connection was lost")}
	for _, cmd := range s.running {
		cmd.stdout.CloseWithError(s.err)
	}
	close(s.lost)
}

func (s *session) frame(reader *bufio.Reader, payload []byte) error {
	header, err := reader.ReadSlice('\n')
	words := strings.Fields(string(header))
	if err != nil || len(words) != 3 {
		return errors.Join(err, errors.New("bad frame"))
	}
	id, errID := strconv.Atoi(words[0])
	number, errNumber := strconv.Atoi(words[2])
	s.mu.Lock()
	cmd := s.running[id]
	s.mu.Unlock()
	kind := words[1]
	if errID != nil || errNumber != nil || cmd == nil || (kind == "o" || kind == "e") && (number < 1 || number > len(payload)) {
		return errors.New("bad frame")
	}
	switch kind {
	case "o", "e":
		if _, err := io.ReadFull(reader, payload[:number]); err != nil {
			return err
		}
		cmd.deliver(kind, payload[:number])
	case "p":
		s.update(cmd, func() { cmd.pid = number })
	case "c":
		s.update(cmd, func() { cmd.pid, cmd.exit = 0, number })
	case "x":
		s.update(cmd, func() { delete(s.running, id) })
		_ = cmd.stdout.Close()
		close(cmd.done)
	}
	return nil
}

// deliver ignores write errors, which mean that the reader has had enough.
func (c *remoteCommand) deliver(kind string, data []byte) {
	if kind == "e" {
		_, _ = c.stderr.Write(data)
		return
	}
	if c.newline {
		_, _ = c.stdout.Write([]byte{'\n'})
	}
	if c.newline = data[len(data)-1] == '\n'; c.newline {
		data = data[:len(data)-1]
	}
	if len(data) > 0 {
		_, _ = c.stdout.Write(data)
	}
}

// update edits a command, and kills it if it is abandoned and has a process.
func (s *session) update(cmd *remoteCommand, edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if edit(); cmd.abandoned && cmd.pid > 0 {
		go s.send("hpcq_kill " + strconv.Itoa(cmd.pid))
		cmd.pid = 0
	}
}

// send needs no error: a broken stream also ends receive, which tells every command.
func (s *session) send(line string) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if _, err := io.WriteString(s.stream, line+"\n"); err != nil {
		_ = s.stream.Close()
	}
}

// script is the command as sh runs it. Every word of it is quoted.
func (s *session) script(cmd Command) string {
	var script string
	if cleared := slices.DeleteFunc(slices.Clone(s.variables), func(name string) bool { return !cmd.clears(name) }); len(cleared) > 0 {
		script = "unset " + shellescape.QuoteCommand(cleared) + "; "
	}
	if len(cmd.Env) > 0 {
		script += "export " + shellescape.QuoteCommand(cmd.Env) + "; "
	}
	return script + "exec " + shellescape.QuoteCommand(cmd.Args)
}

func (s *session) run(ctx context.Context, cmd Command, read func(io.Reader) error) (Result, error) {
	result, script := Result{Exit: -1}, s.script(cmd)
	if strings.ContainsRune(script, 0) {
		return result, errors.New("an argument holds a NUL byte")
	}
	ctx, cancel := withDeadline(ctx, cmd)
	defer cancel()
	stdout, writer := io.Pipe()
	defer func() { _ = stdout.Close() }()
	remote := &remoteCommand{stdout: writer, exit: -1, done: make(chan struct{})}
	s.mu.Lock()
	s.lastID++
	id, err := s.lastID, s.err
	s.running[id] = remote
	s.mu.Unlock()
	if err != nil {
		return result, err
	}
	go s.send(fmt.Sprintf("hpcq_run %d %s", id, shellescape.Quote(script)))
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()

	var whole bool
	if result.Bytes, whole, err = consume(stdout, read); whole {
		<-remote.done
		result.Exit, result.Stderr = remote.exit, string(remote.stderr.text)
		return result, err
	}
	s.update(remote, func() { remote.abandoned = true })
	select {
	case <-s.lost:
		err = s.err
	case <-ctx.Done():
		err = context.Cause(ctx)
	default:
	}
	return result, interruption{err}
}
