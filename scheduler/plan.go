package scheduler

import (
	"context"
	"errors"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/diagnose"
)

// Plan is changes to jobs, grouped so that equal ones share commands. The zero Plan is empty.
type Plan struct{ batches []batch }

type batch struct {
	cluster *Cluster
	change  model.Change
	jobs    []*model.Job
}

// Add plans a change to a job of the cluster.
func (p *Plan) Add(c *Cluster, change model.Change, job *model.Job) {
	at := slices.IndexFunc(p.batches, func(b batch) bool { return b.cluster == c && b.change == change })
	if at < 0 {
		at, p.batches = len(p.batches), append(p.batches, batch{cluster: c, change: change})
	}
	p.batches[at].jobs = append(p.batches[at].jobs, job)
}

// Jobs lists the jobs that the plan changes.
func (p *Plan) Jobs() []*model.Job {
	var jobs []*model.Job
	for _, b := range p.batches {
		jobs = append(jobs, b.jobs...)
	}
	return jobs
}

// Routine reports whether the plan is small enough to go without a question: one task of the user's own,
// cancelled, held or released. A part of a heterogeneous job is not, since the others may depend on it.
func (p *Plan) Routine() bool {
	if len(p.batches) != 1 || len(p.batches[0].jobs) != 1 {
		return false
	}
	b := p.batches[0]
	job := b.jobs[0]
	return b.change.Action <= model.Release && job.User == b.cluster.User && job.Tasks == model.Some(1) && job.Shape != model.Component
}

// Commands is what Apply would run, as it could be typed. It fails if the plan cannot be carried out.
func (p *Plan) Commands() ([]string, error) {
	var all []string
	for _, b := range p.batches {
		commands, err := b.cluster.commands(b.change, b.jobs)
		if err != nil {
			return nil, err
		}
		all = append(all, commands...)
	}
	return all, nil
}

// Apply makes the changes and looks whether they happened. It never sends a command twice.
// progress hears how many jobs have been sent.
func (p *Plan) Apply(ctx context.Context, progress func(sent int)) []Report {
	var reports []Report
	before := 0
	for _, b := range p.batches {
		reports = append(reports, b.cluster.apply(ctx, b.change, b.jobs, func(sent int) { progress(before + sent) }))
		before += len(b.jobs)
	}
	return reports
}

// Remedy is the fix for one job, or why there is none.
type Remedy struct {
	Job *model.Job
	Fix *model.Fix
	Err error
}

// Remedies finds a fix for each job. However many there are, it asks each cluster for its limits only once.
func (f *Fleet) Remedies(ctx context.Context, jobs []*model.Job) []Remedy {
	type asker struct{ cluster, user string }
	queues, limits := map[string][]model.Queue{}, map[asker][]model.Limit{}
	remedies := make([]Remedy, len(jobs))
	for i, job := range jobs {
		c, who := f.Cluster(job.Cluster), asker{job.Cluster, job.User}
		err := c.ReadOnly
		if _, asked := limits[who]; err == nil && !asked && diagnose.JudgesRequest(job) {
			if queues[c.Name] == nil {
				queues[c.Name], err = c.Queues(ctx)
			}
			limits[who], _ = c.backend.Limits(ctx, job.User) // where they are hidden, the queues' own still give fixes
		}
		diagnosis := diagnose.Explain(&diagnose.Case{Job: job, Now: c.now(), Queues: queues[c.Name], Limits: limits[who]})
		switch {
		case err != nil:
		case diagnosis.Fix == nil:
			err = errors.New("there is no fix that hpcq can apply. " + append(diagnosis.Next, diagnosis.Summary)[0])
		case diagnosis.Fix.Warning != "" && len(jobs) > 1:
			err = errors.New("to " + diagnosis.Fix.Title + " is never done in bulk; fix this job by itself")
		default:
			remedies[i].Fix = diagnosis.Fix
		}
		remedies[i].Job, remedies[i].Err = job, err
	}
	return remedies
}
