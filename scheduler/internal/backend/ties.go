package backend

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"hpcq/parse/model"
)

// Ties is what a listing leaves out of which tasks wait for which. The zero Ties goes by the listing alone,
// and then finds only the ties that are sure.
type Ties struct {
	// Aliases has tasks and components by their own numbers, which a dependency may name.
	Aliases map[string]*model.Job
	// Extents has, by base id, the arrays whose steps decide which of their tasks correspond.
	Extents map[string]Extent
}

// LeaderOf is the base id of the job that a dependency names.
func (t Ties) LeaderOf(dep model.Dependency) string {
	if part := t.Aliases[dep.ID]; part != nil {
		return part.Base
	}
	return model.BaseOf(dep.ID)
}

// Awaited is the job, or the tasks, that a dependency of the waiter names. It holds only an id,
// and is nil for a dependency that names no job, or one of another server.
func (t Ties) Awaited(waiter *model.Job, dep model.Dependency, kind Kind, listed Parts) *model.Job {
	named := t.Named(dep, kind)
	if named == nil {
		return nil
	}
	// A job keeps its id when it moves to another server, so a listed job of that number is the surer guide.
	guide := waiter
	if namesakes := listed.Of(named.Base); len(namesakes) > 0 {
		guide = namesakes[0]
	}
	if kind.NamesOtherServer(dep.ID, guide) {
		return nil
	}
	named.Scheduler = waiter.Scheduler
	tasks := waiter.TaskSet()
	if !dep.IsTaskwise() || named.Task != "" || len(tasks) == 0 {
		return named
	}
	return named.WithTasks(t.corresponding(dep, tasks, waiter.Base, named.Base))
}

// Waiting is the waiter, or those of its tasks, that a dependency ties to any of the leaders. It is nil for none.
func (t Ties) Waiting(waiter *model.Job, dep model.Dependency, leaders []*model.Job, kind Kind) *model.Job {
	named := t.Named(dep, kind)
	if named == nil {
		return nil
	}
	isOnlyNamesake := func(leader *model.Job) bool { return kind.NamesOtherServer(dep.ID, leader) }
	leaders = slices.DeleteFunc(Overlapping(named, leaders), isOnlyNamesake)
	if len(leaders) == 0 {
		return nil
	}
	own := waiter.TaskSet()
	namesNoTasks := func(leader *model.Job) bool { return len(leader.TaskSet()) == 0 }
	if !dep.IsTaskwise() || named.Task != "" || len(own) == 0 || slices.ContainsFunc(leaders, namesNoTasks) {
		return waiter
	}
	theirs := model.TasksOf(leaders)
	tied := own.Intersect(t.corresponding(dep, theirs, named.Base, waiter.Base))
	switch tied.Count() {
	case 0:
		return nil
	case own.Count():
		return waiter
	}
	return waiter.WithTasks(tied)
}

// Named is the job or the task whose id a dependency has, whoever waits. It is nil if that is no id.
func (t Ties) Named(dep model.Dependency, kind Kind) *model.Job {
	if part := t.Aliases[dep.ID]; part != nil {
		return new(*part)
	}
	named := &model.Job{}
	if !kind.SplitID(dep.ID, named) {
		return nil
	}
	return named
}

// corresponding is the tasks of one array that correspond to some of another's. Where the steps count, a task
// stands for the indexes up to the next, and corresponds to each task that stands for one of the same.
func (t Ties) corresponding(dep model.Dependency, tasks model.TaskSet, from, to string) model.TaskSet {
	ours, theirs := t.Extents[from].Tasks, t.Extents[to].Tasks
	stepsDiffer := len(ours) == 1 && len(theirs) == 1 && ours[0].Step != theirs[0].Step
	if dep.Kind != model.AfterAnyCorresponding || !stepsDiffer {
		return tasks
	}
	before, after := theirs[0].Step-1, ours[0].Step-1
	var near model.TaskSet
	for _, span := range tasks {
		if span.Step == ours[0].Step {
			near = append(near, model.TaskSpan{First: span.First - before, Last: span.Last + after, Step: 1})
			continue
		}
		for index := span.First; index <= span.Last; index += span.Step {
			near = append(near, model.TaskSpan{First: index - before, Last: index + after, Step: 1})
		}
	}
	if found := theirs.Intersect(joinRuns(near)); len(found) > 0 {
		return found
	}
	return tasks
}

// joinRuns makes one of the spans that overlap. All have a step of 1.
func joinRuns(runs model.TaskSet) model.TaskSet {
	slices.SortFunc(runs, func(a, b model.TaskSpan) int { return cmp.Compare(a.First, b.First) })
	var joined model.TaskSet
	for _, run := range runs {
		if last := len(joined) - 1; last >= 0 && run.First <= joined[last].Last+1 {
			joined[last].Last = max(joined[last].Last, run.Last)
		} else {
			joined = append(joined, run)
		}
	}
	return joined
}

// Each command names no more jobs than this.
const maxTiedAtOnce = 200

// ReadTies asks what the dependencies of a listing's waiting jobs leave open, which is usually nothing.
// Along with an error, it returns what it did learn.
func ReadTies(ctx context.Context, b Backend, listing []*model.Job) (Ties, error) {
	numbers, arrays := looseEnds(listing)
	return readTies(ctx, b, numbers, arrays)
}

// ReadFirstTies is ReadTies for as many jobs as one command can name.
func ReadFirstTies(ctx context.Context, b Backend, listing []*model.Job) (Ties, error) {
	numbers, arrays := looseEnds(listing)
	return readTies(ctx, b, numbers[:min(len(numbers), maxTiedAtOnce)], arrays[:min(len(arrays), maxTiedAtOnce)])
}

func readTies(ctx context.Context, b Backend, numbers, arrays []*model.Job) (Ties, error) {
	ties := Ties{Aliases: map[string]*model.Job{}, Extents: map[string]Extent{}}
	var failure error
	for batch := range slices.Chunk(numbers, maxTiedAtOnce) {
		failure = cmp.Or(failure, ties.ReadAliases(ctx, b, batch, false))
	}
	for batch := range slices.Chunk(arrays, maxTiedAtOnce) {
		extents, err := Extents(ctx, b, batch)
		failure = cmp.Or(failure, unlessUnsupported(err))
		for base, extent := range extents {
			if extent.Sure {
				ties.Extents[base] = extent
			}
		}
	}
	return ties, failure
}

// ReadAliases adds the parts that have the numbers, to Ties that came from ReadTies.
func (t Ties) ReadAliases(ctx context.Context, b Backend, numbers []*model.Job, ended bool) error {
	parts, err := Aliases(ctx, b, numbers, ended)
	for _, number := range numbers {
		if part := parts[number.ID]; part != nil {
			t.Aliases[number.ID] = part
		}
	}
	return unlessUnsupported(err)
}

func unlessUnsupported(err error) error {
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// looseEnds is the numbers that are waited for and may be those of listed parts, and the arrays whose steps count.
func looseEnds(listing []*model.Job) (numbers, arrays []*model.Job) {
	byBase := ByBase(listing)
	hasParts := slices.ContainsFunc(listing, func(job *model.Job) bool { return job.Shape != model.Single })
	taken := map[string]bool{}
	for _, job := range listing {
		if !job.State.Waiting() {
			continue
		}
		for _, dep := range job.Depends.List() {
			leader := byBase[dep.ID]
			isNumber := dep.ID != "" && model.BaseOf(dep.ID) == dep.ID
			switch {
			case leader == nil && isNumber && hasParts && !taken[dep.ID]:
				taken[dep.ID] = true
				numbers = append(numbers, &model.Job{ID: dep.ID, Base: dep.ID})
			case leader != nil && dep.Kind == model.AfterAnyCorresponding:
				for _, array := range []*model.Job{job, leader[0]} {
					if !taken[array.Base] {
						taken[array.Base] = true
						arrays = append(arrays, array.Whole())
					}
				}
			}
		}
	}
	return numbers, arrays
}
