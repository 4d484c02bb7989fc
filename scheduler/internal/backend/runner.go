package backend

import (
	"context"
	"fmt"
	"io"
	"regexp"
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
	Harmless   *regexp.Regexp // what a command may say on stderr that is no complaint; nil for nothing
	Timeout    time.Duration
	Place      Place // for a message that suggests one of them
	Replays    *Replays
}

func (r Runner) command(args []string) shell.Command {
	// A job's name passes through the C locale as bytes.
	env := append([]string{shell.CLocale}, r.Env...)
	return shell.Command{Args: args, Env: env, Clear: r.Clear, Timeout: r.Timeout}
}

// Read streams a command's output to a parser. It returns stderr, where schedulers also report failure with exit 0.
func (r Runner) Read(ctx context.Context, args []string, parse func(io.Reader) error) (stderr string, err error) {
	result, err := r.Shell.Run(ctx, r.command(args), parse)
	if r.Harmless != nil && result.Exit == 0 {
		result.Stderr = r.Harmless.ReplaceAllString(result.Stderr, "")
	}
	// When the output is unreadable too, the command's own message is the better explanation.
	explainsUnreadable := result.Exit == 0 && err != nil && OneLine(result.Stderr) != ""
	if result.Exit > 0 || explainsUnreadable {
		return result.Stderr, &CommandError{args[0], result}
	}
	return result.Stderr, withProgram(args[0], err)
}

// ReadValue is Read for a parser that returns what it has read.
func ReadValue[T any](ctx context.Context, r Runner, args []string, parse func(io.Reader) (T, error)) (T, error) {
	var value T
	_, err := r.Read(ctx, args, func(stdout io.Reader) (err error) {
		value, err = parse(stdout)
		return err
	})
	return value, err
}

// List is Read for a listing. An empty one that comes with a complaint is a failure, never an empty queue.
func (r Runner) List(ctx context.Context, args []string, out *model.Listing, parse func(io.Reader) error) error {
	stderr, err := r.ReadOrReplay(ctx, args, parse)
	out.Warning = OneLine(stderr)
	if err != nil {
		return err
	}
	return FailureIn(args[0], stderr, len(out.Jobs)+len(out.Nodes) == 0)
}

// FailureIn is the failure, if any, in what a program said though it exited with 0. empty says that it listed nothing.
func FailureIn(program, stderr string, empty bool) error {
	if OneLine(stderr) == "" {
		return nil
	}
	said := strings.ToLower(stderr)
	onlyWarns := strings.Contains(said, "warning") && !strings.Contains(said, "error")
	tellsOfOutage := containsAny(said,
		"slurm_load", "timed out", "unable to contact", "cannot connect", "invalid", "failed")
	if empty && !onlyWarns || tellsOfOutage {
		return &CommandError{program, shell.Result{Stderr: stderr}}
	}
	return nil
}

// Text returns a command's short output.
func (r Runner) Text(ctx context.Context, args ...string) (string, error) {
	out, result, err := shell.Output(ctx, r.Shell, r.command(args))
	if result.Exit > 0 {
		return out, &CommandError{args[0], result}
	}
	return out, withProgram(args[0], err)
}

// Complaints runs a step and returns the lines of its output that objects picks out.
func (r Runner) Complaints(ctx context.Context, step Step, objects func(line string) bool) ([]string, error) {
	out, result, err := shell.Output(ctx, r.Shell, r.command(step.Args))
	if err != nil {
		return nil, withProgram(step.Args[0], err)
	}
	complaints := slices.DeleteFunc(Lines(out+"\n"+result.Stderr), func(line string) bool { return !objects(line) })
	if len(complaints) == 0 && result.Exit != 0 {
		failure := &CommandError{step.Args[0], result}
		complaints = []string{failure.Error()}
	}
	return complaints, nil
}

const maxScript = 1 << 20

// ScriptFile reads a job's script from where it was submitted, for schedulers that keep their own copy from users.
func (r Runner) ScriptFile(ctx context.Context, path string) (string, error) {
	chunk, err := r.ReadTail(ctx, path, 0, maxScript)
	if err == nil && chunk.Offset > 0 {
		err = fmt.Errorf("%s is over 1 MiB, so it is not shown", path)
	}
	return "# " + path + ", as it is now; it may have changed since the job was submitted\n" + chunk.Text, err
}
