package scheduler

import (
	"context"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/kinds"
)

// withoutServer is an id less the server that ends it, on a scheduler whose ids have one.
func withoutServer(scheduler model.Scheduler, id string) string {
	if kinds.Of(scheduler).SameServer == nil {
		return id
	}
	bare, _, _ := strings.Cut(id, ".")
	return bare
}

func hasServer(scheduler model.Scheduler, id string) bool { return withoutServer(scheduler, id) != id }

// suitsServer reports whether an id names the job's server, or none. Servers give out the same numbers.
func (c *Cluster) suitsServer(id string, job *model.Job) bool {
	if !hasServer(c.Scheduler, id) {
		return true
	}
	sameServer := kinds.Of(c.Scheduler).SameServer
	wasCutInTable := c.Origin == Saved && (!hasServer(c.Scheduler, job.ID) || sameServer(job.ID, id))
	return wasCutInTable || sameServer(id, job.ID)
}

// withServerOf spells the server of a typed id as the job's own id does, since a command connects to that name.
func (c *Cluster) withServerOf(job *model.Job, p probe) *model.Job {
	bare := withoutServer(c.Scheduler, p.id)
	if bare == p.id {
		return p.named
	}
	named := *p.named
	named.ID = bare + strings.TrimPrefix(job.ID, withoutServer(c.Scheduler, job.ID))
	return &named
}

// namesake is a job that an id would mean but for its server. It is for a hint, so it passes over a failure.
func namesake(ctx context.Context, clusters []*Cluster, id string) *match {
	for _, c := range clusters {
		bare := withoutServer(c.Scheduler, id)
		if bare == id || len(c.probes([]string{id})) == 0 {
			continue
		}
		for _, from := range []source{inQueue, inRecords} {
			if matches, _ := c.find(ctx, []string{bare}, from, backend.Query{}); len(matches) > 0 {
				return &matches[0]
			}
		}
	}
	return nil
}
