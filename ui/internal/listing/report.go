package listing

import (
	"cmp"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

// Report is why the queues of some clusters are not moving. Each part has first what costs most.
type Report struct {
	Broken  []*Problem
	Waiting []*model.WaitGroup
	Idle    []*model.IdleGroup
}

// ReportOf joins the surveys of clusters.
func ReportOf(surveys []*scheduler.Survey) Report {
	var report Report
	for _, survey := range surveys {
		report.Broken = append(report.Broken, brokenIn(survey)...)
		report.Waiting = append(report.Waiting, survey.Waiting...)
		report.Idle = append(report.Idle, survey.Idle...)
	}
	slices.SortStableFunc(report.Waiting, model.CompareWaits)
	slices.SortStableFunc(report.Idle, func(a, b *model.IdleGroup) int { return cmp.Compare(b.Free.CPUs, a.Free.CPUs) })
	return report
}

func brokenIn(survey *scheduler.Survey) []*Problem {
	isWell := func(job *model.Job) bool {
		_, inTrouble := problemKindOf(job)
		return !inTrouble
	}
	troubled := slices.DeleteFunc(slices.Clone(survey.Jobs), isWell)
	return Problems(NewIndex(troubled).Jobs, survey.Nodes)
}
