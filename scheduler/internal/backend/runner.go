package backend

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

// Runner runs one scheduler's commands in the environment that its parsers expect.
type Runner struct {
	shell.Files
	Env, Clear []string
	Timeout    time.Duration
}

// CommandError is a scheduler command that failed by its own account.
type CommandError struct {
	Program string
	shell.Result
}

func (e *CommandError) Error() string {
	words := Words(e.Stderr)
	switch {
	case words == "" && e.Exit > 128 && e.Exit < 150:
		return fmt.Sprintf("%s ended early: %s", e.Program, model.SignalPhrase(e.Exit-128))
	case words == "":
		return fmt.Sprintf("%s failed with exit code %d", e.Program, e.Exit)
	case strings.HasPrefix(words, e.Program+":"):
		return words
	}
	return e.Program + ": " + words
}

// Words puts the start of a command's message on one line.
func Words(message string) string {
	lines := slices.Compact(Lines(message[:min(len(message), 2000)]))
	return fmt.Sprintf("%.400s", strings.Join(lines[:min(len(lines), 3)], "; "))
}

// Lines splits a message into its lines that are not blank.
func Lines(message string) []string {
	var lines []string
	for line := range strings.Lines(message) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// Said reports whether err is a failed command whose message holds one of the phrases.
func Said(err error, phrases ...string) bool {
	failure, ok := errors.AsType[*CommandError](err)
	return ok && slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(failure.Stderr, phrase) })
}

func (r Runner) command(args []string) shell.Command {
	return shell.Command{Args: args, Env: r.Env, Clear: r.Clear, Timeout: r.Timeout}
}

// Read streams a command's output to a parser and returns its stderr, where schedulers also report failure with exit 0.
func (r Runner) Read(ctx context.Context, args []string, parse func(io.Reader) error) (stderr string, err error) {
	result, err := r.Shell.Run(ctx, r.command(args), parse)
	// When the output is unreadable too, the command's own message is the better explanation.
	if result.Exit > 0 || result.Exit == 0 && err != nil && Words(result.Stderr) != "" {
		return result.Stderr, &CommandError{args[0], result}
	}
	return result.Stderr, explain(args[0], err)
}

// List is Read for a listing. An empty one that comes with a complaint is a failure, never an empty queue.
func (r Runner) List(ctx context.Context, args []string, out *model.Listing, parse func(io.Reader) error) error {
	stderr, err := r.Read(ctx, args, parse)
	if out.Warning = Words(stderr); err != nil || out.Warning == "" {
		return err
	}
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(strings.ToLower(stderr), phrase) })
	}
	empty := len(out.Jobs)+len(out.Nodes) == 0
	if empty && (says("error") || !says("warning")) || says("slurm_load", "timed out", "unable to contact", "cannot connect", "invalid", "failed") {
		return &CommandError{args[0], shell.Result{Stderr: stderr}}
	}
	return nil
}

// Text returns a command's short output.
func (r Runner) Text(ctx context.Context, args ...string) (string, error) {
	out, result, err := shell.Output(ctx, r.Shell, r.command(args))
	if result.Exit > 0 {
		return out, &CommandError{args[0], result}
	}
	return out, explain(args[0], err)
}

// Complaints runs a step and returns the lines of its output that objects picks out.
func (r Runner) Complaints(ctx context.Context, step Step, objects func(line string) bool) ([]string, error) {
	out, result, err := shell.Output(ctx, r.Shell, r.command(step.Args))
	if err != nil {
		return nil, explain(step.Args[0], err)
	}
	complaints := slices.DeleteFunc(Lines(out+"\n"+result.Stderr), func(line string) bool { return !objects(line) })
	if len(complaints) == 0 && result.Exit != 0 {
		complaints = []string{(&CommandError{step.Args[0], result}).Error()}
	}
	return complaints, nil
}

const maxScript = 1 << 20

// ScriptFile reads a job's script from where it was submitted, for schedulers that do not give their own copy to users.
func (r Runner) ScriptFile(ctx context.Context, path string) (string, error) {
	chunk, err := r.ReadTail(ctx, path, 0, maxScript)
	if err == nil && chunk.Offset > 0 {
		err = fmt.Errorf("%s is over 1 MiB, so it is not shown", path)
	}
	return "# " + path + ", as it is now; it may have changed since the job was submitted\n" + chunk.Text, err
}

func explain(program string, err error) error {
	_, isLink := errors.AsType[*shell.LinkError](err)
	switch {
	case err == nil || isLink:
		return err
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%w; load the scheduler's module, or run hpcq on a login node", err)
	}
	return fmt.Errorf("%s: %w", program, err)
}
