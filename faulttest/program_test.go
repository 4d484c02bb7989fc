package faulttest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"hpcq/internal/await"
	"hpcq/internal/termtest"
)

// logFile is the output of every job, in the home folder.
const logFile = "job.log"

// write replaces a file in the home folder at one stroke.
func (c *cluster) write(name, text string) {
	c.t.Helper()
	file := c.path(name)
	must(c.t, os.MkdirAll(filepath.Dir(file), 0o700))
	must(c.t, os.WriteFile(file+".new", []byte(text), 0o600))
	must(c.t, os.Rename(file+".new", file))
}

func (c *cluster) appendTo(name, text string) {
	c.t.Helper()
	file, err := os.OpenFile(c.path(name), os.O_WRONLY|os.O_APPEND, 0)
	must(c.t, err)
	_, err = file.WriteString(text)
	must(c.t, errors.Join(err, file.Close()))
}

// textOf is empty for a file that is not there yet.
func textOf(file string) string {
	text, _ := os.ReadFile(file)
	return string(text)
}

func (c *cluster) configure(settings string) { c.write(".config/hpcq/config.toml", settings+"\n") }

func (c *cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = c.home
	cmd.Env = c.env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that it cannot prompt on the developer's terminal
	return cmd
}

// screen opens hpcq on a terminal.
func (c *cluster) screen(args ...string) *termtest.Terminal {
	return termtest.Start(c.t, c.command("hpcq", slices.Concat(args, c.flags)...), 130, 24)
}

// seesThreeJobs waits for the rows of threeJobs.
func seesThreeJobs(t *testing.T, screen *termtest.Terminal) {
	t.Helper()
	screen.Sees("running train", "pending eval", "pending prep", "!"+oldRows)
}

// process is a program with no terminal.
type process struct {
	t      *testing.T
	cmd    *exec.Cmd
	folder string // holds its stdout and stderr
	exited atomic.Bool
}

// hpcq starts one of its commands.
func (c *cluster) hpcq(args ...string) *process {
	return c.startProgram("hpcq", slices.Concat(args, c.flags)...)
}

func (c *cluster) startProgram(program string, args ...string) *process {
	p := &process{t: c.t, cmd: c.command(program, args...), folder: c.t.TempDir()}
	stdout, errOut := os.Create(filepath.Join(p.folder, "stdout"))
	stderr, errErr := os.Create(filepath.Join(p.folder, "stderr"))
	must(c.t, errors.Join(errOut, errErr))
	p.cmd.Stdout = stdout
	p.cmd.Stderr = stderr
	must(c.t, errors.Join(p.cmd.Start(), stdout.Close(), stderr.Close()))
	go func() {
		_ = p.cmd.Wait() // the exit code is read from ProcessState
		p.exited.Store(true)
	}()
	c.t.Cleanup(func() {
		_ = p.cmd.Process.Kill()
		await.Until(c.t, program+" has been killed", p.exited.Load)
	})
	return p
}

func (p *process) stdout() string { return textOf(filepath.Join(p.folder, "stdout")) }

func (p *process) stderr() string { return textOf(filepath.Join(p.folder, "stderr")) }

// runsUntil waits for a condition, or for the process to exit, after which the condition might never hold.
func (p *process) runsUntil(what string, holds func() bool) {
	p.t.Helper()
	if !await.Within(await.Patience, func() bool { return p.exited.Load() || holds() }) {
		p.t.Fatalf("gave up waiting until %s:\n%.1000s%s", what, p.stdout(), p.stderr())
	}
}

func (p *process) exitCode() int {
	p.t.Helper()
	p.runsUntil(command(p.cmd.Args).String()+" has exited", p.exited.Load)
	return p.cmd.ProcessState.ExitCode()
}

// exits waits for the exit code, and checks that each phrase was printed.
func (p *process) exits(want int, phrases ...string) *process {
	p.t.Helper()
	got := p.exitCode()
	printed := p.stdout() + p.stderr()
	isMissing := func(phrase string) bool { return !strings.Contains(printed, phrase) }
	if got != want || slices.ContainsFunc(phrases, isMissing) {
		const complaint = "%s exited with %d, want %d and %q:\n%.1000s%s"
		p.t.Fatalf(complaint, command(p.cmd.Args), got, want, phrases, p.stdout(), p.stderr())
	}
	return p
}

// listsThreeJobs checks that hpcq can read threeJobs.
func (c *cluster) listsThreeJobs() {
	c.t.Helper()
	c.hpcq("list").exits(0, "train", "eval", "prep")
}
