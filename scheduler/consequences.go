package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Consequences is what ending a plan's jobs does beyond them.
type Consequences struct {
	// Dependents wait for those jobs, or for each other.
	Dependents []*model.Job
	// WithDependents is the plan, extended to them. It is nil if there are none.
	WithDependents *Plan

	byFate    map[backend.Fate][]*model.Job // the dependents, by what becomes of them if they are left alone
	recurring []recurrence
	unchecked error
}

// recurrence is a job's schedule, and where its table is edited.
type recurrence struct {
	backend.Recurrence
	place backend.Place
}

// Matter reports whether there is something that the user should hear before the plan is sent.
func (c Consequences) Matter() bool { return len(c.Dependents)+len(c.recurring) > 0 }

// Accepted is what is left to say once the dependents are to be ended too.
func (c Consequences) Accepted() Consequences {
	return Consequences{recurring: c.recurring, unchecked: c.unchecked}
}

// Consequences asks the clusters what else a plan touches. It runs no command for a plan that ends no job.
func (p *Plan) Consequences(ctx context.Context) Consequences {
	found := Consequences{byFate: map[backend.Fate][]*model.Job{}}
	extended := &Plan{batches: slices.Clone(p.batches)}
	for i, b := range p.batches {
		ofJobs, isOfJobs := b.(*jobBatch)
		if !isOfJobs || !actions[ofJobs.change.Action].ends {
			continue
		}
		longer := *ofJobs
		longer.targets = slices.Concat(ofJobs.targets, found.gather(ctx, ofJobs))
		extended.batches[i] = &longer
	}
	if len(found.Dependents) > 0 {
		found.WithDependents = extended
	}
	return found
}

// gather adds the consequences of one batch, and returns its dependents.
func (c *Consequences) gather(ctx context.Context, b *jobBatch) []target {
	jobs := jobsOf(b.targets)
	out := b.cluster.newListing()
	if err := b.cluster.poll(ctx, backend.Query{User: backend.Owner(jobs)}, out); err != nil {
		c.unchecked = err
		return nil
	}
	recurring, err := backend.Recurrences(ctx, b.cluster.backend, jobs)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		c.unchecked = err
	}
	for _, r := range recurring {
		c.recurring = append(c.recurring, recurrence{Recurrence: r, place: b.cluster.place})
	}
	ties, err := backend.ReadTies(ctx, b.cluster.backend, out.Jobs)
	if err != nil {
		c.unchecked = err
	}
	var targets []target
	for _, d := range findDependents(jobs, out.Jobs, ties) {
		targets = append(targets, target{job: d.job, follows: d.leader})
		c.Dependents = append(c.Dependents, d.job)
		c.byFate[d.fate] = append(c.byFate[d.fate], d.job)
	}
	return targets
}

const maxNamedInNote = 4

// Notes puts the consequences into sentences.
func (c Consequences) Notes() []string {
	var notes []string
	for _, r := range c.recurring[:min(len(c.recurring), maxNamedInNote)] {
		notes = append(notes, recurrenceNote(r))
	}
	if more := len(c.recurring) - maxNamedInNote; more > 0 {
		notes = append(notes, "The same goes for "+model.Plural(more, "other job")+".")
	}
	if len(c.Dependents) > 0 {
		notes = append(notes, c.dependentsNote())
	}
	if c.unchecked != nil {
		notes = append(notes, "What else this touches could not be checked: "+c.unchecked.Error())
	}
	return notes
}

func recurrenceNote(r recurrence) string {
	entry := "an entry of " + r.Table
	if r.Schedule != "" {
		entry += " (" + r.Schedule + ")"
	}
	const format = "Job %s is %s. Cancelling it ends its schedule: the entry is marked #DISABLED, " +
		"and never runs again unless it is restored with %s."
	return fmt.Sprintf(format, r.ID, entry, r.place.Locate(r.Table+" -e"))
}

var fateNotes = []struct {
	fate   backend.Fate
	format string
}{
	{backend.Deleted, " The scheduler will delete %s, with all that waits for it."},
	{backend.Stranded, " Left alone, %s can never start."},
	{backend.Forgotten, " Left alone, %s may wait for ever."},
	{backend.Freed, " Left alone, %s will stop waiting for it, and may start."},
}

func (c Consequences) dependentsNote() string {
	note := "Other jobs wait for this: " + abridgedIDs(c.Dependents) + "."
	for _, told := range fateNotes {
		if jobs := c.byFate[told.fate]; len(jobs) > 0 {
			note += fmt.Sprintf(told.format, abridgedIDs(jobs))
		}
	}
	return note
}

func abridgedIDs(jobs []*model.Job) string {
	ids := make([]string, len(jobs))
	for i, job := range jobs {
		ids[i] = job.ID
	}
	return model.Abridge(ids, maxNamedInNote)
}
