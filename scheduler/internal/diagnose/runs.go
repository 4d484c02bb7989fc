package diagnose

import (
	"cmp"
	"context"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// fetchEarlierRuns leaves out a live job that the scheduler says was never restarted. It forgets that of ended ones.
func (g gatherer) fetchEarlierRuns(ctx context.Context) {
	if g.Job.Live() && g.Detail.Restarts == 0 {
		return
	}
	runs, err := backend.EarlierRuns(ctx, g.backend, g.Job)
	g.noteGap("its earlier runs", err)
	if err == nil {
		g.Detail.Earlier = slices.DeleteFunc(runs, func(run model.Run) bool { return !g.Job.Overlaps(run.Job) })
	}
}

const maxRunsShown = 5

// earlierRuns tells how each of the last few ended or, where the scheduler only counts them, how many there were.
func (r *report) earlierRuns() {
	runs := r.Detail.Earlier
	if len(runs) == 0 {
		if r.Detail.Restarts > 0 && !r.job.State.Waiting() {
			r.say("It has been restarted %s.", model.Plural(r.Detail.Restarts, "time"))
		}
		return
	}
	if len(runs) > maxRunsShown {
		r.say("There were %d earlier runs, of which these are the last.", len(runs))
		runs = runs[len(runs)-maxRunsShown:]
	}
	for _, run := range runs {
		r.say("Earlier run%s: %s.", r.whichRun(run.Job), runEnding(run))
	}
}

// whichRun reads " of 12_3, 14:02, for 5m on c01".
func (r *report) whichRun(run *model.Job) string {
	var words string
	if run.Task != r.job.Task {
		words = " of " + run.ID
	}
	if run.Started.Known() {
		words += ", " + model.Moment(run.Started, r.Now)
	}
	if run.Started.Known() && run.Elapsed.Known() {
		words += ", for " + model.Span(run.Elapsed.Or(0))
	}
	return words + prefixed(" on ", string(run.Hosts))
}

func runEnding(run model.Run) string {
	if run.FailedNode != "" {
		return "node " + run.FailedNode + " failed"
	}
	return cmp.Or(run.Job.Why, run.Job.State.String())
}
