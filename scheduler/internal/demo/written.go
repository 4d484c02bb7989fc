package demo

import (
	"context"
	"time"

	"hpcq/scheduler/internal/shell"
)

// Stat implements backend.FileDater.
func (b *Backend) Stat(_ context.Context, paths []string) (shell.Written, error) {
	found := shell.Written{}
	for _, file := range paths {
		if _, written, err := b.contents(file); err == nil {
			found[file] = written.In(time.UTC)
		}
	}
	return found, nil
}

// wroteFor is how long the job has added to its log.
func wroteFor(j *job) time.Duration {
	if stop := conducts[j.Name].stopsAfter; stop > 0 {
		return min(stop, j.Elapsed.Or(0))
	}
	return j.Elapsed.Or(0)
}
