package scheduler

import (
	"cmp"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// String reads "stuck: queue cpu allows 2d per job, and this job asks for 5d".
func (p Prospect) String() string {
	switch {
	case p.Why == "":
		return string(p.Outlook) + ": there is room for it"
	case p.Outlook == model.Starts:
		return "starts by itself: " + p.Why
	}
	return string(p.Outlook) + ": " + p.Why
}

func valueWords(request model.Amendment, aspect model.Aspect) string {
	return cmp.Or(request.Text(aspect), "unset")
}

// changeWords reads "time 5d → 2d, queue cpu → long". It has what follows from the edit, too.
func (f Forecast) changeWords() string {
	var changes []string
	for _, aspect := range model.Aspects() {
		if from, to := valueWords(f.From, aspect), valueWords(f.To, aspect); from != to {
			changes = append(changes, aspect.String()+" "+from+" → "+to)
		}
	}
	return cmp.Or(strings.Join(changes, ", "), "the same totals")
}

// DescribeForecasts gives lines for the first few kinds of forecast, the gloomiest first, and then every warning.
func DescribeForecasts(forecasts []Forecast, mostKinds int) []string {
	type kind struct {
		change        string
		before, after Prospect
	}
	var kinds []kind
	var warnings []string
	jobsOfKind := map[kind][]*model.Job{}
	for _, forecast := range forecasts {
		its := kind{forecast.changeWords(), forecast.Before, forecast.After}
		if jobsOfKind[its] == nil {
			kinds = append(kinds, its)
		}
		jobsOfKind[its] = append(jobsOfKind[its], forecast.Job)
		warnings = withNew(warnings, forecast.Warnings...)
	}
	byGloom := []model.Outlook{model.Stuck, model.UnknownOutlook, model.Starts}
	slices.SortStableFunc(kinds, func(a, b kind) int {
		return slices.Index(byGloom, a.after.Outlook) - slices.Index(byGloom, b.after.Outlook)
	})
	var lines []string
	untold := len(forecasts)
	for _, its := range kinds[:min(len(kinds), mostKinds)] {
		lines = append(lines,
			abridgedIDs(jobsOfKind[its])+": "+its.change, "Before: "+its.before.String(), "After: "+its.after.String())
		untold -= len(jobsOfKind[its])
	}
	if untold > 0 {
		lines = append(lines, "and "+model.Plural(untold, "more job")+", with no worse an outlook after")
	}
	return append(lines, warnings...)
}
