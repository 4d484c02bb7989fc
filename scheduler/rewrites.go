package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
)

var (
	errNoRecord       = errors.New("the scheduler shows no record of its request; it may have left the queue")
	errTwoRecords     = errors.New("the scheduler shows two records of its request, so hpcq trusts neither")
	errRequestChanged = errors.New("its request has been changed since it was shown")
	errNothingToEdit  = errors.New("it already asks for that")
)

// recordBook is the requests of some jobs of one cluster, as its scheduler kept them at one moment.
type recordBook struct {
	parts   backend.Parts
	records map[*model.Job]rules.Record
}

func (c *Cluster) readRequests(ctx context.Context, jobs []*model.Job) (*recordBook, error) {
	records, err := backend.Records(ctx, c.backend, jobs)
	if err != nil {
		return nil, err
	}
	book := &recordBook{records: map[*model.Job]rules.Record{}}
	described := make([]*model.Job, len(records))
	for i, record := range records {
		described[i] = record.Job()
		book.records[described[i]] = record
	}
	book.parts = backend.IndexParts(described)
	return book, nil
}

// of is the records that cover a job. The tasks of a range may have several.
func (b *recordBook) of(job *model.Job) []rules.Record {
	var records []rules.Record
	for _, described := range b.parts.Overlapping(job) {
		records = append(records, b.records[described])
	}
	return records
}

// rewritten is a job, or those of its tasks that share a record, with the change to that record.
type rewritten struct {
	job  *model.Job
	from model.Amendment
	rules.Rewrite
}

func (r rewritten) commandsKey() string { return fmt.Sprintf("%q", r.Commands) }

func (r rewritten) sameAs(other rewritten) bool {
	return r.from == other.from && r.commandsKey() == other.commandsKey()
}

// rewrite divides a range only if its tasks differ in their requests.
func (b *recordBook) rewrite(job *model.Job, to model.Amendment) ([]rewritten, error) {
	records := b.of(job)
	if len(records) == 0 {
		return nil, errNoRecord
	}
	var pieces []rewritten
	for _, record := range records {
		// A job's name can imitate a record.
		if len(b.parts.Overlapping(record.Job())) > 1 {
			return nil, errTwoRecords
		}
		rewrite, err := record.Amend(to)
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, rewritten{job: tasksOf(job, record), from: record.Asks(), Rewrite: rewrite})
	}
	differs := func(piece rewritten) bool { return !piece.sameAs(pieces[0]) }
	if !slices.ContainsFunc(pieces, differs) {
		pieces = pieces[:1]
		pieces[0].job = job
	}
	return pieces, nil
}

// tasksOf is as much of the job as a record covers.
func tasksOf(job *model.Job, record rules.Record) *model.Job {
	if common := job.TaskSet().Intersect(record.Job().TaskSet()); len(common) > 0 {
		return job.WithTasks(common)
	}
	return job
}

// needed is rewrite without the pieces that would stay as they are. It fails if that is all of them.
func (b *recordBook) needed(job *model.Job, to model.Amendment) ([]rewritten, error) {
	pieces, err := b.rewrite(job, to)
	if err != nil {
		return nil, err
	}
	staysAsItIs := func(piece rewritten) bool { return piece.from == piece.Gives && !piece.Narrows }
	pieces = slices.DeleteFunc(pieces, staysAsItIs)
	if len(pieces) == 0 {
		return nil, errNothingToEdit
	}
	return pieces, nil
}

// steps plans the batch's change to some of its jobs.
func (b *jobBatch) steps(jobs []*model.Job) ([]backend.Step, error) {
	if b.records == nil {
		return b.cluster.backend.Plan(b.change, jobs)
	}
	var distinct []rewritten
	jobsWith := map[string][]*model.Job{}
	for _, job := range jobs {
		pieces, err := b.records.needed(job, b.change.To)
		if err != nil {
			return nil, err
		}
		for _, piece := range pieces {
			key := piece.commandsKey()
			if jobsWith[key] == nil {
				distinct = append(distinct, piece)
			}
			jobsWith[key] = append(jobsWith[key], piece.job)
		}
	}
	var all []backend.Step
	for _, first := range distinct {
		steps, err := backend.EditSteps(b.cluster.backend, first.Rewrite, jobsWith[first.commandsKey()])
		if err != nil {
			return nil, err
		}
		all = append(all, steps...)
	}
	for i := range all {
		all[i].Change = b.change
	}
	return all, nil
}

// stillAsShown spares the jobs whose requests are not those that the plan was made from, which it would overwrite.
func (b *jobBatch) stillAsShown(
	ctx context.Context, jobs []*model.Job,
) (kept []*model.Job, spared []Exclusion, err error) {
	if b.records == nil || len(jobs) == 0 {
		return jobs, nil, nil
	}
	fresh, err := b.cluster.readRequests(ctx, jobs)
	if err != nil {
		return nil, nil, err
	}
	for _, job := range jobs {
		if err := b.changedSinceShown(job, fresh); err != nil {
			spared = append(spared, Exclusion{job, err})
		} else {
			kept = append(kept, job)
		}
	}
	return kept, spared, nil
}

func (b *jobBatch) changedSinceShown(job *model.Job, fresh *recordBook) error {
	current, err := fresh.rewrite(job, b.change.To)
	if err != nil {
		return err
	}
	for _, piece := range current {
		shown, err := b.records.rewrite(piece.job, b.change.To)
		if err != nil || len(shown) != 1 || !shown[0].sameAs(piece) {
			return errRequestChanged
		}
	}
	_, err = b.records.needed(job, b.change.To)
	return err
}
