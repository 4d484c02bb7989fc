package detail

import (
	"fmt"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// explainWorkflow describes a fold of like-named jobs.
func explainWorkflow(s part.State, row listing.Row) model.Diagnosis {
	workflow := row.Workflow()
	d := model.Diagnosis{
		Job:     row.Job,
		Summary: fmt.Sprintf("%d jobs with like names: %s.", workflow.Counts.Total(), workflow.Counts.String()),
	}
	if apart := workflow.ApartText(); apart != "" {
		d.Evidence = append(d.Evidence, "Not among them, and listed apart: "+apart+".")
	}
	if job := workflow.Waiting; job != nil {
		d.Evidence = append(d.Evidence, widget.Join(": ", "Job "+job.ID+" is "+job.State.String(), job.Why)+".")
	}
	turn := s.Keys.Phrase("%s to list them", keys.Open)
	if row.Fold.Open {
		turn = s.Keys.Phrase("%s to fold them", keys.Open)
	}
	offers := widget.Join(", or ", turn, s.Keys.Phrase("%s to give every job a row", keys.Workflows))
	if offers != "" {
		d.Next = []string{"Press " + offers + "."}
	}
	return d
}

// withComment adds the job's comment to what is said of it.
func withComment(d model.Diagnosis, job *model.Job) model.Diagnosis {
	const longest = 200 // the rest is in Details
	if job.Comment != "" {
		d.Evidence = append(d.Evidence, fmt.Sprintf("Comment: %.*s", longest, job.Comment))
	}
	return d
}
