package sshlink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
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
	prompts := &promptRelay{ask: s.ask, host: config.account(), deadline: time.AfterFunc(systemDeadline, giveUp)}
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
		lastWords := cmp.Or(pipe.LastWords(), s.command+" ended without a word")
		return nil, loginFailure(pipe.Words(), lastWords, prompts.outcome(), asksUnseen)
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

// Lines of ssh's that tell why it gave up. They need not be its last, which after a jump host says little.
var (
	lastingTrouble = regexp.MustCompile(`(?m)^.*(verification failed|revoked by file|Error checking host key|` +
		`Bad server host key|Unable to negotiate|[Bb]ad configuration option).*`)
	loginRefused = regexp.MustCompile(`(?m)^.*(Permission denied \(|authentication failures|Received disconnect).*`)
	hungUp       = regexp.MustCompile(`Connection closed|Connection reset|Broken pipe`)
)

// loginFailure reads ssh's stderr. asksUnseen is set where it may have put questions without hpcq.
func loginFailure(said, lastWords string, asked dialogue, asksUnseen bool) error {
	trouble, refused := lastingTrouble.FindString(said), loginRefused.FindString(said)
	err := cmp.Or(asked.unanswered, errors.New(strings.TrimSpace(cmp.Or(trouble, refused, lastWords))))
	wasTurnedDown := refused != "" || asked.unanswered != nil
	switch {
	case trouble != "", wasTurnedDown && (asked.sentSecret || asksUnseen):
		return final(err)
	case wasTurnedDown:
		return refusal(err)
	case asked.answered && hungUp.MatchString(lastWords):
		return &shell.LinkError{Err: shell.ErrLateAnswer}
	case asked.sentSecret:
		return final(err)
	}
	return &shell.LinkError{Err: err}
}
