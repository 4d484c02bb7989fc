package shell

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// Process is a program on this machine as an Interactive.
type Process struct{ *exec.Cmd }

// SetStdin implements Interactive.
func (p Process) SetStdin(r io.Reader) { p.Stdin = r }

// SetStdout implements Interactive.
func (p Process) SetStdout(w io.Writer) { p.Stdout = w }

// SetStderr implements Interactive.
func (p Process) SetStderr(w io.Writer) { p.Stderr = w }

// Pipe is a running program on this machine as a Stream.
type Pipe struct {
	io.Reader
	io.WriteCloser
	stop   func()
	exited chan struct{}
	stderr cappedBuffer
}

// StartPipe starts a program that ends when its stdin does. A Stderr that is set gets a copy.
func StartPipe(process *exec.Cmd) (*Pipe, error) {
	stdin, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = writer.Close() }()
	p := &Pipe{Reader: stdout, WriteCloser: stdin, exited: make(chan struct{})}
	process.Stdout = writer
	process.Stderr = io.MultiWriter(&p.stderr, cmp.Or(process.Stderr, io.Discard))
	process.WaitDelay = abandonAfter
	if err := process.Start(); err != nil {
		_ = stdout.Close()
		return nil, err
	}
	go func() {
		_ = process.Wait() // its stderr says more than its exit code
		close(p.exited)
	}()
	p.stop = sync.OnceFunc(func() {
		_ = stdin.Close()
		// SIGTERM comes first, since sh and ssh have something to clear up.
		for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			select {
			case <-p.exited:
			case <-time.After(abandonAfter / 4):
				_ = process.Process.Signal(signal)
			}
		}
		_ = stdout.Close()
	})
	return p, nil
}

// AwaitOutput waits until the program has printed something, which is left to read. It ends the program if the
// context ends first.
func (p *Pipe) AwaitOutput(ctx context.Context) error {
	stopWatching := context.AfterFunc(ctx, p.stop)
	output := bufio.NewReader(p.Reader)
	p.Reader = output
	_, err := output.Peek(1)
	if !stopWatching() {
		return ctx.Err()
	}
	return err
}

// Close ends the program.
func (p *Pipe) Close() error {
	p.stop()
	return nil
}

// Words ends the program and returns its stderr.
func (p *Pipe) Words() string {
	p.stop()
	<-p.exited
	return string(p.stderr.text)
}

// LastWords ends the program and returns the last line of its stderr.
func (p *Pipe) LastWords() string { return lastLine(p.Words()) }

// LocalLink is a Link to this machine, for clusters whose set-up line needs a login shell.
type LocalLink struct{}

// Open implements Link.
func (LocalLink) Open(context.Context) (Stream, error) {
	process := exec.Command("sh")
	process.SysProcAttr = newGroup()
	pipe, err := StartPipe(process)
	if err != nil {
		return nil, err
	}
	return localStream{pipe}, nil
}

type localStream struct{ *Pipe }

func (localStream) Terminal(command string) Interactive {
	return Process{exec.Command("sh", "-c", command)}
}

func (s localStream) Failure() error { return NoShell(s.LastWords()) }

func newGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
