package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A process stuck on a dead mount cannot be killed; after this long it is left behind.
const abandonAfter = time.Second

// Local runs commands on this machine. The zero value is ready for use.
type Local struct {
	mu     sync.Mutex
	groups map[int]bool
	closed bool
}

// Survey implements Shell.
func (*Local) Survey(_ context.Context, survey Survey) (Facts, error) {
	me, err := user.Current()
	if err != nil {
		return Facts{}, fmt.Errorf("cannot tell who you are; set USER: %w", err)
	}
	facts := Facts{User: me.Username, Host: LocalName(), Programs: map[string]bool{}}
	for _, program := range survey.Programs {
		_, err := exec.LookPath(program)
		facts.Programs[program] = err == nil
	}
	text, err := os.ReadFile(survey.File)
	if errors.Is(err, fs.ErrNotExist) {
		return facts, nil
	}
	facts.File = string(text)
	return facts, err
}

// LocalName is this machine's name without its domain.
func LocalName() string {
	host, _ := os.Hostname()
	short, _, _ := strings.Cut(host, ".")
	return short
}

func localCommand(cmd Command) *exec.Cmd {
	process := exec.Command(cmd.Args[0], cmd.Args[1:]...)
	process.Env = append(slices.DeleteFunc(os.Environ(), cmd.clears), cmd.Env...)
	if cmd.Dir != "" {
		process.Dir = cmd.Dir
		process.Env = append(process.Env, "PWD="+cmd.Dir)
	}
	return process
}

// Run implements Shell.
func (l *Local) Run(ctx context.Context, cmd Command, read func(io.Reader) error) (Result, error) {
	result := Result{Exit: -1}
	if err := context.Cause(ctx); err != nil {
		return result, err
	}
	ctx, cancel := WithTimeout(ctx, cmd.Timeout)
	defer cancel()
	stdout, writer, err := os.Pipe()
	if err != nil {
		return result, err
	}
	var stderr cappedBuffer
	process := localCommand(cmd)
	process.Stdout = writer
	process.Stderr = &stderr
	process.WaitDelay = abandonAfter
	process.SysProcAttr = OwnGroup()
	err = l.start(process)
	_ = writer.Close()
	defer func() { _ = stdout.Close() }()
	if err != nil {
		return result, err
	}
	defer l.killGroup(process.Process.Pid)
	exited := make(chan struct{})
	go func() {
		_ = process.Wait() // the exit code is read from ProcessState
		close(exited)
	}()
	stopWatching := context.AfterFunc(ctx, func() { _ = stdout.Close() })
	defer stopWatching()

	bytes, whole, err := consume(&wideningPipe{file: stdout}, read)
	result.Bytes = bytes
	if whole {
		select {
		case <-exited:
			result.Exit = exitCode(process.ProcessState)
			result.Stderr = string(stderr.text)
			return result, err
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return result, interruption{err}
}

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

func (l *Local) start(process *exec.Cmd) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return context.Canceled
	}
	if err := process.Start(); err != nil {
		return err
	}
	if l.groups == nil {
		l.groups = map[int]bool{}
	}
	l.groups[process.Process.Pid] = true
	return nil
}

// killGroup ends the children too, because sites wrap scheduler commands in scripts.
func (l *Local) killGroup(group int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = syscall.Kill(-group, syscall.SIGKILL)
	delete(l.groups, group)
}

// Terminal implements Shell.
func (*Local) Terminal(cmd Command) Interactive { return Process{localCommand(cmd)} }

// Retry implements Shell. There is no login to retry.
func (*Local) Retry() {}

// Close implements Shell.
func (l *Local) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	for group := range l.groups {
		_ = syscall.Kill(-group, syscall.SIGKILL)
	}
}
