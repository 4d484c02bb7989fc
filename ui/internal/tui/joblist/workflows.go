package joblist

import (
	"fmt"
	"slices"

	"hpcq/internal/pick"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

func (l *List) foldsWorkflows(s part.State) bool { return s.FoldWorkflows != l.query.foldingToggled }

func (c controls) toggleWorkflows(s part.State) part.Request {
	c.list.query.foldingToggled = !c.list.query.foldingToggled
	text := pick.If(c.list.foldsWorkflows(s),
		"many jobs with like names share a row",
		"each job has its own row"+s.Keys.Phrase("; %s folds like-named jobs again", keys.Workflows))
	return part.Batch{part.Inform(text), c.list.layOutAgain(s, cursorOnJob)}
}

// takesWorkflow reports whether some of the rows are, or were marked through, a fold of like-named jobs.
func takesWorkflow(rows []listing.Row) bool {
	return slices.ContainsFunc(rows, func(row listing.Row) bool {
		isMember := row.Under != nil && !row.Under.OneJob
		return row.Workflow() != nil || isMember && (!row.Under.Open || len(rows) > 1)
	})
}

// workflowCaveat is empty unless the rows are one fold of like-named jobs.
func workflowCaveat(rows []listing.Row) string {
	if len(rows) != 1 || rows[0].Workflow() == nil {
		return ""
	}
	workflow := rows[0].Workflow()
	text := fmt.Sprintf("The row %s holds %s.", rows[0].Job.Name, workflow.Counts.String())
	if apart := workflow.ApartText(); apart != "" {
		text += " It leaves out the " + apart + "."
	}
	return text
}
