package listing

import (
	"fmt"
	"strings"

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
	if !isKnown || !progress.HasTotal || progress.Done() == 0 && row.Job.State.Waiting() {
		return ""
	}
	return fmt.Sprintf("%d/%d", progress.Done(), progress.Total())
}

func (tc TableContext) tasksDoneBar(row Row) string {
	progress, _ := tc.Progress.Of(row)
	return theme.Bar(float64(progress.Done()), float64(progress.Total()), barWidth)
}

// withProgress leads a row's reason with its array's failures and time left. A fold's own reason counts only the
// ended tasks that the queue remembers, so that gives way.
func (tc TableContext) withProgress(row Row, why string) string {
	progress, isKnown := tc.Progress.Of(row)
	if !isKnown {
		return why
	}
	news := joinKnown(progress.FailedPhrase(), "; ", progress.LeftPhrase())
	if row.Fold == nil {
		return joinKnown(news, "; ", why)
	}
	rest := progress.InQueue()
	if rest.Total() == 0 {
		rest = progress.Counts
		rest[model.Failed] = 0
	}
	return strings.TrimSuffix(joinKnown(news, "; ", recounted(why, row.Fold, rest)), "; ")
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
	if row.Fold != nil {
		d.Summary = recounted(d.Summary, row.Fold, progress.Counts)
	}
	if sentences := progress.Sentences(); sentences != "" {
		d.Evidence = append([]string{sentences}, d.Evidence...)
	}
	return d
}
