package sshlink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

// master is the user's own ControlMaster, which may hold a login that took a second factor.
//
// The system's ssh is its client, and asks it for a session as `ssh HOST` does. The master's proxy mode, in which
// hpcq could speak SSH through it, is not safe: it answers no keep-alive, keeps the sessions of a client that has
// died, and exits when the server refuses one.
type master struct {
	socket, host string
	environment  []string // the options that pass variables on to a session
	account      string
	tell         Ask // may be nil
}

// errNoMaster means that nobody listens on the ControlPath, which is nothing to tell the user.
var errNoMaster = errors.New("there is no ControlMaster")

// What the server's refusal means, of a session and of a connection to another host.
var (
	errMasterFull   = errors.New("your ControlMaster has no session to spare")
	errNotForwarded = errors.New("it turned the request down; check the host and port")
)

// A master whose link is dead never answers, but nor does one at once that asks its user, or has a slow ~/.bashrc.
const (
	masterDeadline = time.Minute
	masterIsSlow   = 5 * time.Second
)

var errMasterSilent = errors.New("your ControlMaster does not answer")

func (l *Link) masterOf(s settings) master {
	m := master{socket: s.get("controlpath"), host: s.get("hostname"), account: s.account(), tell: l.ask}
	for _, pattern := range s["sendenv"] {
		m.environment = append(m.environment, "-o", "SendEnv="+pattern)
	}
	var variables []string
	for _, variable := range s["setenv"] {
		variables = append(variables, `"`+configEscapes.Replace(variable)+`"`)
	}
	if len(variables) > 0 {
		m.environment = append(m.environment, "-o", "SetEnv="+strings.Join(variables, " "))
	}
	return m
}

var configEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// client reads no config, so it adds no forwarding to the master and never becomes one.
// Where ssh would fall back on a login of its own, the ProxyCommand fails.
func (m master) client(options []string, command ...string) *exec.Cmd {
	socket := strings.ReplaceAll(m.socket, "%", "%%")
	own := []string{"-F", os.DevNull, "-S", socket, "-e", "none", "-o", "ProxyCommand=false", "-o", "LogLevel=ERROR"}
	return exec.Command("ssh", slices.Concat(own, m.environment, options, []string{"--", m.host}, command)...)
}

// join starts a client, and waits for the first byte from the far side. refused is the error for the server's no.
func (m master) join(ctx context.Context, client *exec.Cmd, refused error) (*shell.Pipe, error) {
	if _, err := os.Stat(m.socket); err != nil {
		return nil, errNoMaster
	}
	// Ctrl-C is for hpcq, which may still have to see what became of an action.
	client.SysProcAttr = shell.OwnGroup()
	pipe, err := shell.StartPipe(client)
	if err != nil {
		return nil, fmt.Errorf("cannot run ssh to use your ControlMaster: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, masterDeadline)
	defer cancel()
	slow := time.AfterFunc(masterIsSlow, func() { m.explainWait(ctx) })
	err = pipe.AwaitOutput(ctx)
	slow.Stop()
	if err != nil && ctx.Err() != nil {
		return nil, errMasterSilent
	}
	if err != nil {
		return nil, masterFailure(pipe.Words(), refused)
	}
	return pipe, nil
}

func (m master) explainWait(ctx context.Context) {
	const text = "no answer yet through your ControlMaster; after a minute, hpcq will log in separately"
	if m.tell != nil {
		_, _ = m.tell(ctx, model.Prompt{Host: m.account, Text: text, NoAnswer: true})
	}
}

// masterFailure reads the client's stderr.
func masterFailure(words string, refused error) error {
	switch {
	case strings.Contains(words, "open refused by peer"):
		return refused
	case strings.Contains(words, "Master refused"):
		return errors.New("your ControlMaster was not allowed to share its connection")
	}
	return errNoMaster
}

func (m master) startShell(ctx context.Context) (shell.Stream, error) {
	pipe, err := m.join(ctx, m.client([]string{"-T"}, announcedShellCommand), errMasterFull)
	if err != nil {
		return nil, err
	}
	return masterStream{pipe, m}, nil
}

// dial reaches an SSH server, which speaks first, from the master's host.
func (m master) dial(ctx context.Context, address string) (net.Conn, error) {
	pipe, err := m.join(ctx, m.client([]string{"-W", address}), errNotForwarded)
	if err != nil {
		return nil, err
	}
	return proxyConn{pipe}, nil
}

type masterStream struct {
	*shell.Pipe
	master master
}

func (s masterStream) Failure() error { return shell.NoShell(s.LastWords()) }

func (s masterStream) Terminal(command string) shell.Interactive {
	return masterTerminal{shell.Process{Cmd: s.master.client([]string{"-t"}, command)}}
}

type masterTerminal struct{ shell.Process }

// SetStderr does nothing: on a terminal the host's stderr comes with its stdout, which leaves only the words of ssh.
func (masterTerminal) SetStderr(io.Writer) {}

func (t masterTerminal) Run() error {
	var words strings.Builder
	t.Stderr = &words
	t.WaitDelay = time.Second // the master has the pipe too
	err := t.Process.Run()
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	if err != nil && words.Len() > 0 {
		refusal := masterFailure(words.String(), errMasterFull)
		return shell.NotStarted(fmt.Errorf("a terminal needs a second session, and %w", refusal))
	}
	return err
}
