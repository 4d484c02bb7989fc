package backend

import (
	"context"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

// FileDater is a backend that can tell when files were written. It asks the scheduler nothing.
type FileDater interface {
	Stat(ctx context.Context, paths []string) (shell.Written, error)
}

// LogFiles is the files that a running job writes its output to. It is empty unless all of them are certain.
func LogFiles(detail model.Detail) []shell.File {
	isInDoubt := detail.OutputCaveat(false) != "" || detail.OutputCaveat(true) != ""
	if detail.Stdout == "" || detail.Stderr == "" || isInDoubt {
		return nil
	}
	stdout := shell.File{Path: detail.Stdout, Name: detail.StdoutName}
	stderr := shell.File{Path: detail.Stderr, Name: detail.StderrName}
	switch {
	case stdout.Path == discarded:
		return nil
	case stderr.Path == discarded || stderr == stdout:
		return []shell.File{stdout}
	}
	return []shell.File{stdout, stderr}
}

const discarded = "/dev/null"
