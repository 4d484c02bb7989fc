package backend

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/parse/script"
	"hpcq/scheduler/internal/shell"
)

// Submitter is a scheduler to which an ended job can be submitted again.
type Submitter interface {
	// Origin reads how a job, or the array of a task, was submitted.
	Origin(ctx context.Context, job *model.Job) (script.Origin, error)
	// Submit runs the command once, in the folder, and returns the new id. Only a *Refusal proves that there is no job.
	Submit(ctx context.Context, dir string, command script.Command) (id string, err error)
}

// ScriptForgetter is a Submitter that never records which script a job ran, so that the user has to name it.
type ScriptForgetter interface {
	Submitter
	ForgetsScripts()
}

// Origin asks a Submitter.
func Origin(ctx context.Context, b Backend, job *model.Job) (script.Origin, error) {
	if able, ok := b.(Submitter); ok {
		return able.Origin(ctx, job)
	}
	return nil, errors.ErrUnsupported
}

// Submit asks a Submitter.
func Submit(ctx context.Context, b Backend, dir string, command script.Command) (string, error) {
	if able, ok := b.(Submitter); ok {
		return able.Submit(ctx, dir, command)
	}
	return "", errors.ErrUnsupported
}

// Reviver is a scheduler that can put an ended job back in its queue, for as long as it remembers it.
type Reviver interface {
	// Kept reads what it still has of a job, or of the array of a task. It may fail with ErrGone.
	Kept(ctx context.Context, job *model.Job) (Kept, error)
	// ReviveSteps chooses the commands, and runs none of them. The rewrite may be empty.
	ReviveSteps(rewrite rules.Rewrite, jobs []*model.Job) []Step
}

// Kept is what a scheduler would run if a job were requeued.
type Kept struct {
	Script   string
	Records  []rules.Record // of each part that it remembers
	Throttle int            // how many of the array's tasks may run at once; zero for any number
	// Objection, if there is one, is why the job cannot be requeued.
	Objection error
}

// lostAnswers are the words by which a submit command says that it got no answer. The server may have taken the job.
var lostAnswers = []string{
	"timed out", "imeout", "failed receiving", "receive failure", "Connection reset", "Zero Bytes", "End of File",
}

// Submit runs a command in the user's own environment, which the job inherits, and not in the one for parsers.
// The last match of newID in its output has the id as its first group.
func (r Runner) Submit(ctx context.Context, dir string, command script.Command, newID *regexp.Regexp) (string, error) {
	out, result, err := shell.Output(ctx, r.Shell,
		shell.Command{Args: command.Args, Shown: command.Shown, Dir: dir, Timeout: r.Timeout})
	if ids := newID.FindAllStringSubmatch(out, -1); err == nil && result.Exit == 0 && len(ids) > 0 {
		return ids[len(ids)-1][1], nil
	}
	program := command.Args[0]
	result.Stderr += "\n" + out
	// This comes first, since a value that is hidden may be one of the words that it looks for.
	mayBeTaken := result.Exit > model.SignalExit || Said(&CommandError{program, result}, lostAnswers...)
	result.Stderr = withoutSecrets(result.Stderr, command)
	failure := &CommandError{program, result}
	switch {
	case errors.Is(err, shell.ErrInterrupted):
		return "", withProgram(program, err)
	case err != nil:
		return "", &Refusal{Words: withProgram(program, err).Error()}
	case result.Exit == 0:
		return "", errors.New(program + " gave no id")
	case mayBeTaken:
		return "", failure
	}
	return "", &Refusal{Words: failure.Error()}
}

// withoutSecrets takes the values of variables out of a message, in which a command may repeat its arguments.
func withoutSecrets(message string, command script.Command) string {
	const shortestSecret = 4
	for i, arg := range command.Args {
		shown, isCut := strings.CutSuffix(command.Shown[i], "…")
		if !isCut || arg == command.Shown[i] {
			continue
		}
		for value := range strings.FieldsFuncSeq(arg[len(shown):], func(r rune) bool { return r == ',' || r == '=' }) {
			if len(value) >= shortestSecret {
				message = strings.ReplaceAll(message, value, "…")
			}
		}
	}
	return message
}
