package scheduler

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/progress"
)

// ownArray is one of the user's arrays. Its rows go one by one, and some may have gone before the screen opened,
// so those that are left do not tell how it ended. Accounting is asked about all of it once it is over.
type ownArray struct {
	whole    *model.Job
	sawStart bool
	ends     map[string]*model.Job // by task: the rows that it has had, of tasks that left the queue
	isOver   bool
	past     *progress.Past // nil until it is over, and has been asked about

	wantsExtent bool // its records have just been read, and show nothing but success
}

// ownArrays has, by base id, those that have a row.
type ownArrays map[string]*ownArray

// Few sites forget an ended task sooner than this.
const shortestMemory = 30 * time.Second

// followArrays takes in a listing.
func (t *tracker) followArrays(now time.Time) {
	if t.cluster.Origin == Saved {
		return
	}
	shown := t.arrayRows(t.gone(now))
	maps.DeleteFunc(t.arrays, func(base string, _ *ownArray) bool { return shown[base] == nil })
	for base, parts := range shown {
		array := t.arrays[base]
		if array == nil && slices.ContainsFunc(parts, (*model.Job).InArray) {
			isYoung := t.listedAt-parts[0].Submitted <= seconds(shortestMemory)
			array = &ownArray{whole: parts[0].Whole(), sawStart: t.comparable || isYoung, ends: map[string]*model.Job{}}
			t.arrays[base] = array
		}
		if array != nil {
			array.follow(parts)
		}
	}
}

func (a *ownArray) follow(parts []*model.Job) {
	a.isOver = !slices.ContainsFunc(parts, isLive)
	if !a.isOver {
		a.past = nil
	}
	for _, part := range parts {
		switch {
		case !part.InArray():
		case part.Live():
			delete(a.ends, part.Task)
		default:
			a.ends[part.Task] = part
		}
	}
}

// arrayRows is, by base id, the parts of the user's jobs that are listed or have lately gone.
func (t *tracker) arrayRows(gone []*model.Job) map[string][]*model.Job {
	parts := map[string][]*model.Job{}
	for _, rows := range [][]*model.Job{t.listed, gone} {
		for _, row := range rows {
			if row.Shape != model.Single && t.isOwn(row) {
				parts[row.Base] = append(parts[row.Base], row)
			}
		}
	}
	return parts
}

func (a *ownArray) awaitsRecords() bool { return a.isOver && a.past == nil }

// outcomeIsOpen reports whether the records that are awaited could change its state. None undoes a failure.
func (a *ownArray) outcomeIsOpen() bool {
	isFailure := func(end *model.Job) bool { return end.State == model.Failed }
	return a.awaitsRecords() && !slices.ContainsFunc(slices.Collect(maps.Values(a.ends)), isFailure)
}

// arraysToClose is as many as can be asked about by id of those that await their records, and nothing else.
func (t *tracker) arraysToClose() []*model.Job {
	leaving := backend.ByBase(t.awaitedTasks())
	var wholes []*model.Job
	for base, array := range t.arrays {
		if array.awaitsRecords() && leaving[base] == nil && len(wholes) < maxNamed {
			wholes = append(wholes, array.whole)
		}
	}
	return wholes
}

func (t *tracker) wantsArrayEnds(now time.Time, _ pace) bool {
	return !now.Before(t.arraysRestUntil) && len(t.arraysToClose()) > 0
}

// fetchArrayEnds asks in one command. What cannot be read is left unknown.
func (t *tracker) fetchArrayEnds(ctx context.Context) {
	ctx, cost := t.cluster.stops.measureCost(ctx)
	now := time.Now()
	wholes := t.arraysToClose()
	records, err := t.cluster.ended(ctx, backend.Query{User: t.cluster.User, Like: wholes})
	t.sweeps.noteAnswer(err, now)
	t.arraysRestUntil = restAfter(cost(), restFactor)
	if errors.Is(err, ErrIncomplete) {
		records = nil // the one that could not be read may be of a failure
	}
	t.closeArrays(wholes, records)
}

// withEndedArraysWhole lets a question about an array's last tasks bring the records of the others too.
func (t *tracker) withEndedArraysWhole(rows []*model.Job) []*model.Job {
	for i, row := range rows {
		if array := t.arrays[row.Base]; array != nil && array.awaitsRecords() {
			rows[i] = array.whole
		}
	}
	return rows
}

// narrowToBases is the jobs that have the base id of one of the others.
func narrowToBases(jobs, others []*model.Job) []*model.Job {
	bases := backend.ByBase(others)
	return only(jobs, func(job *model.Job) bool { return bases[job.Base] != nil })
}

// closeArrays takes all the records of some arrays.
func (t *tracker) closeArrays(wholes, records []*model.Job) {
	byBase := backend.ByBase(slices.DeleteFunc(lastAttempts(records), t.cancels.caused))
	for _, whole := range wholes {
		array := t.arrays[whole.Base]
		seen := progress.Past{}.WithRows(slices.Collect(maps.Values(array.ends)))
		array.past = new(seen.WithRecords(whole, byBase[whole.Base]))
		array.wantsExtent = array.past.Accounted() && array.past.AllCompleted()
	}
}

// Slurm may take this many requests to tell how an array was submitted.
const extentRequests = 3

// fetchExtents looks for tasks that were cancelled before a poll saw them, which leave no record. None of them can
// have failed, so it is done only as far as the budget has room now.
func (t *tracker) fetchExtents(ctx context.Context, spare *budget) {
	_, canTell := t.cluster.backend.(backend.ExtentLister)
	var wholes []*model.Job
	for _, array := range t.arrays {
		if array.wantsExtent && array.past != nil && canTell && spare.hasSaved(extentRequests) {
			spare.spendSaved(extentRequests)
			wholes = append(wholes, array.whole.Vanished())
		}
		array.wantsExtent = false
	}
	if len(wholes) == 0 {
		return
	}
	extents, _ := backend.Extents(ctx, t.cluster.backend, wholes) // what cannot be read adds no task
	for _, whole := range wholes {
		array := t.arrays[whole.Base]
		array.past = new(array.past.WithExtent(whole, extents[whole.Base]))
	}
}

// restOfArrays has rows for what the others leave out of the arrays that are over.
func (t *tracker) restOfArrays(gone []*model.Job) []*model.Job {
	var rest []*model.Job
	var shown map[string][]*model.Job
	for base, array := range t.arrays {
		if !array.isOver {
			continue
		}
		if shown == nil {
			shown = t.arrayRows(gone)
		}
		if parts := shown[base]; parts != nil {
			rest = append(rest, array.rest(parts)...)
		}
	}
	return rest
}

func (a *ownArray) rest(parts []*model.Job) []*model.Job {
	if a.past == nil {
		return doubtAbout(parts, "its other tasks are being looked up")
	}
	rest := a.past.Rest(parts)
	all := slices.Concat(parts, rest)
	if a.past.Accounted() || a.sawStart && leaveNoGap(all) {
		return rest
	}
	return append(rest, doubtAbout(all, "other tasks may have ended unseen, and accounting does not tell")...)
}

// leaveNoGap reports whether the parts' indexes leave no gap.
func leaveNoGap(parts []*model.Job) bool {
	tasks := model.TasksOf(parts)
	return len(tasks) > 0 && len(gapsIn(tasks.Sorted(), true)) == 0
}

// doubtAbout is a row of no tasks, for an array whose parts would have it called completed.
func doubtAbout(parts []*model.Job, why string) []*model.Job {
	tellsMore := func(part *model.Job) bool { return part.State != model.Completed || !part.InArray() }
	if slices.ContainsFunc(parts, tellsMore) {
		return nil
	}
	doubt := withWhy(progress.Traceless(parts[0]), why)
	doubt.Tasks = model.Some(0)
	return []*model.Job{doubt}
}
