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
	stream := &systemStream{system: s, options: options, prompts: &promptRelay{ask: s.ask, host: config.account()}}
	stream.asksUnseen = s.hasTerminal.Swap(false) || hasOwnAskpass()
	// Ctrl-C is for hpcq, which may still have to see what became of an action.
	prelude := pick.If(stream.asksUnseen, "", "trap '' INT; ")
	process := s.process(prelude, shellCommand, append([]string{"-T", "-x"}, options...))
	process.Stderr = &stream.prompts.said
	if !stream.asksUnseen {
		if err := stream.prompts.attach(ctx, process, config); err != nil {
			return nil, &shell.LinkError{Err: fmt.Errorf("cannot pass on the prompts of ssh (%w); check TMPDIR", err)}
		}
	}
	stream.Pipe, err = shell.StartPipe(process)
	if err != nil {
		stream.prompts.end()
		return nil, final(fmt.Errorf("cannot run %s: %w", s.command, err))
	}
	return stream, nil
}

type systemStream struct {
	*shell.Pipe
	system     *System
	options    []string
	prompts    *promptRelay
	asksUnseen bool // ssh puts its questions without hpcq
}

// Read takes the first output, or the end of it, as the end of the login.
func (s *systemStream) Read(buffer []byte) (int, error) {
	n, err := s.Pipe.Read(buffer)
	s.prompts.end()
	return n, err
}

func (s *systemStream) Close() error {
	s.prompts.end()
	return s.Pipe.Close()
}

func (s *systemStream) Terminal(command string) shell.Interactive {
	return shell.Process{Cmd: s.system.process("", command, append([]string{"-t"}, s.options...))}
}

// Lines of ssh's that tell why it gave up. They need not be its last, which after a jump host says little.
var (
	lastingTrouble = regexp.MustCompile(`(?m)^.*(verification failed|revoked by file|Error checking host key|` +
		`Bad server host key|Unable to negotiate|[Bb]ad configuration option).*`)
	loginRefused = regexp.MustCompile(`(?m)^.*(Permission denied \(|authentication failures|Received disconnect).*`)
)

func (s *systemStream) Failure() error {
	lastWords := cmp.Or(s.LastWords(), s.system.command+" ended without a word")
	s.prompts.end()
	said := s.prompts.said.String()
	trouble, refused := lastingTrouble.FindString(said), loginRefused.FindString(said)
	err := errors.New(strings.TrimSpace(cmp.Or(trouble, refused, lastWords)))
	answered, unanswered := s.prompts.outcome()
	if unanswered != nil {
		err = unanswered
	}
	switch {
	case answered, trouble != "", refused != "" && s.asksUnseen:
		return final(err)
	case refused != "", unanswered != nil:
		return refusal(err)
	}
	return &shell.LinkError{Err: err}
}
