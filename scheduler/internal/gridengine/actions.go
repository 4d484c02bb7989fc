package gridengine

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

func ids(job *model.Job) []string {
	return backend.SpanIDs(job, func(job *model.Job, task string) string { return job.Base + "." + task })
}

// Plan implements backend.Backend.
func (b *Backend) Plan(change model.Change, jobs []*model.Job) ([]backend.Step, error) {
	switch change.Action {
	case model.Cancel:
		return backend.Batch(jobs, ids, backend.Followed("qdel")), nil
	case model.Hold:
		return backend.Batch(jobs, ids, backend.Followed("qhold")), nil
	case model.Release:
		return backend.Batch(jobs, ids, backend.Followed("qrls")), nil
	case model.Requeue:
		return backend.Batch(jobs, ids, backend.Followed("qmod", "-rj")), nil
	case model.Suspend:
		return backend.Batch(jobs, ids, backend.Followed("qmod", "-sj")), nil
	case model.Resume:
		return backend.Batch(jobs, ids, backend.Followed("qmod", "-usj")), nil
	case model.ClearError:
		return clearError(change, jobs)
	}
	// qalter -l replaces all of a job's requests, so changing one could silently drop the rest.
	advice := "use " + b.Place.Locate("qalter -l") + " with all of them"
	return nil, errors.New("hpcq does not change the resources of a Grid Engine job; " + advice)
}

// clearError sets any new paths first.
func clearError(change model.Change, jobs []*model.Job) ([]backend.Step, error) {
	if strings.ContainsAny(change.Output, ",:") {
		return nil, errors.New("an output path cannot hold a comma or colon in Grid Engine; choose another")
	}
	var paths []string
	if change.WorkDir != "" {
		paths = append(paths, "-wd", change.WorkDir)
	}
	// Either stream may be the one that could not be opened.
	if change.Output != "" {
		paths = append(paths, "-o", change.Output, "-e", change.Output)
	}
	var steps []backend.Step
	if len(paths) > 0 {
		steps = backend.Batch(jobs, backend.BaseID, backend.Followed(slices.Concat([]string{"qalter"}, paths)...))
	}
	return append(steps, backend.Batch(jobs, ids, backend.Followed("qmod", "-cj"))...), nil
}

var success = regexp.MustCompile(
	`(?i)has deleted|has registered|^modified|cleared error state|^pushed resched|^deleted| - (un)?suspended job`)

// Do implements backend.Backend.
func (b *Backend) Do(ctx context.Context, step backend.Step) ([]string, error) {
	return b.Complaints(ctx, step, func(line string) bool { return !success.MatchString(line) })
}
