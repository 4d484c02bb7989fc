package slurm

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

func runColumns(withFailedNode bool) []column {
	if withFailedNode {
		return append(slices.Clone(accountingColumns), column{"FailedNode", fieldFailedNode})
	}
	return accountingColumns
}

// RunsFormat is the argument of sacct -o whose output ReadEarlierRuns reads. FailedNode came with 23.02.
func RunsFormat(withFailedNode bool) string {
	return strings.Join(optionsOf(runColumns(withFailedNode)), ",")
}

// ReadEarlierRuns reads sacct --duplicates --parsable --delimiter with RunsFormat.
// It returns the runs after which a job or task was queued again, oldest first.
func ReadEarlierRuns(r io.Reader, sep Separator, withFailedNode bool) ([]model.Run, error) {
	var out model.Listing
	var runs []model.Run
	err := readAccounting(r, sep, runColumns(withFailedNode), &out, func(rec *record) {
		job := out.Jobs[len(out.Jobs)-1]
		if job.RawState == "REQUEUED" {
			closeRequeued(job, rec)
		}
		runs = append(runs, model.Run{Job: job, FailedNode: present(rec[fieldFailedNode])})
	})
	slices.SortStableFunc(runs, func(a, b model.Run) int { return cmp.Compare(a.Job.Submitted, b.Job.Submitted) })
	earlier := map[string][]model.Run{}
	last := map[string]model.Run{}
	for _, run := range runs {
		id := run.Job.ID
		before, seen := last[id]
		switch {
		case !seen:
		case !run.Job.MayFollow(before.Job):
			delete(earlier, id) // its number has been given to another job
		case before.Job.Started.Known() && before.Job.State.Ended():
			earlier[id] = append(earlier[id], before)
		}
		last[id] = run
	}
	all := slices.Concat(slices.Collect(maps.Values(earlier))...)
	slices.SortFunc(all, func(a, b model.Run) int {
		return cmp.Or(cmp.Compare(a.Job.Started, b.Job.Started), model.CompareIDs(a.Job, b.Job))
	})
	return all, cmp.Or(err, out.Incomplete())
}

// closeRequeued makes a run that is over of a record whose state is that of a job on its way back into the queue.
func closeRequeued(job *model.Job, rec *record) {
	job.State = model.Cancelled
	job.Why = "requeued"
	job.Started = text.Time(rec[fieldStart], time.UTC)
	job.Ended = text.Time(rec[fieldEnd], time.UTC)
	job.Estimated = 0
	// The record ends at the requeue, which may come long after the run did.
	job.Elapsed = model.Opt[time.Duration]{}
	if code, _ := exitStatus(rec[fieldExit]); code.Or(0) > 0 {
		job.Why += " after " + model.EitherExitPhrase(code.Or(0))
	}
}
