package scheduler

import (
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/kinds"
)

// A federated job waits in several clusters at once under one id, and the one it came from keeps a record of it
// while another runs it. It is one job, so only the copy that says most is kept.

// federated identifies such a job in any of its clusters.
type federated struct {
	id, user  string
	submitted model.Time
}

func federatedKey(job *model.Job) (federated, bool) {
	const shortestID = 8 // spares the look-up for most jobs
	if len(job.Base) < shortestID {
		return federated{}, false
	}
	isFederated := kinds.Of(job.Scheduler).IsFederated
	return federated{job.ID, job.User, job.Submitted}, isFederated != nil && isFederated(job)
}

// standing is highest for the copy that ran, and lowest for one that only says that the job went elsewhere.
func standing(job *model.Job) int {
	switch {
	case job.State == model.Unknown:
		return 0
	case job.State == model.Errored:
		return 1
	case job.State.Waiting():
		return 2
	}
	return 3
}

// bestCopies is the copy to keep of each federated job. Of equals it is the first.
type bestCopies map[federated]*model.Job

func (b bestCopies) add(jobs ...*model.Job) {
	for _, job := range jobs {
		key, isFederated := federatedKey(job)
		if isFederated && (b[key] == nil || standing(job) > standing(b[key])) {
			b[key] = job
		}
	}
}

// outranks reports whether the copy to keep of a job is in another cluster.
func (b bestCopies) outranks(job *model.Job) bool {
	key, isFederated := federatedKey(job)
	return isFederated && b[key] != nil && b[key].Cluster != job.Cluster && standing(b[key]) >= standing(job)
}

func (b bestCopies) keptOf(jobs []*model.Job) []*model.Job {
	if len(b) == 0 || !slices.ContainsFunc(jobs, b.outranks) {
		return jobs
	}
	return slices.DeleteFunc(slices.Clone(jobs), b.outranks)
}

// OneOfEach keeps one copy of each job that several clusters of a federation list.
func OneOfEach(jobs []*model.Job) []*model.Job {
	best := bestCopies{}
	best.add(jobs...)
	return best.keptOf(jobs)
}

func oneMatchOfEach(matches []match) []match {
	best := bestCopies{}
	for _, m := range matches {
		best.add(m.job)
	}
	return slices.DeleteFunc(matches, func(m match) bool { return best.outranks(m.job) })
}

// joinFederation leaves one copy of each job in an update.
func (w *Watch) joinFederation(update *Update) {
	if len(update.Snapshots) < 2 {
		return
	}
	best := bestCopies{}
	versions := 0
	for _, snapshot := range update.Snapshots {
		best.add(snapshot.Jobs...)
		versions += snapshot.Version
	}
	w.sawFederation = w.sawFederation || len(best) > 0
	if !w.sawFederation {
		return
	}
	// What one cluster shows now depends on the others too.
	for i := range update.Snapshots {
		update.Snapshots[i].Jobs = best.keptOf(update.Snapshots[i].Jobs)
		update.Snapshots[i].Version = versions
	}
	update.Changed = best.keptOf(update.Changed)
}
