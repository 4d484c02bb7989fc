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
	for _, id := range []string{
		"3", "3_1", "3_5", "3_11", "3_12", "3_[1-4]", "3_[1-7:3]", "3_[5,11]", "3_[3,13]", "4_2", "4_3", "4_[1-3]",
		"8+1", "9", "10",
	} {
		asked := &model.Job{}
		slurm.SplitID(id, asked)
		if got, want := parts.Overlapping(asked), Overlapping(asked, jobs); !slices.Equal(got, want) {
			t.Errorf("%s: got %d parts, want %d", id, len(got), len(want))
		}
	}
}

func TestUncoveredIsWhatNoPartHas(t *testing.T) {
	named := func(id string) *model.Job {
		job := &model.Job{Scheduler: model.Slurm}
		slurm.SplitID(id, job)
		return job
	}
	parts := IndexParts([]*model.Job{named("3_1"), named("3_[4-9]"), named("4"), named("8+0")})
	for id, want := range map[string]string{
		"3": "", "3_1": "", "3_5": "", "3_[4-6]": "", "4_[1-2]": "", "8+0": "",
		"3_2": "3_2", "3_[1-10]": "3_[2-3,10]", "3_[1-2]": "3_2", "8+1": "8+1", "9": "9",
	} {
		var got string
		if rest := parts.Uncovered(named(id)); rest != nil {
			got = rest.ID
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
}
