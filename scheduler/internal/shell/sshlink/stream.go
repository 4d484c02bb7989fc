package sshlink

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/muesli/cancelreader"
	"golang.org/x/crypto/ssh"
	"golang.org/x/term"

	"hpcq/scheduler/internal/shell"
)

// Every login shell understands this, and sh then reads its script from stdin.
const shellCommand = "exec sh"

// The system's ssh does not say when it is in, so the far side does.
const announcedShellCommand = "echo; " + shellCommand

type stream struct {
	io.Reader
	io.Writer
	client      *ssh.Client
	stderr      chan string
	environment []string
	delivered   atomic.Bool // anything, since keepAlive last looked
}

func startShell(client *ssh.Client, environment []string) (shell.Stream, error) {
	s := &stream{client: client, environment: environment, stderr: make(chan string, 1)}
	go keepAlive(client, &s.delivered)
	if err := s.start(); err != nil {
		_ = client.Close()
		return nil, shell.NoShell(err.Error())
	}
	return s, nil
}

// newSession sends the variables without waiting, since a server may take them or not.
func (s *stream) newSession() (*ssh.Session, error) {
	session, err := s.client.NewSession()
	if err != nil {
		return nil, err
	}
	for _, variable := range s.environment {
		name, value, _ := strings.Cut(variable, "=")
		_, _ = session.SendRequest("env", false, ssh.Marshal(struct{ Name, Value string }{name, value}))
	}
	return session, nil
}

func (s *stream) start() error {
	session, err := s.newSession()
	if err != nil {
		return err
	}
	stdin, errIn := session.StdinPipe()
	stdout, errOut := session.StdoutPipe()
	stderr, errErr := session.StderrPipe()
	if err := errors.Join(errIn, errOut, errErr); err != nil {
		return err
	}
	s.Reader = stdout
	s.Writer = stdin
	go func() {
		text, _ := io.ReadAll(io.LimitReader(stderr, 64<<10))
		s.stderr <- string(text)
		_, _ = io.Copy(io.Discard, stderr)
	}()
	return session.Start(shellCommand)
}

func (s *stream) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	s.delivered.Store(true)
	return n, err
}

func (s *stream) Close() error { return s.client.Close() }

func (s *stream) Failure() error {
	// A session that the host has ended leaves the connection up.
	_, _, lost := s.client.SendRequest("keepalive@openssh.com", true, nil)
	_ = s.Close()
	if lost != nil {
		return &shell.LinkError{Err: shell.ErrLost}
	}
	return shell.NoShell(<-s.stderr)
}

func (s *stream) Terminal(command string) shell.Interactive {
	return &terminal{stream: s, command: command}
}

type terminal struct {
	stream         *stream
	command        string
	stdin          io.Reader
	stdout, stderr io.Writer
}

func (t *terminal) SetStdin(r io.Reader)  { t.stdin = r }
func (t *terminal) SetStdout(w io.Writer) { t.stdout = w }
func (t *terminal) SetStderr(w io.Writer) { t.stderr = w }

func (t *terminal) Run() error {
	tty, ok := t.stdin.(*os.File)
	if !ok {
		return shell.NotStarted(errors.New("there is no terminal"))
	}
	session, err := t.stream.newSession()
	if err != nil {
		return shell.NotStarted(fmt.Errorf("the server allows no second session, which a terminal needs (%w)", err))
	}
	defer func() { _ = session.Close() }()
	fd := int(tty.Fd())
	width, height, _ := term.GetSize(fd)
	if err := session.RequestPty(cmp.Or(os.Getenv("TERM"), "xterm"), height, width, nil); err != nil {
		return shell.NotStarted(fmt.Errorf("the server gives no terminal (%w)", err))
	}
	cooked, err := term.MakeRaw(fd)
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(fd, cooked) }()
	// A plain read would outlive the session and swallow the screen's next key.
	keys, err := cancelreader.NewReader(tty)
	if err != nil {
		return err
	}
	defer keys.Cancel()
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer close(resized)
	defer signal.Stop(resized)
	go func() {
		for range resized {
			width, height, _ := term.GetSize(fd)
			_ = session.WindowChange(height, width)
		}
	}()
	session.Stdin = keys
	session.Stdout = t.stdout
	session.Stderr = t.stderr
	return session.Run(t.command)
}
