// Package backendtest runs a backend against scripted answers. It pins what hpcq sends, and proves nothing about
// what a scheduler makes of it.
package backendtest

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// Answer is what one command prints, and how it ends.
type Answer struct {
	Stdout, Stderr string
	Exit           int
}

// Separator stands, in an Answer and in the commands that were run, for the one that a backend draws at random.
const Separator = "¦"

var (
	drawnSeparator = regexp.MustCompile(`~[A-Z2-7]{7}`)
	fieldList      = regexp.MustCompile(`(?i)^(--format=).*`)
)

// Script is a shell that gives its answers in turn, and then answers with nothing.
type Script struct {
	shell.Shell
	answers []Answer
	ran     []string
	// Commands has them in full, with their environments.
	Commands []shell.Command
	// Files, if it is set, runs the commands that look at files, which are then only counted.
	Files        shell.Shell
	FileCommands int
}

// Answering returns a Script, and a Runner that uses it.
func Answering(answers ...Answer) (*Script, backend.Runner) {
	script := &Script{answers: answers}
	return script, backend.Runner{Files: shell.Files{Shell: script}}
}

// Run implements shell.Shell.
func (s *Script) Run(ctx context.Context, cmd shell.Command, read func(io.Reader) error) (shell.Result, error) {
	if s.Files != nil && cmd.Args[0] == "sh" {
		s.FileCommands++
		return s.Files.Run(ctx, cmd, read)
	}
	s.ran = append(s.ran, abridged(cmd.Args))
	s.Commands = append(s.Commands, cmd)
	var answer Answer
	if len(s.answers) > 0 {
		answer = s.answers[0]
		s.answers = s.answers[1:]
	}
	stdout := strings.ReplaceAll(answer.Stdout, Separator, drawnSeparator.FindString(cmd.String()))
	return shell.Result{Exit: answer.Exit, Stderr: answer.Stderr}, read(strings.NewReader(stdout))
}

// abridged leaves out lists of fields and the text of scripts.
func abridged(args []string) string {
	if args[0] == "sh" {
		return "read " + args[4]
	}
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = drawnSeparator.ReplaceAllString(fieldList.ReplaceAllString(arg, "$1…"), Separator)
	}
	return strings.Join(words, " ")
}

// Ran is the commands so far, with "; " between them.
func (s *Script) Ran() string { return strings.Join(s.ran, "; ") }

// Recording answers with a file of the project's testdata folder.
func Recording(t *testing.T, name string) Answer {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	text, err := os.ReadFile(filepath.Join(filepath.Dir(here), "../../../testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return Answer{Stdout: string(text)}
}

// Job is the pending job with an id. An id that ends in "*" is the whole array that it is part of,
// and one that ends in "!" is a range with only the tasks that it names.
func Job(t *testing.T, kind backend.Kind, id string) *model.Job {
	t.Helper()
	job := &model.Job{Scheduler: kind.Scheduler, State: model.Pending, User: "alice"}
	if !kind.SplitID(strings.TrimRight(id, "*!"), job) {
		t.Fatalf("%s is no id", id)
	}
	switch id[len(id)-1] {
	case '*':
		return job.Whole()
	case '!':
		return job.Part(job)
	}
	return job
}

// PlanCase is a change to some jobs, and the exact commands for it or the start of the refusal.
type PlanCase struct {
	Change model.Change
	IDs    string // as Job takes them, with spaces between
	Want   string
}

// CheckPlans compares each case with what the backend plans.
func CheckPlans(t *testing.T, b backend.Backend, kind backend.Kind, cases []PlanCase) {
	t.Helper()
	for _, c := range cases {
		var jobs []*model.Job
		for id := range strings.FieldsSeq(c.IDs) {
			jobs = append(jobs, Job(t, kind, id))
		}
		steps, err := b.Plan(c.Change, jobs)
		if err != nil {
			if !strings.HasPrefix("refused: "+err.Error(), c.Want) {
				t.Errorf("%+v on %s: refused with %q, want %q", c.Change, c.IDs, err, c.Want)
			}
			continue
		}
		commands := make([]string, len(steps))
		var covered []*model.Job
		for i, step := range steps {
			commands[i] = strings.Join(step.Args, " ")
			covered = append(covered, step.Jobs...)
		}
		Same(t, c.IDs, strings.Join(commands, "; "), c.Want)
		for _, job := range jobs {
			Same(t, "what no step answers for, of "+c.IDs, backend.IndexParts(covered).Uncovered(job), nil)
		}
	}
}

// Same fails the test if two values differ.
func Same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// Says fails the test unless the error holds a phrase.
func Says(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got the error %v, want one with %q", err, phrase)
	}
}
