package listing

import (
	"fmt"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// ArrayProgress has, by ArrayKey, the arrays whose progress is known.
type ArrayProgress map[model.Key]ArrayStatus

// ArrayStatus is the progress of one array.
type ArrayStatus struct {
	model.Progress
	// OnlyPart is the id of the one task or range that the queue lists of it, if there is no other.
	// A row with just that id then stands for the array.
	OnlyPart string
}

// Of is the progress of the array that a row stands for. A row of only some of its tasks has none.
func (known ArrayProgress) Of(row Row) (model.Progress, bool) {
	status, isKnown := known[ArrayKey(row.Job)]
	standsForArray := status.OnlyPart == row.Job.ID
	if row.Fold != nil {
		standsForArray = row.Fold.OneJob && !row.Fold.Partial
	}
	return status.Progress, isKnown && standsForArray
}

// ArrayParts is all that the index has of the job's array. It is nil for a job that is in none.
func (x *Index) ArrayParts(job *model.Job) []*model.Job {
	row, found := x.Row(&model.Job{Cluster: job.Cluster, Base: job.Base, Shape: model.Whole})
	switch {
	case !found:
		return nil
	case row.Fold != nil && row.Fold.Parts[0].Shape != model.Component:
		return row.Fold.Parts
	case row.Job.InArray():
		return []*model.Job{row.Job}
	}
	return nil
}

// tasksDoneText reads "139/200". It is empty for a row of which that is not known, or that has not begun.
func (tc TableContext) tasksDoneText(row Row) string {
	progress, isKnown := tc.Progress.Of(row)
	isLastTask := row.Fold == nil && progress.IsOver() // whose state is its own, and not the array's
	if !isKnown || !progress.HasTotal || isLastTask || progress.Done() == 0 && row.Job.State.Waiting() {
		return ""
	}
	return fmt.Sprintf("%d/%d", tasksMetered(progress), progress.Total())
}

// tasksMetered is the tasks that are done. Once all are, it is those that completed, so a full meter means success.
func tasksMetered(progress model.Progress) int {
	if progress.IsOver() {
		return progress.Counts[model.Completed]
	}
	return progress.Done()
}

// withOutcome is a row's job. For an array that is over, it has the state and the counts of all the tasks, of which
// the fold has only those that the queue remembers.
func (known ArrayProgress) withOutcome(row Row) *model.Job {
	if row.Fold == nil || row.Job.Live() {
		return row.Job
	}
	progress, isKnown := known.Of(row)
	if !isKnown || !progress.IsOver() {
		return row.Job
	}
	job := *row.Job
	switch {
	case progress.Counts[model.Failed] > 0:
		job.State = model.Failed
	case job.State == model.Failed || job.State == model.Cancelled: // by a row with no indexes, which is not counted
		return row.Job
	case progress.Unrecorded > 0:
		job = *job.Vanished()
	case progress.Counts[model.Cancelled] > 0:
		job.State = model.Cancelled
	case progress.HasTotal:
		job.State = model.Completed
	default:
		return row.Job
	}
	if job.State != row.Job.State {
		job.RawState, job.Reason = "", ""
		job.Cause = pick.If(job.State == model.Unknown, model.Vanished, model.NoCause)
	}
	job.Why = outcomesText(progress)
	return &job
}

// WithOutcome is the row, with the outcome of all its array's tasks if that is over.
func (known ArrayProgress) WithOutcome(row Row) Row {
	row.Job = known.withOutcome(row)
	return row
}

// outcomesText reads "1 failed, 8 completed, 3 unknown".
func outcomesText(progress model.Progress) string {
	counts := progress.Counts
	counts[model.Unknown] += progress.Unrecorded
	return counts.String()
}

func (tc TableContext) tasksDoneBar(row Row) string {
	progress, _ := tc.Progress.Of(row)
	return theme.Bar(float64(tasksMetered(progress)), float64(progress.Total()), barWidth)
}

// withProgress leads a row's reason with its array's failures and time left. A fold's own reason counts only the
// ended tasks that the queue remembers, so that gives way.
func (tc TableContext) withProgress(row Row, why string) string {
	progress, isKnown := tc.Progress.Of(row)
	if !isKnown {
		return why
	}
	switch {
	case progress.IsOver() && row.Fold != nil:
		return tc.Progress.withOutcome(row).Why
	case progress.IsOver() && progress.Total() > row.Job.Tasks.Or(1):
		return joinKnown("its array: "+outcomesText(progress), "; ", why)
	}
	news := joinKnown(progress.FailedPhrase(), "; ", progress.LeftPhrase())
	if row.Fold == nil {
		return joinKnown(news, "; ", why)
	}
	return strings.TrimSuffix(joinKnown(news, "; ", recounted(why, row.Fold, progress.InQueue())), "; ")
}

// recounted puts other counts in the place of a fold's own, in a text that has them.
func recounted(text string, fold *Fold, counts model.Counts) string {
	var listed model.Counts
	for _, part := range fold.Parts {
		listed.Add(part)
	}
	return strings.Replace(text, listed.String(), counts.String(), 1)
}

// AddTo tells a row's progress in a diagnosis that was made from the poll alone.
func (known ArrayProgress) AddTo(d model.Diagnosis, row Row) model.Diagnosis {
	progress, isKnown := known.Of(row)
	if !isKnown {
		return d
	}
	if row.Fold != nil && !progress.IsOver() {
		d.Summary = recounted(d.Summary, row.Fold, progress.Counts)
	}
	if sentences := progress.Sentences(); sentences != "" {
		d.Evidence = append([]string{sentences}, d.Evidence...)
	}
	return d
}
