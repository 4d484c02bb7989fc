package notify

import (
	"cmp"
	"slices"

	"hpcq/parse/model"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
)

// Warned is one notification of the warnings that came together. It reports false if there are none.
// Its summary reads "54 train: only 40m left. Save its work…", of the most pressing.
func Warned(warnings []model.JobWarning) (export.Notification, bool) {
	if len(warnings) == 0 {
		return export.Notification{}, false
	}
	byKind := func(a, b model.JobWarning) int { return cmp.Compare(a.Kind, b.Kind) }
	warnings = slices.SortedStableFunc(slices.Values(warnings), byKind)
	first := warnings[0]
	told := export.Notification{Event: "warning", Warnings: warnings}
	told.Summary = listing.Title(first.Job) + ": " + model.Printable(first.Brief)
	if len(warnings) > 1 {
		told.Summary += " (and " + model.Plural(len(warnings)-1, "more warning") + ")"
	}
	told.Summary += ". " + model.Printable(first.Advice)
	seen := map[model.Key]bool{}
	for _, warning := range warnings {
		if !seen[warning.Job.Key()] {
			seen[warning.Job.Key()] = true
			told.Jobs = append(told.Jobs, warning.Job)
		}
	}
	return told, true
}
