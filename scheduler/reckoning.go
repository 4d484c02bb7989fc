package scheduler

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// reckoning is what became of every task of a job that is no longer live, by all that is known so far.
type reckoning struct {
	*awaited
	recorded taskRows

	parts     []*model.Job
	unsettled bool // a record that is still to come could change it
	// mayLackTasks says that nothing tells the range of the array, and there is no sign of more tasks.
	mayLackTasks bool
}

func (a *awaited) reckon() *reckoning {
	r := &reckoning{awaited: a, recorded: arrange(a.ownRecords())}
	if a.hasParts {
		r.addTasks()
	} else {
		r.addBare()
	}
	return r
}

// addBare accounts for a job of which no part is known.
func (r *reckoning) addBare() {
	row := r.seen.last.bare
	if end := r.outcome(noIndex, row, r.recorded.bare); end != nil {
		r.add(end)
	} else {
		r.add(r.lost(cmp.Or(row, r.named[0])))
	}
}

// ownRecords leaves out those of an older job with the same number.
func (a *awaited) ownRecords() []*model.Job {
	// What was named and has ended is a record too, if it is the scheduler's own row and not a sum of several.
	records := slices.Concat(only(a.named, func(job *model.Job) bool {
		return job.State.Ended() && !job.IsRange() && job.Shape != model.Whole
	}), a.accounting.records)
	submitted, owner := a.seen.submitted, a.named[0].User
	if !submitted.Known() && len(records) > 0 {
		newest := slices.MaxFunc(records, func(a, b *model.Job) int { return cmp.Compare(a.Submitted, b.Submitted) })
		submitted = newest.Submitted
		if !a.seen.any {
			owner = newest.User
		}
	}
	// A requeue counts as a new submission, so the job's other tasks can be older. No number comes round this fast.
	if !backend.RecordsAttempts(a.cluster.backend) || showsRequeueAt(submitted, records) {
		submitted -= model.Time(model.NumberLasts / time.Second)
	}
	return only(records, func(record *model.Job) bool {
		isAnothers := owner != "" && record.User != owner
		isOlder := record.Submitted.Known() && record.Submitted < submitted
		return !isAnothers && !isOlder
	})
}

// showsRequeueAt reports whether an attempt that was submitted before a time lasted until about then.
func showsRequeueAt(submitted model.Time, records []*model.Job) bool {
	const clockError = 10 * time.Minute
	return slices.ContainsFunc(records, func(record *model.Job) bool {
		return record.Submitted < submitted && submitted.Since(record.Ended).Or(0) <= clockError
	})
}

func (r *reckoning) add(part *model.Job) {
	r.parts = append(r.parts, part)
	r.unsettled = r.unsettled || !part.State.Ended()
}

func (r *reckoning) outcome(index int, row, record *model.Job) *model.Job {
	end := r.seen.outcome(index, row, record)
	mayHaveJustLeft := r.seen.any || backend.HistoryLag(r.cluster.backend) > 0
	if end != nil && end == record && mayHaveJustLeft && mayRunAgain(record) {
		r.unsettled = true
	}
	return end
}

// mayRunAgain reports whether a record tells of a failure that was not the job's own, after which a scheduler may
// have tried again.
func mayRunAgain(record *model.Job) bool {
	ownFaults := []model.Cause{
		model.BadExit, model.Signalled, model.OutOfTime, model.OutOfMemory,
		model.OutOfSoftTime, model.OverLimit, model.Rejected, model.ReservationEnded,
	}
	return record.State == model.Failed && !slices.Contains(ownFaults, record.Cause)
}

// recordsHaveCaughtUp reports whether the last tasks to leave the queue all have their final records.
func (r *reckoning) recordsHaveCaughtUp() bool {
	lacksRecord := func(row *model.Job) bool {
		index, isOne := indexOf(row)
		record := r.recorded.tasks[index]
		return !isOne || r.seen.outcome(index, row, record) == nil || mayRunAgain(record)
	}
	return len(r.lastLive) > 0 && !slices.ContainsFunc(r.lastLive, lacksRecord)
}

// addTasks accounts for each task by the best source: its own row or record, then a range, then nothing.
func (r *reckoning) addTasks() {
	seen := r.seen.last.within(r.wanted)
	recorded := r.recorded.within(r.wanted)
	accounted := r.ownOutcomes(seen, recorded)
	for _, part := range accounted.all() {
		r.add(part)
	}
	known := r.wanted
	if r.isWhole() {
		known = seen.allIndexes().Union(recorded.allIndexes()).Union(r.seen.waited).Union(r.extent.Tasks)
	}
	open := known.Without(accounted.indexes())
	// Accounting may have a range as it was before its first tasks started, which is why those came first.
	for _, ended := range slices.Concat(seen.ranges, recorded.ranges) {
		open = r.addAs(ended, open, ended.TaskSet())
	}
	// Slurm lists the waiting tasks that were cancelled together as the array's own row, with no indexes.
	own := seen.bare
	ownRowFailed := own != nil && own.State.Ended() && own.State != model.Completed
	if ownRowFailed && own.State == model.Cancelled {
		open = r.addAs(own, open, r.seen.waited)
	}
	lost := r.lost(r.probe())
	if !r.isWhole() && !r.extent.Sure {
		open = r.addAs(withWhy(lost, "may never have been submitted, and "+lost.Why), open, r.untraced())
	}
	r.addAs(lost, open, open)
	counts := countStates(r.parts)
	allCompleted := counts[model.Completed] == counts.Total()
	switch {
	case !r.isWhole() || !allCompleted:
	case ownRowFailed:
		r.add(own)
	case len(known) == 0:
		r.addBare()
	case r.isWholeArray() && !r.extent.Sure:
		r.addUnseen(known)
	}
}

// ownOutcomes is a part for each task that has a row or a record of its own which tells how it ended, or has started.
func (r *reckoning) ownOutcomes(seen, recorded taskRows) taskRows {
	rows := map[int]*model.Job{}
	for index, record := range recorded.among(r.seen.waited) {
		rows[index] = r.seen.firstRange.Part(record)
	}
	maps.Copy(rows, seen.tasks)
	var accounted taskRows
	for index, record := range recorded.tasks {
		if end := r.outcome(index, rows[index], record); end != nil {
			accounted.setTask(index, end)
		}
	}
	for index, row := range seen.tasks {
		mayBeInARange := row.State.Waiting() && row.InArray()
		switch {
		case accounted.tasks[index] != nil || mayBeInARange:
		case !row.Live():
			accounted.setTask(index, row)
		default:
			accounted.setTask(index, r.lost(row))
		}
	}
	return accounted
}

// addAs gives a row's state to those of the open tasks that it covers, and returns the rest.
func (r *reckoning) addAs(row *model.Job, open, covered model.TaskSet) model.TaskSet {
	taken := open.Intersect(covered)
	if len(taken) == 0 {
		return open
	}
	r.add(row.WithTasks(taken))
	return open.Without(taken)
}

// lost is a part that is gone with no word of how it ended.
func (r *reckoning) lost(row *model.Job) *model.Job {
	why := "has no accounting record: it was deleted before it ran, or the record is late"
	switch {
	case r.accounting.err != nil:
		why = "is not in the queue, and accounting could not be read: " + r.accounting.err.Error()
	case r.accounting.absent:
		why = "is not in the queue, and there is no accounting to say how it ended"
	case row.Started.Known() && !row.State.Waiting():
		why = "left the queue, and accounting has no record of its end"
	}
	return withWhy(row.Vanished(), why)
}

// addUnseen looks for signs of more tasks, in an array whose extent is not sure and whose known tasks all completed.
func (r *reckoning) addUnseen(known model.TaskSet) {
	array := r.probe()
	if len(r.extent.Tasks) == 0 {
		mayHaveLostItsStart := len(r.accounting.records) == 0 && !r.sawItsStart()
		if missing := gapsIn(known, mayHaveLostItsStart); len(missing) > 0 {
			const why = "was never seen, and nothing tells if it was submitted; to leave it out, name the other tasks"
			r.add(withWhy(array.WithTasks(missing), why))
			return
		}
	}
	counted := 0
	if r.seen.any {
		counted = r.named[0].Tasks.Or(0) // it may have lost tasks between its lookup and the first listing
	}
	short := counted - known.Count()
	recordsMayTell := r.accounting.err != nil && !r.sawItsStart()
	if short > 0 || r.seen.cutShort || recordsMayTell {
		array.Tasks = model.Some(max(short, 1))
		lost := r.lost(array)
		r.add(withWhy(lost, "may have another task, which "+lost.Why))
		return
	}
	r.mayLackTasks = len(r.extent.Tasks) == 0
}

// sawItsStart reports whether the first listing came before any task could have run and been forgotten.
func (r *reckoning) sawItsStart() bool {
	age := r.cluster.Now().In(time.UTC).Sub(r.seen.submitted.In(time.UTC))
	return age-time.Since(r.firstListed) <= shortestMemory
}

// gapsIn is the indexes that an array lacks to be one even run. With fromOne, that run starts as near to 1 as it can.
func gapsIn(tasks model.TaskSet, fromOne bool) model.TaskSet {
	run := tasks.Hull()
	// Any two indexes are some step apart, so it takes three to show one.
	if tasks.Count() < 3 {
		run.Step = 1
	}
	if fromOne && run.First > 1 {
		run.First -= (run.First - 1) / run.Step * run.Step
	}
	return model.TaskSet{run}.Without(tasks)
}
