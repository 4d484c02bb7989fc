package sshlink

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"sync/atomic"
	"time"

	"hpcq/internal/pick"
	"hpcq/scheduler/internal/shell"
)

const plainSSH = "ssh"

// System logs in with the system's ssh, which knows Kerberos and hardware keys.
type System struct {
	command, destination, configFile string
	ask                              Ask
	silentMaster                     string // the socket of one that is not to be waited for again
	// hasTerminal is set until the first login of a command that the user gave. That may be a wrapper that needs
	// the terminal, which the screen takes afterwards.
	hasTerminal atomic.Bool
}

// NewSystem takes the command as the user would type it, such as "ssh -K". ask may be nil.
func NewSystem(command, configFile, destination string, ask Ask) *System {
	s := &System{command: command, destination: destination, configFile: configFile, ask: ask}
	s.hasTerminal.Store(true)
	return s
}

// HandedOff is as for a Link.
func (*System) HandedOff() string { return "--ssh-command asks for it" }

// process runs the prelude, which may be empty, in the sh that becomes ssh.
func (s *System) process(prelude, remote string, options []string) *exec.Cmd {
	// sh splits the user's own command into words, and passes ours on untouched.
	launcher := []string{"-c", prelude + "exec " + s.command + ` "$@"`, "ssh"}
	target := []string{"--", s.destination, remote}
	return exec.Command("sh", slices.Concat(launcher, configArgs(s.configFile), options, target)...)
}

// Open implements shell.Link.
func (s *System) Open(ctx context.Context) (shell.Stream, error) {
	config, _ := resolve(ctx, s.destination, s.configFile) // ssh itself will say what is wrong
	options, err := s.options(ctx, config)
	if err != nil {
		return nil, final(err)
	}
	return s.login(ctx, config, options)
}

// A hardware key may be waiting for a touch. The time that the user takes to answer through hpcq does not count.
const systemDeadline = 3 * time.Minute

// login waits for the first byte from the far side.
func (s *System) login(ctx context.Context, config settings, options []string) (shell.Stream, error) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	prompts := &promptRelay{ask: s.ask, config: config, deadline: time.AfterFunc(systemDeadline, giveUp)}
	defer prompts.end()
	asksUnseen := s.hasTerminal.Swap(false) || hasOwnAskpass()
	// Ctrl-C is for hpcq, which may still have to see what became of an action.
	prelude := pick.If(asksUnseen, "", "trap '' INT; ")
	process := s.process(prelude, announcedShellCommand, append([]string{"-T", "-x"}, options...))
	process.Stderr = &prompts.said
	if !asksUnseen {
		if err := prompts.attach(ctx, process, config); err != nil {
			return nil, &shell.LinkError{Err: fmt.Errorf("cannot pass on the prompts of ssh (%w); check TMPDIR", err)}
		}
	}
	pipe, err := shell.StartPipe(process)
	if err != nil {
		return nil, final(fmt.Errorf("cannot run %s: %w", s.command, err))
	}
	if err := pipe.AwaitOutput(ctx); err != nil {
		const gaveUp = " got no answer in time; check your network and any VPN, and end any ControlMaster that hangs"
		silence := pick.If(ctx.Err() != nil, gaveUp, " ended without a word")
		lastWords := cmp.Or(pipe.LastWords(), s.command+silence)
		return nil, failedLogin{config, pipe.Words(), lastWords, prompts.outcome(), asksUnseen}.err()
	}
	return &systemStream{Pipe: pipe, system: s, options: options}, nil
}

type systemStream struct {
	*shell.Pipe
	system  *System
	options []string
}

func (s *systemStream) Failure() error { return shell.NoShell(s.LastWords()) }

func (s *systemStream) Terminal(command string) shell.Interactive {
	return shell.Process{Cmd: s.system.process("", command, append([]string{"-t"}, s.options...))}
}
