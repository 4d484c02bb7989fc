package detail

import (
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

// An array with more parts than this is previewed by its counts alone.
const maxPreviewedParts = 1000

// Preview explains a row from the last poll, and from the group that it is listed in, if that is not nil.
// It asks the scheduler nothing. It may be longer than the height.
func Preview(s part.State, row listing.Row, group *listing.Group, width, height int) []string {
	diagnosis := s.Tables.Use.AddTo(withComment(group.AddTo(diagnoseFromPoll(s, row)), row.Job), row)
	if warningsCrowdOutUse(s, diagnosis, width, height) {
		diagnosis.Summary = s.Tables.UseText(row) // the row already says that it runs
		diagnosis.Use = nil
	}
	diagnosis.Next = withKeyToOpen(s, diagnosis.Next)
	lines := listing.Why(s.Theme, diagnosis, width, howToFix(s, row.Job), false)
	return append(lines, s.Tables.Use.PartLines(s.Theme, row, width)...)
}

// withKeyToOpen says how to reach the full diagnosis, in the step that refers to it.
func withKeyToOpen(s part.State, steps []string) []string {
	at := slices.IndexFunc(steps, func(step string) bool { return strings.HasPrefix(step, scheduler.FullDiagnosis) })
	press := s.Keys.Phrase("Press %s: ", keys.Open)
	if at < 0 || press == "" {
		return steps
	}
	steps = slices.Clone(steps)
	rest := strings.TrimPrefix(steps[at], scheduler.FullDiagnosis)
	steps[at] = press + strings.ToLower(scheduler.FullDiagnosis) + rest
	return steps
}

func warningsCrowdOutUse(s part.State, d model.Diagnosis, width, height int) bool {
	if len(d.Warnings) == 0 || len(d.Use) == 0 {
		return false
	}
	upToUse := model.Diagnosis{Job: d.Job, Summary: d.Summary, Warnings: d.Warnings, Use: d.Use, UseAsOf: d.UseAsOf}
	return len(listing.Why(s.Theme, upToUse, width, "", false)) > height
}

func diagnoseFromPoll(s part.State, row listing.Row) model.Diagnosis {
	diagnosis := explainFromPoll(s, row)
	diagnosis.Warnings = s.Poll.Warnings.Of(row)
	return diagnosis
}

func explainFromPoll(s part.State, row listing.Row) model.Diagnosis {
	if row.Workflow() != nil {
		return explainWorkflow(s, row)
	}
	row = s.Tables.Progress.WithOutcome(row)
	var parts []*model.Job
	if row.Fold != nil && len(row.Fold.Parts) <= maxPreviewedParts {
		parts = row.Fold.Parts
	}
	preview := scheduler.Preview
	if cluster := s.Fleet.Cluster(row.Job.Cluster); cluster != nil {
		preview = cluster.Preview
	}
	return s.Tables.Progress.AddTo(preview(row.Job, parts, s.Poll.Index.Related(row.Job), s.Now), row)
}

func howToFix(s part.State, job *model.Job) string {
	cluster := s.Fleet.Cluster(job.Cluster)
	if cluster == nil || cluster.ReadOnly != nil {
		return ""
	}
	return s.Keys.Phrase("Press %s", keys.Fix)
}
