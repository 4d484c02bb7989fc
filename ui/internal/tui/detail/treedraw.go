package detail

import (
	"fmt"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// Draw implements part.Part.
func (t *Tree) Draw(f part.Frame) []string {
	pane := widget.Pane{Box: widget.Whole(f), Title: f.Theme.Title(listing.Title(t.job)), Flush: true}
	pane.Note = f.Theme.Faint("dependencies")
	if !t.isLaidOut {
		pane.Body = []string{"", indent + f.Theme.Faint(asking)}
		return pane.Draw(f.Theme)
	}
	pane.Body = []string{"  " + f.Tables.TreeHeadline(f.Theme, t.job)}
	var remarks []string
	for _, line := range paragraph(widget.Join(" ", t.remarks(f.State)...), pane.TextWidth()) {
		remarks = append(remarks, "  "+f.Theme.Faint(line))
	}
	remarks = remarks[:min(len(remarks), pane.Lines()/2)]
	if len(t.rows) > 0 {
		pane.Body = append(pane.Body, t.tableLines(f, pane.Span(), pane.Lines()-len(remarks)-3)...)
		t.cursor.Place(f, pane.Box, 2)
	}
	if len(t.rows) > t.cursor.Height {
		pane.Note = f.Theme.Faint(fmt.Sprintf("dependencies · line %d of %d", t.cursor.At+1, len(t.rows)))
	}
	pane.Body = slices.Concat(pane.Body, []string{""}, remarks)
	return pane.Draw(f.Theme)
}

// tableLines is the header, and up to a number of rows.
func (t *Tree) tableLines(f part.Frame, width, height int) []string {
	if t.cursor.At <= 1 {
		t.cursor.Top = 0 // the cursor cannot go to the heading
	}
	from, to := t.cursor.Window(len(t.rows), height)
	isJob := func(row listing.TreeRow) bool { return row.Link.Job != nil }
	if isOnLastJob := !slices.ContainsFunc(t.rows[t.cursor.At+1:], isJob); isOnLastJob {
		from = min(t.cursor.At, max(0, len(t.rows)-t.cursor.Height)) // nor to the counts after it
		to = min(len(t.rows), from+t.cursor.Height)
		t.cursor.Top = from
	}
	t.table.Columns = f.Tables.TreeColumns(t.job.User)
	table := t.table.Lines(t.rows[from:to], width-3, f.Theme)
	lines := []string{"  " + table[0]}
	for i, row := range t.rows[from:to] {
		switch {
		case row.Link.Job == nil:
			lines = append(lines, "  "+row.Text)
		case from+i == t.cursor.At:
			lines = append(lines, f.Theme.Current(f.Theme.Accent("▌ ")+table[i+1], width))
		default:
			lines = append(lines, "  "+table[i+1])
		}
	}
	return lines
}

// remarks says what the tree lacks, or may lack.
func (t *Tree) remarks(s part.State) []string {
	var remarks []string
	hasSide := func(heading string) bool {
		return slices.ContainsFunc(t.rows, func(row listing.TreeRow) bool { return row.Text == heading })
	}
	if t.relatives.Err != nil {
		remarks = append(remarks, "Some jobs could not be looked up: "+t.relatives.Err.Error()+".")
	}
	switch {
	case hasSide(listing.AwaitedHeading):
	case t.job.Cause == model.WaitsForJob || t.job.Cause == model.DeadDependency:
		remarks = append(remarks, "The listing does not show which job it waits for.")
	case t.job.State.Waiting():
		remarks = append(remarks, "It waits for no other job now.")
	}
	scope := t.poll(s).Scope
	seesEveryone := s.Saved || scope.All && scope.User == "" && scope.Queue == "" && !t.poll(s).Hidden.Any()
	switch {
	case hasSide(listing.WaitingHeading) && seesEveryone:
	case hasSide(listing.WaitingHeading):
		remarks = append(remarks, "Other users' jobs may wait for it too.")
	case s.Saved:
		remarks = append(remarks, "The saved output shows no job that waits for it.")
	case seesEveryone:
		remarks = append(remarks, "No job waits for it.")
	case t.relatives.Err == nil:
		remarks = append(remarks, "No job of "+t.job.User+"'s waits for it.")
	}
	if t.outdates {
		remarks = append(remarks, "Jobs that the list lacks are as of "+t.asked.Format(time.TimeOnly)+
			s.Keys.Phrase("; %s asks again", keys.Refresh)+".")
	}
	return remarks
}
