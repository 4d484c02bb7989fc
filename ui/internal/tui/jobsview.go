package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
)

// The cursor, the mark and the fold each have a cell before the id.
const gutter = 3

func (a *app) jobsView(height int) []string {
	l, setting := a.list(), a.setting
	setting.Now = a.now()
	usual, lines := listing.ByState, a.problemLines(height)
	if l.table.Columns = setting.JobColumns(); a.view == inHistory {
		setting.ShowUsers = a.Scope.All || a.Saved
		usual, lines, l.table.Columns = listing.ByEnd, nil, setting.HistoryColumns()
	}
	summary := " " + a.Theme.Faint(l.summary(usual))
	if _, shown := a.withGauges(a.counts()); !shown {
		summary, _ = a.withGauges(summary)
	}
	lines = append(lines, summary)
	if len(l.rows) == 0 {
		return append(lines, "", "   "+a.emptyText(l))
	}
	// The preview gives way to a question, and takes the room that a short list leaves.
	room := height - len(lines) - 1
	previewHeight := 0
	if room >= 8 && len(a.dialogs) == 0 {
		previewHeight = min(max(room/3, room-len(l.rows)-1, 3), 9)
	}
	from, to := l.window(len(l.rows), room-previewHeight)
	table := l.table.Lines(l.rows[from:to], a.width-gutter, a.Theme)
	lines = append(lines, strings.Repeat(" ", gutter)+table[0])
	for i, row := range l.rows[from:to] {
		lines = append(lines, a.jobLine(l, row, table[i+1], from+i == l.at))
	}
	if previewHeight == 0 {
		return lines
	}
	return append(fill(lines, height-previewHeight), a.preview(l, previewHeight)...)
}

func (a *app) jobLine(l *jobList, row listing.Row, text string, current bool) string {
	signs := []string{" ", " ", " "}
	if current {
		signs[0] = "▌"
	}
	if l.marks[row.Key()] {
		signs[1] = "■"
	}
	if row.Fold != nil {
		signs[2] = pick.If(row.Fold.Open, "▾", "▸")
	}
	line := strings.Join(signs, "") + text
	if left := a.countdownFor(row.Job); left > 0 {
		tail := fmt.Sprintf("  cancelling in %ds, %s to undo", left, a.keyFor("undo"))
		line = pad(line, min(ansi.StringWidth(line), a.width-len(tail)-1)) + a.Theme.Paint(model.Errored, tail)
	}
	switch stale := slices.ContainsFunc(a.snapshots, func(s scheduler.Snapshot) bool { return s.Name == row.Job.Cluster && s.Err != nil }); {
	case stale && a.view == inJobs:
		return a.Theme.Faint(ansi.Strip(line))
	case current:
		return a.Theme.Bold(line)
	}
	return line
}

// emptyText tells apart no jobs, no answer yet and a failure.
func (a *app) emptyText(l *jobList) string {
	polled, failed := !a.awaitingScope(), slices.ContainsFunc(a.snapshots, func(s scheduler.Snapshot) bool { return s.Err != nil })
	if a.view == inHistory {
		polled, failed = !a.past.loading && l.index != nil, len(a.past.failures) > 0
	}
	switch {
	case l.index != nil && len(l.index.Jobs) > 0:
		return "No job matches. Press " + a.keyFor("back") + " to see them all."
	case failed:
		return "There is nothing to show until the scheduler answers."
	case !polled:
		return "Asking the scheduler…"
	case a.view == inHistory:
		return "No job has ended in the last 24 hours."
	case a.Scope.All || a.Saved:
		return "The queue is empty."
	case a.Scope.User != "":
		return model.Printable(a.Scope.User) + " has no jobs in the queue."
	}
	return fmt.Sprintf("You have no jobs in the queue. Press %s for everyone's, or %s for those that ended.", a.keyFor("all_users"), a.keyFor("history"))
}

func (a *app) problemLines(height int) []string {
	if !a.Scope.All || a.jobs.filter != "" || a.jobs.state != nil {
		return nil
	}
	problems := a.cluster.problems
	var lines []string
	for i, p := range problems[:min(len(problems), height/8)] {
		line := " " + a.Theme.Paint(p.Tone(), theme.Glyph(p.Tone())) + " " + model.Printable(p.String())
		if more := len(problems) - height/8; i == height/8-1 && more > 0 {
			line = spread(line, a.Theme.Faint(fmt.Sprintf("%d more: hpcq problems ", more)), a.width)
		}
		lines = append(lines, line)
	}
	return lines
}

// An array with more parts than this is previewed by its counts alone.
const maxPreviewedParts = 1000

func (a *app) previewOf(row listing.Row) model.Diagnosis {
	var parts, related []*model.Job
	if row.Fold != nil && len(row.Fold.Parts) <= maxPreviewedParts {
		parts = row.Fold.Parts
	}
	if a.jobs.index != nil {
		related = a.jobs.index.Related(row.Job)
	}
	return scheduler.Preview(row.Job, parts, related, a.now())
}

func (a *app) preview(l *jobList, height int) []string {
	row, _ := l.current()
	position := a.keyFor("open") + " for more"
	if len(l.rows) > l.height {
		position += fmt.Sprintf(" · %d of %d", l.at+1, len(l.rows))
	}
	lines := []string{a.rule(listing.Title(row.Job), a.Theme.Faint(position))}
	for _, line := range listing.Why(a.Theme, a.previewOf(row), a.width-gutter-1, a.howToFix(row.Job), false) {
		lines = append(lines, strings.Repeat(" ", gutter)+line)
	}
	return fill(lines, height)
}

func (a *app) howToFix(job *model.Job) string {
	if c := a.fleet.Cluster(job.Cluster); c == nil || c.ReadOnly != nil {
		return ""
	}
	return "Press " + a.keyFor("fix")
}
