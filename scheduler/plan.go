package scheduler

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Plan is changes, grouped so that equal ones share commands. The zero Plan is empty.
type Plan struct{ batches []batch }

// batch is one change to some things of one cluster. A Plan asks no more of it than this,
// so a change to nodes, or one that makes a job, is a type of its own beside jobBatch.
type batch interface {
	jobs() []*model.Job
	// headway is where it stands before anything is sent.
	headway() Headway
	// routine reports whether it may go without a question.
	routine() bool
	commands() ([]string, error)
	// host is the ssh destination that they run on. It is empty for this machine.
	host() string
	// apply sends each command once, and judges the result by what the scheduler then shows.
	apply(ctx context.Context, seen overseer) Report
}

// Add plans a change to a job of the cluster.
func (p *Plan) Add(c *Cluster, change model.Change, job *model.Job) {
	p.add(c, change, target{job: job})
}

// add returns the batch that the target has joined.
func (p *Plan) add(c *Cluster, change model.Change, t target) *jobBatch {
	for _, b := range p.jobBatches() {
		if b.cluster == c && b.change == change {
			b.targets = append(b.targets, t)
			return b
		}
	}
	b := &jobBatch{
		cluster: c, change: change, targets: []target{t}, onTrial: map[string]bool{}, mayStart: map[string]bool{},
	}
	p.batches = append(p.batches, b)
	return b
}

func (p *Plan) jobBatches() []*jobBatch {
	var batches []*jobBatch
	for _, b := range p.batches {
		if ofJobs, ok := b.(*jobBatch); ok {
			batches = append(batches, ofJobs)
		}
	}
	return batches
}

// Join adds what another plan does, after its own.
func (p *Plan) Join(other *Plan) { p.batches = append(p.batches, other.batches...) }

func (p *Plan) empty() bool { return len(p.batches) == 0 }

// Jobs lists the jobs that the plan changes.
func (p *Plan) Jobs() []*model.Job {
	var jobs []*model.Job
	for _, b := range p.batches {
		jobs = append(jobs, b.jobs()...)
	}
	return jobs
}

// Routine reports whether the plan is small enough to go without a question: one task of the user's own,
// cancelled, held or released.
func (p *Plan) Routine() bool { return len(p.batches) == 1 && p.batches[0].routine() }

// Commands is what Apply would run, as it could be typed. It fails if the plan cannot be carried out.
func (p *Plan) Commands() ([]string, error) {
	var all []string
	for _, b := range p.batches {
		commands, err := b.commands()
		if err != nil {
			return nil, err
		}
		all = append(all, commands...)
	}
	return all, nil
}

// Whereabouts says where the Commands would run, in their order, as in "here, then on login1".
// It is empty if they would all run here.
func (p *Plan) Whereabouts() string {
	var places []string
	for _, b := range p.batches {
		places = append(places, cmp.Or(backend.Place{Host: b.host()}.String(), "here"))
	}
	places = slices.Compact(places)
	if slices.Equal(places, []string{"here"}) {
		return ""
	}
	return strings.Join(places, ", then ")
}

// Apply is ApplyWith, for a caller that only hears how many jobs have been sent.
func (p *Plan) Apply(ctx context.Context, progress func(sent int)) []Report {
	return p.ApplyWith(ctx, Oversight{Headway: func(h Headway) { progress(h.sentJobs) }})
}
