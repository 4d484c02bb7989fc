package scheduler

import (
	"errors"
	"strings"

	"hpcq/parse/script"
	"hpcq/scheduler/internal/shell"
)

// Missing is the field of RerunOptions that answers a RerunQuestion.
type Missing uint8

// What a rerun can lack.
const (
	MissingScript Missing = iota
	MissingWorkDir
	MissingArgs
)

var missingWords = [...]struct{ noun, flag string }{
	MissingScript:  {"script", "name it with --script"},
	MissingWorkDir: {"folder", "name it with --workdir"},
	MissingArgs:    {"arguments", "give them at the end, after --"},
}

func (m Missing) String() string { return missingWords[m].noun }

// RerunQuestion is something that the record does not settle, and that hpcq will not guess.
type RerunQuestion struct {
	Missing Missing
	Why     string   // a clause
	Likely  []string // the likeliest answer, if there is one: a path, or the arguments
}

func (q *RerunQuestion) Error() string { return "hpcq needs its " + q.Missing.String() + ": " + q.Why }

// Default is the likeliest answer as it would be typed. It is empty if there is none.
func (q *RerunQuestion) Default() string {
	if q.Missing == MissingArgs {
		return shell.Command{Args: q.Likely}.String()
	}
	return strings.Join(q.Likely, "")
}

// Prompt is the question as it is put on a line.
func (q *RerunQuestion) Prompt() string {
	switch {
	case len(q.Likely) > 0:
		return q.Error() + ". Type that, or nothing for " + q.Default() + ":"
	case q.Missing == MissingArgs:
		return q.Error() + ". Type them, or nothing for none:"
	}
	return q.Error() + ". Type its path:"
}

// Flag is how the command line answers it, as a clause.
func (q *RerunQuestion) Flag() string {
	words := missingWords[q.Missing].flag
	switch {
	case len(q.Likely) > 0:
		flag := words[strings.LastIndex(words, "--"):]
		return words + ", such as: " + flag + " " + shell.Command{Args: q.Likely}.String()
	case q.Missing == MissingArgs:
		return words + ", or -- alone for none"
	}
	return words
}

// Answer is the options with what the user has typed. Nothing takes the Default. Arguments are split at spaces
// outside quotes, and nothing in them is expanded.
func (q *RerunQuestion) Answer(options RerunOptions, typed string) (RerunOptions, error) {
	if q.Missing == MissingArgs {
		args, err := script.SplitWords(typed)
		if typed == "" {
			args = q.Likely
		}
		options.Args = append([]string{}, args...)
		return options, err
	}
	if typed == "" {
		typed = q.Default()
	}
	switch {
	case typed == "":
		return options, errors.New("no " + q.Missing.String() + " was named")
	case q.Missing == MissingScript:
		options.Script = typed
	default:
		options.WorkDir = typed
	}
	return options, nil
}
