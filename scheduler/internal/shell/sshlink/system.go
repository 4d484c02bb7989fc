package sshlink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"

	"hpcq/scheduler/internal/shell"
)

// System logs in with the system's ssh, which knows Kerberos and hardware keys.
type System struct {
	command, destination string
	config               []string
	tried                atomic.Bool
}

// NewSystem takes the command as the user would type it, such as "ssh -K".
func NewSystem(command, configFile, destination string) *System {
	return &System{command: command, destination: destination, config: configArgs(configFile)}
}

func (s *System) process(remote string, options ...string) *exec.Cmd {
	// sh splits the user's own command into words, and passes ours on untouched.
	launcher := []string{"-c", "exec " + s.command + ` "$@"`, "ssh"}
	target := []string{"--", s.destination, remote}
	return exec.Command("sh", slices.Concat(launcher, s.config, options, target)...)
}

// Open implements shell.Link. Only the first login may prompt: after it, the screen has the terminal.
func (s *System) Open(context.Context) (shell.Stream, error) {
	options := []string{
		"-T",
		"-o", "ServerAliveInterval=15",
		"-o", "ServerAliveCountMax=2",
		"-o", "ConnectTimeout=20",
		"-o", "NumberOfPasswordPrompts=1",
	}
	mayPrompt := !s.tried.Swap(true)
	if !mayPrompt {
		options = append(options, "-o", "BatchMode=yes")
	}
	pipe, err := shell.StartPipe(s.process(shellCommand, options...))
	if err != nil {
		return nil, final(fmt.Errorf("cannot run %s: %w", s.command, err))
	}
	return systemStream{pipe, s, mayPrompt}, nil
}

type systemStream struct {
	*shell.Pipe
	system    *System
	mayPrompt bool
}

func (s systemStream) Terminal(command string) shell.Interactive {
	return shell.Process{Cmd: s.system.process(command, "-t")}
}

func (s systemStream) Failure() error {
	words := cmp.Or(s.LastWords(), s.system.command+" ended without a word")
	err := errors.New(words)
	loginRefused := strings.Contains(words, "Permission denied") || strings.Contains(words, "authentication failures")
	switch {
	case strings.Contains(words, "verification failed"), loginRefused && s.mayPrompt:
		return final(err)
	case loginRefused:
		return refusal(err)
	}
	return &shell.LinkError{Err: err}
}
