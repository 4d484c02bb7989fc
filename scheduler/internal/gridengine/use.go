package gridengine

import (
	"cmp"
	"context"
	"strings"

	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Sampling implements backend.Sampler. Each job comes with its whole environment, so a request takes few.
func (b *Backend) Sampling() backend.Sampling { return backend.Sampling{AtOnce: 20} }

// Sample implements backend.Sampler.
func (b *Backend) Sample(ctx context.Context, jobs []*model.Job) (map[model.Key]model.Reading, int, error) {
	args := []string{"qstat", "-xml", "-j", strings.Join(backend.Bases(jobs), ",")}
	tasks, err := backend.ReadValue(ctx, b.Runner, args, gridengine.ReadUseXML)
	if err != nil {
		return nil, 1, err
	}
	readings := map[model.Key]model.Reading{}
	for _, job := range jobs {
		if reading, found := tasks[model.Key{Base: job.Base, Task: cmp.Or(job.Task, "1")}]; found {
			readings[job.Key()] = reading
		}
	}
	return readings, 1, nil
}

// useFlags has a poll bring each job's CPU time. They double its size, so one of everyone's jobs goes without,
// unless it wants the projects that they bring too. -ext alone would leave out the times, which -urg brings back.
func (b *Backend) useFlags(query backend.Query, out *model.Listing) []string {
	wantsUse := out.Readings != nil && query.User != ""
	if !wantsUse && !b.listsProjects.Load() || b.extHidesTimes.Load() {
		return nil
	}
	return []string{"-ext", "-urg"}
}

// AskForAccounts implements backend.AccountAsker.
func (b *Backend) AskForAccounts(wanted bool) { b.listsProjects.Store(wanted) }

func lacksItsStart(job *model.Job) bool { return job.State == model.Running && !job.Started.Known() }
