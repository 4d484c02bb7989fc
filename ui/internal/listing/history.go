package listing

import (
	"fmt"
	"strings"

	"hpcq/parse/model"
)

// HistoryColumns are the columns of ended jobs: what each used, against what it asked for.
func (tc TableContext) HistoryColumns() []Column[Row] {
	return append(tc.IdentityColumns(), []Column[Row]{
		{Title: "ENDED", Drop: 2, Text: tc.endedText, Brief: tc.briefEndedText},
		{Title: "WAITED", Drop: 7, Right: true, Text: unlessFolded(waitedText)},
		{Title: "TIME", Drop: 3, Text: unlessFolded(timeUseText)},
		{Title: "CPU USE", Drop: 6, Right: true, Text: unlessFolded(cpuUseText)},
		{Title: "MEM USE", Drop: 5, Text: unlessFolded(memoryUseText)},
		{Title: "HOSTS", Drop: 8, Min: 10, Text: unlessFolded(hostsText)},
		{Title: "OUTCOME", Min: 18, Text: outcomeText},
	}...)
}

// unlessFolded is for what each part of a fold has its own of.
func unlessFolded(text func(*model.Job) string) func(Row) string {
	return func(row Row) string {
		if row.Fold != nil {
			return ""
		}
		return text(row.Job)
	}
}

func (tc TableContext) endedText(row Row) string {
	if !row.Job.Ended.Known() {
		return ""
	}
	return model.Moment(row.Job.Ended, tc.Now)
}

// briefEndedText is the time for today, and the date for any other day.
func (tc TableContext) briefEndedText(row Row) string {
	text := tc.endedText(row)
	if beforeTime := strings.LastIndex(text, " "); beforeTime >= 0 {
		return text[:beforeTime]
	}
	return text
}

func waitedText(job *model.Job) string { return spanText(job.Started.Since(job.Submitted)) }

func hostsText(job *model.Job) string { return string(job.Hosts) }

func timeUseText(job *model.Job) string {
	return usedOfAsked(spanText(job.Elapsed), spanText(job.Limit))
}

func memoryUseText(job *model.Job) string {
	if job.PeakMemory.Or(0) == 0 {
		return "" // it ended before the node had measured it
	}
	return usedOfAsked(bytesText(job.PeakMemory), bytesText(job.Memory))
}

func usedOfAsked(used, asked string) string {
	if used == "" {
		return ""
	}
	return joinKnown(used, "/", asked)
}

func cpuUseText(job *model.Job) string {
	share, known := job.CPUShare()
	if !known {
		return ""
	}
	return fmt.Sprintf("%.0f%% of %d", 100*share, job.CPUs.Or(0))
}

// outcomeText is why the job ended, or else the smaller request that would have done.
func outcomeText(row Row) string {
	if row.Job.Why != "" {
		return row.Job.Why
	}
	enough := row.Job.Enough()
	var amounts []string
	if enough.CPUs > 0 {
		amounts = append(amounts, model.Plural(enough.CPUs, "CPU"))
	}
	if enough.Memory > 0 {
		amounts = append(amounts, enough.Memory.String())
	}
	if enough.Time > 0 {
		amounts = append(amounts, model.Span(enough.Time))
	}
	if len(amounts) == 0 {
		return ""
	}
	return strings.Join(amounts, ", ") + " would do"
}
