package shell

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"al.essio.dev/pkg/shellescape"
)

// session runs commands side by side in one sh, so a server that allows one SSH session is enough,
// and the user's start-up files run once.
type session struct {
	stream    Stream
	variables []string // the names in the login environment

	loginEndedEarly bool

	writing sync.Mutex
	mu      sync.Mutex
	running map[int]*remoteCommand
	lastID  int

	coding atomic.Pointer[codingChoice]
	window window // belongs to receive

	link            gauge
	started, echoed chan struct{}
	stopwatches     map[*Stopwatch]bool // of the commands that are waited for; under mu
	isHolding       bool                // them; under mu
	fellSilent      atomic.Bool

	lost chan struct{}
	err  error // set before lost is closed
}

// newSession takes over an sh that has read session.sh, and the rest of its output.
func newSession(stream Stream, output io.Reader, variables []string) *session {
	s := &session{
		stream:      stream,
		variables:   variables,
		running:     map[int]*remoteCommand{},
		link:        gauge{stream: output},
		started:     make(chan struct{}, 1),
		echoed:      make(chan struct{}, 1),
		stopwatches: map[*Stopwatch]bool{},
		lost:        make(chan struct{}),
	}
	if _, isLocal := stream.(localStream); isLocal {
		s.chooseCoding(plainCodings)
	} else {
		s.send("hpcq_pace /tmp/hpcq" + rand.Text())
		s.sendTokens(s.window.topUp())
		s.chooseCoding(allCodings)
		go s.takePulse()
	}
	go s.receive(bufio.NewReaderSize(&s.link, 64<<10))
	return s
}

type remoteCommand struct {
	stdout      *io.PipeWriter
	heldNewline bool // session.sh adds one to the end, so each waits until more output follows it
	stderr      cappedBuffer
	guard       int // its process id, or 0 where there is nothing to kill
	exit        int
	abandoned   bool
	isDamaged   bool
	done        chan struct{}
}

// receive hands out frames until the stream breaks, and then fails every command that is still running.
func (s *session) receive(reader *bufio.Reader) {
	buffer := make([]byte, maxPayload)
	var err error
	for err == nil {
		err = s.receiveFrame(reader, buffer)
	}
	isGarbled := errors.Is(err, errBadFrame) || errors.Is(err, bufio.ErrBufferFull)
	_ = s.stream.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = &LinkError{Err: s.causeOfLoss(err), leftIntact: !isGarbled}
	for _, cmd := range s.running {
		cmd.stdout.CloseWithError(s.err)
	}
	close(s.lost)
}

func (s *session) causeOfLoss(readErr error) error {
	switch {
	case s.fellSilent.Load():
		return errSilent
	case errors.Is(readErr, errBadFrame):
		return errBadFrame
	}
	return ErrLost
}

func (s *session) receiveFrame(reader *bufio.Reader, buffer []byte) error {
	header, err := readFrameHeader(reader)
	if err != nil {
		return err
	}
	if header.kind == echoFrame {
		nudge(s.echoed)
		return nil
	}
	s.mu.Lock()
	cmd := s.running[header.command]
	s.mu.Unlock()
	if cmd == nil && header.kind == guardFrame {
		return nil // the command was quicker
	}
	if cmd == nil {
		return errBadFrame
	}
	switch header.kind {
	case stdoutFrame, stderrFrame:
		payload := buffer[:header.number]
		if err := readPayload(reader, payload); err != nil {
			return err
		}
		s.link.payloads.Add(1)
		cmd.deliver(header.kind, payload)
	case tokenFrame:
		go s.sendTokens(s.window.sliceArrived(time.Now(), s.link.freeRoundTrip()))
	case lossFrame:
		cmd.isDamaged = true
	case guardFrame:
		s.update(cmd, func() { cmd.guard = header.number })
	case exitFrame:
		s.update(cmd, func() { cmd.exit = header.number })
	case lastFrame:
		s.update(cmd, func() {
			delete(s.running, header.command)
			cmd.guard = 0
			cmd.stdout.CloseWithError(cmd.ending())
		})
		close(cmd.done)
	}
	return nil
}

// ending is what follows the last of the output.
func (c *remoteCommand) ending() error {
	switch {
	case c.abandoned:
		return ErrInterrupted
	case c.isDamaged:
		return errDamaged
	}
	return io.EOF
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

// update edits a command, and has its guard kill it if it is abandoned.
func (s *session) update(cmd *remoteCommand, edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	if cmd.abandoned && cmd.guard > 0 {
		go s.send("hpcq_abandon " + strconv.Itoa(cmd.guard))
		cmd.guard = 0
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

func (s *session) sendTokens(count int) {
	if count > 0 {
		s.send("hpcq_tokens '" + strings.Repeat(`\n`, count) + "'")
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
	return script + "hpcq_exec " + shellescape.QuoteCommand(cmd.Args)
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
	chosen, err := s.codingFor(ctx, cmd)
	if err != nil {
		return Result{Exit: -1}, err
	}
	result, err := s.runCoded(ctx, cmd, chosen, read)
	if chosen.gzip && errors.Is(err, errDamaged) {
		s.chooseCoding(plainCodings)
		err = fmt.Errorf("%w, and if it lasts, check the gzip on your PATH there", err)
	}
	return result, err
}

func (s *session) runCoded(ctx context.Context, cmd Command, c coding, read func(io.Reader) error) (Result, error) {
	result := Result{Exit: -1}
	script := s.script(cmd)
	if strings.ContainsRune(script, 0) {
		return result, errors.New("an argument holds a NUL byte")
	}
	ctx, stopTransfer := context.WithTimeoutCause(ctx, max(transferLimit, 2*cmd.Timeout), errTooBig)
	defer stopTransfer()
	ctx, cancel := WithTimeout(ctx, cmd.Timeout)
	defer cancel()
	defer s.excuseLink(stopwatchOf(ctx))()
	stdout, writer := io.Pipe()
	defer func() { _ = stdout.Close() }()
	remote := &remoteCommand{stdout: writer, exit: -1, done: make(chan struct{})}
	id, err := s.register(remote)
	if err != nil {
		return result, err
	}
	go s.send(fmt.Sprintf("hpcq_run %d %s", id, shellescape.QuoteCommand([]string{script, c.filter()})))
	stopWatching := context.AfterFunc(ctx, func() { s.interrupt(remote, context.Cause(ctx)) })
	defer stopWatching()

	count, whole, err := consume(c.decode(stdout), read)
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

// interrupt kills a command and ends its output. gzip and awk hold back what it has printed until it ends,
// so one that is late has a moment to hand that over.
func (s *session) interrupt(cmd *remoteCommand, cause error) {
	s.update(cmd, func() { cmd.abandoned = true })
	if _, isLate := errors.AsType[lateError](cause); isLate {
		select {
		case <-cmd.done:
		case <-time.After(abandonAfter + s.link.freeRoundTrip()):
		}
	}
	cmd.stdout.CloseWithError(cause)
}
