package listing

import (
	"slices"

	"hpcq/parse/model"
)

// verdicts gives each its place in a listing, and the job state whose colour and glyph it borrows.
var verdicts = map[model.Verdict]struct {
	place int
	tone  model.State
}{
	model.FitsNow:   {0, model.Running},
	model.FitsLater: {1, model.Pending},
	model.FitsNever: {2, model.Errored},
}

// SortFits puts the queues where a job would start soonest first.
func SortFits(fits []model.Fit) {
	slices.SortStableFunc(fits, func(a, b model.Fit) int {
		return verdicts[a.Verdict].place - verdicts[b.Verdict].place
	})
}

func fitTone(fit model.Fit) model.State { return verdicts[fit.Verdict].tone }

func fitWord(fit model.Fit) string {
	if fit.Outlook == model.UnknownOutlook {
		return string(fit.Outlook)
	}
	return string(fit.Verdict)
}

// FitColumns are the columns of the queues' answers to a request.
func (tc TableContext) FitColumns() []Column[model.Fit] {
	return []Column[model.Fit]{
		{Title: "QUEUE", Text: func(f model.Fit) string { return f.Queue }},
		ClusterColumn(tc, func(f model.Fit) string { return f.Cluster }),
		{
			Title: "FITS",
			Text:  func(f model.Fit) string { return withGlyph(fitTone(f), fitWord(f)) },
			State: fitTone,
		},
		{Title: "WHY", Text: tc.fitReason},
	}
}

func (tc TableContext) fitReason(fit model.Fit) string {
	if !fit.Start.Known() {
		return fit.Why
	}
	return joinKnown(tc.startsAbout(fit.Start), "; ", fit.Why)
}
