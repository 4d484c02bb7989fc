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
func (*Backend) Plan(change model.Change, jobs []*model.Job) ([]backend.Step, error) {
	run := func(idsOf func(*model.Job) []string, command ...string) []backend.Step {
		return backend.Batch(jobs, idsOf, func(ids []string) []string { return slices.Concat(command, ids) })
	}
	wholeJob := func(job *model.Job) []string { return []string{job.Base} }
	switch change.Action {
	case model.Cancel:
		return run(ids, "qdel"), nil
	case model.Hold:
		return run(ids, "qhold"), nil
	case model.Release:
		return run(ids, "qrls"), nil
	case model.Requeue:
		return run(ids, "qmod", "-rj"), nil
	case model.ClearError:
		alter := []string{"qalter"}
		if strings.ContainsAny(change.Output, ",:") {
			return nil, errors.New("an output path cannot hold a comma or colon in Grid Engine; choose another")
		}
		if change.WorkDir != "" {
			alter = append(alter, "-wd", change.WorkDir)
		}
		// Either stream may be the one that could not be opened.
		if change.Output != "" {
			alter = append(alter, "-o", change.Output, "-e", change.Output)
		}
		if len(alter) == 1 {
			return run(ids, "qmod", "-cj"), nil
		}
		return slices.Concat(run(wholeJob, alter...), run(ids, "qmod", "-cj")), nil
	}
	// qalter -l replaces all of a job's requests, so changing one could silently drop the rest.
	return nil, errors.New("hpcq does not change the resources of a Grid Engine job; use qalter -l with all of them")
}

var success = regexp.MustCompile(`(?i)has deleted|has registered|^modified|cleared error state|^pushed resched|^deleted`)

// Do implements backend.Backend.
func (b *Backend) Do(ctx context.Context, step backend.Step) ([]string, error) {
	return b.Complaints(ctx, step, func(line string) bool { return !success.MatchString(line) })
}
