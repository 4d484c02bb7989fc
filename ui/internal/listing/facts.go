package listing

import (
	"time"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

const factWidth, factNameWidth = 36, 12

// Facts has what a row may leave out of a job's request and times, one line each, in as many columns as fit.
func Facts(th theme.Theme, job *model.Job, width int, now time.Time) []string {
	moment := func(t model.Time) string {
		if !t.Known() {
			return ""
		}
		return model.Moment(t, now)
	}
	each := width / max(1, width/factWidth)
	var lines []string
	for _, field := range []detailField{
		{"Queue", job.Queue},
		{"QOS", job.QOS},
		{"Account", job.Account},
		{"CPUs", job.CPUs.String()},
		{"GPUs", joinKnown(positiveText(job.GPUs), " ", job.GPUType)},
		{"Memory", bytesText(job.Memory)},
		{"Time limit", spanText(job.Limit)},
		{"Submitted", moment(job.Submitted)},
		{"Started", moment(job.Started)},
		{"Ended", moment(job.Ended)},
		{"Directory", job.WorkDir},
	} {
		if field.value != "" {
			line := th.Faint(theme.Pad(field.name, factNameWidth)) + model.Printable(field.value)
			lines = append(lines, theme.Cut(line, each-2))
		}
	}
	return theme.Columns(lines, each, width)
}
