package listing

import (
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

const (
	ownNameWidth    = 13 // of the names of hpcq's fields
	maxRawNameWidth = 26 // of the names of the scheduler's
	maxHostsShown   = 1500
)

// Details lays out all that is known of a job: hpcq's own fields, and then the scheduler's.
func Details(th theme.Theme, detail model.Detail, width int, now time.Time) []string {
	var lines []string
	for _, field := range ownFields(detail, now.Location()) {
		lines = append(lines, field.lines(th, ownNameWidth, width)...)
	}
	if len(detail.Fields) > 0 {
		lines = append(lines, "", th.Bold("As "+detail.Job.Scheduler.Title()+" has it"))
	}
	for _, raw := range detail.Fields {
		field := detailField{raw.Name, raw.Value}
		lines = append(lines, field.lines(th, min(maxRawNameWidth, width/3), width)...)
	}
	return lines
}

type detailField struct{ name, value string }

// lines wraps the value beside the name. A field without a value has none.
func (f detailField) lines(th theme.Theme, nameWidth, width int) []string {
	if f.value == "" {
		return nil
	}
	name := model.Printable(f.name)
	padding := strings.Repeat(" ", max(1, nameWidth-len(name)))
	lines := theme.Wrap(model.Printable(f.value), width-len(name)-len(padding), "")
	for i, line := range lines {
		if i == 0 {
			lines[i] = th.Faint(name) + padding + line
		} else {
			lines[i] = strings.Repeat(" ", nameWidth) + line
		}
	}
	return lines
}

func ownFields(detail model.Detail, zone *time.Location) []detailField {
	job := detail.Job
	state := job.State.String()
	if job.RawState != "" {
		state += " (" + job.RawState + ")"
	}
	tasks := ""
	if job.Shape != model.Single {
		tasks = job.Tasks.String()
	}
	limit := spanText(job.Limit)
	if job.Unlimited {
		limit = "none"
	}
	return []detailField{
		{"ID", job.ID},
		{"Name", job.Name},
		{"Comment", job.Comment},
		{"State", state},
		{pick.If(job.ReasonIsPast, "Waited for", "Reason"), job.Reason},
		{"Cluster", job.Cluster + " (" + job.Scheduler.Title() + ")"},
		{"User", job.User},
		{"Account", job.Account},
		{"Queue", job.Queue},
		{"QOS", job.QOS},
		{"Tasks", tasks},
		{"CPUs", job.CPUs.String()},
		{"GPUs", joinKnown(positiveText(job.GPUs), " ", job.GPUType)},
		{"Memory", bytesText(job.Memory)},
		{"Nodes", job.Nodes.String()},
		{"Hosts", model.Abridge(job.Hosts.Names(), maxHostsShown)},
		{"Vnodes", model.Abridge(job.Vnodes.Names(), maxHostsShown)},
		{"Submitted", dateText(job.Submitted, zone)},
		{"Estimated", dateText(job.Estimated, zone)},
		{"Started", dateText(job.Started, zone)},
		{"Ended", dateText(job.Ended, zone)},
		{"Time used", spanText(job.Elapsed)},
		{"Time limit", limit},
		{"CPU time", spanText(job.CPUTime)},
		{"Peak memory", bytesText(job.PeakMemory)},
		{"Exit code", joinKnown(job.ExitCode.String(), " or ", job.OtherExitCode().String())},
		{"Signal", job.Signal.String()},
		{"Depends on", string(job.Depends)},
		{"Directory", job.WorkDir},
		{"Stdout", detail.Stdout},
		{"Stderr", detail.Stderr},
		{"Paths from", detail.OutputOrigin},
	}
}

func dateText(t model.Time, zone *time.Location) string {
	if !t.Known() {
		return ""
	}
	return t.In(zone).Format("Mon 2 Jan 2006 15:04:05 MST")
}
