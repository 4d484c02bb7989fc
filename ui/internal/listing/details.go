package listing

import (
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// Details lays out all that is known of a job: hpcq's own fields, and then the scheduler's.
func Details(th theme.Theme, detail model.Detail, width int, now time.Time) []string {
	job := detail.Job
	at := func(t model.Time) string {
		if !t.Known() {
			return ""
		}
		return t.In(now.Location()).Format("Mon 2 Jan 2006 15:04:05 MST")
	}
	limit := spanText(job.Limit)
	if job.Unlimited {
		limit = "none"
	}
	var lines []string
	add := func(nameWidth int, name, value string) {
		if value == "" {
			return
		}
		name = model.Printable(name)
		indent := strings.Repeat(" ", nameWidth)
		for i, line := range theme.Wrap(model.Printable(value), width-max(nameWidth, len(name)+1), "") {
			if i == 0 {
				lines = append(lines, th.Faint(name)+indent[min(len(name), nameWidth-1):]+line)
			} else {
				lines = append(lines, indent+line)
			}
		}
	}
	for _, field := range [][2]string{
		{"ID", job.ID}, {"Name", job.Name}, {"State", strings.TrimSuffix(job.State.String()+" ("+job.RawState+")", " ()")}, {"Reason", job.Reason},
		{"Cluster", job.Cluster + " (" + job.Scheduler.Title() + ")"}, {"User", job.User}, {"Account", job.Account}, {"Queue", job.Queue}, {"QOS", job.QOS},
		{"Tasks", pick.If(job.Shape != model.Single, job.Tasks.String(), "")},
		{"CPUs", job.CPUs.String()}, {"GPUs", strings.TrimSpace(positive(job.GPUs) + " " + job.GPUType)}, {"Memory", bytesText(job.Memory)},
		{"Nodes", job.Nodes.String()}, {"Hosts", model.Abridge(job.Hosts.Names(), 1500)},
		{"Submitted", at(job.Submitted)}, {"Estimated", at(job.Estimated)}, {"Started", at(job.Started)}, {"Ended", at(job.Ended)},
		{"Time used", spanText(job.Elapsed)}, {"Time limit", limit}, {"CPU time", spanText(job.CPUTime)}, {"Peak memory", bytesText(job.PeakMemory)},
		{"Exit code", job.ExitCode.String()}, {"Signal", job.Signal.String()}, {"Depends on", string(job.Depends)},
		{"Directory", job.WorkDir}, {"Stdout", detail.Stdout}, {"Stderr", detail.Stderr},
	} {
		add(13, field[0], field[1])
	}
	if len(detail.Fields) > 0 {
		lines = append(lines, "", th.Bold("As "+job.Scheduler.Title()+" has it"))
	}
	for _, field := range detail.Fields {
		add(min(26, width/3), field.Name, field.Value)
	}
	return lines
}
