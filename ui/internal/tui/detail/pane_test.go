package detail

import (
	"testing"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/part"
)

func TestAPaneFollowsTheTasksThatAFilterLeftOfAnArray(t *testing.T) {
	tasks := func(state model.State, indexes ...string) []*model.Job {
		var jobs []*model.Job
		for _, index := range indexes {
			jobs = append(jobs, &model.Job{
				Scheduler: model.Slurm, ID: "5_" + index, Base: "5", Task: index, Shape: model.Task, State: state,
			})
		}
		return jobs
	}
	shown := tasks(model.Running, "1", "3")
	whole, _ := model.Summarize(shown)
	p := &Pane{row: listing.Row{Job: whole, Fold: &listing.Fold{Parts: shown, OneJob: true, Partial: true}}}
	p.follow(p.row)

	polled := append(tasks(model.Failed, "1", "3"), tasks(model.Running, "2")...)
	p.Update(part.State{Poll: &part.Poll{Index: listing.NewIndex(polled)}}, part.Polled)
	if row := p.row; row.Job.State != model.Failed || len(row.Fold.Parts) != 2 || !row.Fold.Partial {
		t.Errorf("it shows %d parts as %s", len(row.Fold.Parts), row.Job.State)
	}
}
