package acting

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/part"
)

func (r *rerunning) isOfOneJob() bool { return len(r.jobs)+len(r.excluded) == 1 }

func (r *rerunning) title() string {
	if r.isOfOneJob() {
		return "Run again: " + listing.Title(r.jobs[0].Job)
	}
	return fmt.Sprintf("Run again: %d of %d jobs", len(r.ready()), len(r.jobs)+len(r.excluded))
}

// rows has all that a yes agrees to, with each command in full.
func (r *rerunning) rows(s part.State) []dialog.Row {
	var rows []dialog.Row
	if r.selection.Caveat != "" {
		rows = append(rows, dialog.Row{Text: r.selection.Caveat, Tone: new(model.Pending)})
	}
	if r.notEnded > 0 {
		jobs := model.Plural(r.notEnded, "job")
		rows = append(rows, dialog.Row{Text: "Left alone, as still in the queue: " + jobs + "."})
	}
	for _, exclusion := range r.excluded {
		rows = append(rows, refusalRow(exclusion))
	}
	for _, job := range r.jobs {
		if !r.isOfOneJob() {
			rows = append(rows, dialog.Row{Label: "job", Text: listing.Title(job.Job), Tone: new(model.Pending)})
		}
		rows = append(rows, job.rows(s)...)
	}
	return rows
}

func refusalRow(exclusion scheduler.Exclusion) dialog.Row {
	return dialog.Row{Text: refusalWords(exclusion), Tone: new(model.Errored)}
}

func (j *rerunJob) rows(s part.State) []dialog.Row {
	p := j.proposal
	var rows []dialog.Row
	if p.Again != nil && p.Again.InArray() {
		rows = append(rows, tasksRow(p.Again.TaskSet(), j.cause))
	}
	if len(p.Commands) > 0 {
		rows = append(rows, wayRow(p), requestRow(p))
	}
	if j.err != nil {
		rows = append(rows, refusalRow(scheduler.Exclusion{Job: j.Job, Err: j.err}))
		if namesFlag := strings.Contains(j.err.Error(), " --"); namesFlag {
			command := s.Fleet.Cluster(j.Job.Cluster).Suggest("rerun", j.Job.ID)
			rows = append(rows, dialog.Row{Text: "Flags are for " + command})
		}
		return rows
	}
	rows = append(rows, outlookRow(p.Outlook))
	for _, note := range p.Notes {
		rows = append(rows, dialog.Row{Text: note})
	}
	for _, command := range p.Commands {
		rows = append(rows, dialog.Row{Text: "$ " + command})
	}
	return rows
}

// tasksRow may cut a long list short, since the command has all of it.
func tasksRow(tasks model.TaskSet, cause string) dialog.Row {
	const widest = 100
	text := theme.Cut(tasks.String(), widest)
	if tasks.Count() > 1 {
		text += fmt.Sprintf(" (%d in all)", tasks.Count())
	}
	if cause != "" {
		text += ": " + cause
	}
	return dialog.Row{Label: "tasks", Text: text}
}

func wayRow(p scheduler.RerunProposal) dialog.Row {
	text := "new job: today's " + path.Base(p.Script) + " and environment"
	switch {
	case p.Way == scheduler.ByRequeue:
		text = "requeue: same id, old script and environment"
	case p.Script == "":
		text = "new job: its command, with today's environment"
	}
	return dialog.Row{Label: "way", Text: text}
}

// requestRow in brief has only what changes.
func requestRow(p scheduler.RerunProposal) dialog.Row {
	text := cmp.Or(p.Request(), "unknown")
	differs := func(aspect model.Aspect) bool { return p.From.Text(aspect) != p.To.Text(aspect) }
	isUnchanged := !p.To.IsZero() && p.To.Only(differs).IsZero()
	if isUnchanged {
		return dialog.Row{Label: "request", Text: text, Brief: "as before"}
	}
	p.To = p.To.Only(differs)
	return dialog.Row{Label: "request", Text: text, Brief: p.Request()}
}

// outlookRow keeps its reason in any window, unless the job will start.
func outlookRow(outlook scheduler.Prospect) dialog.Row {
	remark := prospectRemark("outlook", outlook)
	row := dialog.Row{Label: remark.Label, Text: remark.Text, Tone: new(remark.Tone)}
	if outlook.Outlook == model.Starts {
		row.Brief, _, _ = strings.Cut(remark.Text, ":")
	}
	return row
}
