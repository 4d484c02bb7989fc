package scheduler

import (
	"context"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// No number is given out again this soon after its job has ended.
const numberIsTakenFor = 24 * time.Hour

// mayAwaitRecord reports whether an id that was not found could be that of a job whose record is yet to be written.
// It cannot if it is no id of such a cluster's, or names a task of a job that is no array.
func mayAwaitRecord(ctx context.Context, clusters []*Cluster, ids []string) bool {
	for _, c := range clusters {
		couldExist := func(p probe) bool { return !p.named.InArray() || !c.isPlainJob(ctx, p.named.Base) }
		if backend.HistoryLag(c.backend) > 0 && slices.ContainsFunc(c.probes(ids), couldExist) {
			return true
		}
	}
	return false
}

// isPlainJob reports whether a number is sure to be taken by a job that has no tasks.
func (c *Cluster) isPlainJob(ctx context.Context, base string) bool {
	found, _ := lookUp(ctx, []*Cluster{c}, []string{base})
	return slices.ContainsFunc(found[base], func(m match) bool {
		holdsNumber := m.job.Live() || c.Now().Since(m.job.Ended).Or(numberIsTakenFor) < numberIsTakenFor
		return holdsNumber && m.job.Shape == model.Single
	})
}
