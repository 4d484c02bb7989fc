package shell

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"
)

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
	stdout      *io.PipeWriter
	heldNewline bool // session.sh adds one to the end, so each waits until more output follows it
	stderr      cappedBuffer
	pid         int // 0 where there is no process to kill
	exit        int
	abandoned   bool
	done        chan struct{}
}

// receive hands out frames until the stream breaks, and then fails every command that is still running.
func (s *session) receive(reader *bufio.Reader) {
	buffer := make([]byte, maxPayload)
	for {
		if err := s.receiveFrame(reader, buffer); err != nil {
			break
		}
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

func (s *session) receiveFrame(reader *bufio.Reader, buffer []byte) error {
	header, err := readFrameHeader(reader)
	if err != nil {
		return err
	}
	s.mu.Lock()
	cmd := s.running[header.command]
	s.mu.Unlock()
	if cmd == nil {
		return errBadFrame
	}
	switch header.kind {
	case stdoutFrame, stderrFrame:
		payload := buffer[:header.number]
		if _, err := io.ReadFull(reader, payload); err != nil {
			return err
		}
		cmd.deliver(header.kind, payload)
	case pidFrame:
		s.update(cmd, func() { cmd.pid = header.number })
	case exitFrame:
		s.update(cmd, func() {
			cmd.pid = 0
			cmd.exit = header.number
		})
	case lastFrame:
		s.update(cmd, func() { delete(s.running, header.command) })
		_ = cmd.stdout.Close()
		close(cmd.done)
	}
	return nil
}

var newline = []byte{'\n'}

// deliver ignores write errors, which mean that the reader has had enough.
func (c *remoteCommand) deliver(kind frameKind, data []byte) {
	if kind == stderrFrame {
		_, _ = c.stderr.Write(data)
		return
	}
	if c.heldNewline {
		_, _ = c.stdout.Write(newline)
	}
	data, c.heldNewline = bytes.CutSuffix(data, newline)
	if len(data) > 0 {
		_, _ = c.stdout.Write(data)
	}
}

// update edits a command, and kills it if it is abandoned and has a process.
func (s *session) update(cmd *remoteCommand, edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	if cmd.abandoned && cmd.pid > 0 {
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
	cleared := slices.DeleteFunc(slices.Clone(s.variables), func(name string) bool { return !cmd.clears(name) })
	if len(cleared) > 0 {
		script = "unset " + shellescape.QuoteCommand(cleared) + "; "
	}
	if len(cmd.Env) > 0 {
		script += "export " + shellescape.QuoteCommand(cmd.Env) + "; "
	}
	if cmd.Dir != "" {
		script += "cd -- " + shellescape.Quote(cmd.Dir) + " && "
	}
	return script + "exec " + shellescape.QuoteCommand(cmd.Args)
}

// register gives a command its id. It fails once the session is lost.
func (s *session) register(cmd *remoteCommand) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	s.running[s.lastID] = cmd
	return s.lastID, s.err
}

func (s *session) run(ctx context.Context, cmd Command, read func(io.Reader) error) (Result, error) {
	result := Result{Exit: -1}
	script := s.script(cmd)
	if strings.ContainsRune(script, 0) {
		return result, errors.New("an argument holds a NUL byte")
	}
	ctx, cancel := withDeadline(ctx, cmd)
	defer cancel()
	stdout, writer := io.Pipe()
	defer func() { _ = stdout.Close() }()
	remote := &remoteCommand{stdout: writer, exit: -1, done: make(chan struct{})}
	id, err := s.register(remote)
	if err != nil {
		return result, err
	}
	go s.send(fmt.Sprintf("hpcq_run %d %s", id, shellescape.Quote(script)))
	stopWatching := context.AfterFunc(ctx, func() { _ = stdout.Close() })
	defer stopWatching()

	count, whole, err := consume(stdout, read)
	result.Bytes = count
	if whole {
		<-remote.done
		result.Exit = remote.exit
		result.Stderr = string(remote.stderr.text)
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
