package backend

import (
	"slices"
	"testing"

	"hpcq/parse/model"
	"hpcq/parse/slurm"
)

func TestTheIndexOfPartsFindsWhatASearchDoes(t *testing.T) {
	var jobs []*model.Job
	for _, id := range []string{"3_1", "3_[4-9]", "3_5", "3_1", "4", "4_2", "8+0", "8+1", "9", "3_[2,10-20:2]"} {
		job := &model.Job{}
		slurm.SplitID(id, job)
		jobs = append(jobs, job)
	}
	parts := IndexParts(jobs)
	for _, id := range []string{"3", "3_1", "3_5", "3_11", "3_12", "3_[1-4]", "4_2", "4_3", "8+1", "9", "10"} {
		asked := &model.Job{}
		slurm.SplitID(id, asked)
		if got, want := parts.Overlapping(asked), Overlapping(asked, jobs); !slices.Equal(got, want) {
			t.Errorf("%s: got %d parts, want %d", id, len(got), len(want))
		}
	}
}
