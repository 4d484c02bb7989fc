package listing

import (
	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// The headings of a tree's two sides.
const (
	AwaitedHeading = "It waits for"
	WaitingHeading = "Waiting for it"
)

// TreeRow is one line of a tree of dependencies: a job, or else only its text.
type TreeRow struct {
	Link model.Link // its Job is nil for a heading or a count
	Text string     // for a job, the lines that lead to it
}

// TreeRows has what the job waits for, and then what waits for it. A side with nothing has no rows.
func TreeRows(tree model.DependencyTree) []TreeRow {
	var rows []TreeRow
	if len(tree.Awaited.Links) > 0 {
		rows = append(rows, TreeRow{Text: AwaitedHeading})
		rows = appendBranches(rows, tree.Awaited, "")
	}
	if len(tree.Waiting.Links) > 0 {
		if len(rows) > 0 {
			rows = append(rows, TreeRow{})
		}
		rows = append(rows, TreeRow{Text: WaitingHeading})
		rows = appendBranches(rows, tree.Waiting, "")
	}
	return rows
}

func appendBranches(rows []TreeRow, branches model.Branches, trunk string) []TreeRow {
	leftOut := branches.LeftOut.Total()
	for i, link := range branches.Links {
		isLast := i == len(branches.Links)-1 && leftOut == 0
		rows = append(rows, TreeRow{Link: link, Text: trunk + pick.If(isLast, "╰ ", "├ ")})
		rows = appendBranches(rows, link.Branches, trunk+pick.If(isLast, "  ", "│ "))
	}
	if leftOut > 0 {
		count := model.Plural(leftOut, "more job") + ": " + branches.LeftOut.String()
		rows = append(rows, TreeRow{Text: trunk + "╰ " + count})
	}
	return rows
}

// TreeHeadline is the state of the tree's own job, as its row has it.
func (tc TableContext) TreeHeadline(th theme.Theme, job *model.Job) string {
	return joinKnown(th.Paint(toneOf(job), stateText(job)), gap, model.Printable(tc.reason(Row{Job: job})))
}

// TreeColumns are blank for a row that is no job, whose text may be wider than any of them.
func (tc TableContext) TreeColumns(owner string) []Column[TreeRow] {
	ofJob := func(text func(TreeRow) string) func(TreeRow) string {
		return func(row TreeRow) string {
			if row.Link.Job == nil {
				return ""
			}
			return text(row)
		}
	}
	otherUser := func(row TreeRow) string { return pick.If(row.Link.Job.User == owner, "", row.Link.Job.User) }
	return []Column[TreeRow]{
		{Title: "ID", Text: ofJob(func(row TreeRow) string { return row.Text + row.Link.Job.ID })},
		{Title: "STATE", Text: ofJob(func(row TreeRow) string { return stateText(row.Link.Job) }), State: treeTone},
		{Title: "NAME", Min: 12, Text: ofJob(func(row TreeRow) string { return row.Link.Job.Name })},
		{Title: "USER", Min: 8, Drop: 2, Text: ofJob(otherUser)},
		{Title: "WAIT ENDS", Min: 10, Text: ofJob(needsText)},
		{Title: "WHERE / WHY", Min: 16, Drop: 1, Text: ofJob(tc.linkReason)},
	}
}

func treeTone(row TreeRow) model.State {
	if row.Link.Job == nil {
		return model.Unknown
	}
	return toneOf(row.Link.Job)
}

func needsText(row TreeRow) string {
	link := row.Link
	words := link.Needs + pick.If(link.AnyOne, " (any one)", "")
	if link.Dead {
		return "never: " + words
	}
	return words
}

func (tc TableContext) linkReason(row TreeRow) string {
	link := row.Link
	switch {
	case link.Circular:
		return "a circle: it waits for itself"
	case link.Repeated:
		return "also on another branch"
	}
	return tc.reason(Row{Job: link.Job})
}
