package scheduler

import (
	"context"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// tied is a fake in which 158 is the number of task 5_1, and arrays were submitted with the given ranges.
type tied struct {
	*fake
	ranges map[string]string
}

func (f tied) Aliases(context.Context, []*model.Job, bool) (map[string]*model.Job, error) {
	return map[string]*model.Job{"158": described("5_1 held")[0]}, nil
}

func (f tied) Extents(context.Context, []*model.Job) (map[string]backend.Extent, error) {
	extents := map[string]backend.Extent{}
	for base, text := range f.ranges {
		tasks, _ := model.ParseTasks(text)
		extents[base] = backend.Extent{Tasks: tasks, Sure: true}
	}
	return extents, nil
}

func (tied) Detail(_ context.Context, job *model.Job) (model.Detail, error) {
	return model.Detail{Job: job}, nil
}

func (tied) Queues(context.Context) ([]model.Queue, error) { return nil, nil }

func dependentIDs(t *testing.T, cancelled, queue string, ranges map[string]string) string {
	t.Helper()
	ending := depending(cancelled)
	listing := append(depending(queue), ending...)
	ties, err := backend.ReadTies(t.Context(), tied{&fake{}, ranges}, listing)
	if err != nil {
		t.Fatal(err)
	}
	var ids []string
	for _, d := range findDependents(ending, listing, ties) {
		ids = append(ids, d.job.ID)
	}
	return strings.Join(ids, " ")
}

func TestTasksCorrespondByTheStepsOfTheirArrays(t *testing.T) {
	for _, c := range []struct{ cancelled, leader, follower, want string }{
		{"5_2", "1-4", "1-4", "6_2"},
		{"5_2", "1-4", "1-4:2", "6_1"},
		{"5_3", "1-4:2", "1-4", "6_[3-4]"},
		{"5_3", "1-6:2", "1-6:3", "6_[1-6:3]"},
		{"5_5", "1-6:2", "1-6:3", "6_4"},
		{"5_4", "1-4", "1-4:4", "6_[1-4:4]"},
		{"5_[1-9:4]", "1-10", "1-10:2", "6_[1,5,9]"},
		{"5_[11-14]", "11-20", "11-20:5", "6_11"},
	} {
		ranges := map[string]string{"5": c.leader, "6": c.follower}
		got := dependentIDs(t, c.cancelled+" held", "6_["+c.follower+"] held <afteranycorr:5", ranges)
		same(t, c.cancelled+" of "+c.leader+" before "+c.follower, got, c.want)
	}
}

func TestEveryDependencyOfAJobCounts(t *testing.T) {
	for _, c := range []struct{ cancelled, queue, want string }{
		{"5_2 held; 4_3 held", "6_[1-4] held <afteranycorr:4:5", "6_2 6_3"},
		{"5_2 held", "6_[1-4] held <aftercorr:5_*,afterok:5_2", "6_2 6_[1,3-4]"},
		{"5_2 held", "6_[1-4] held <afteranycorr:5; 7_[1-4] held <afteranycorr:6", "6_2 7_2"},
		{"5_1 held", "7 pending <afterok:158", "7"},
		{"5_2 held", "5_1 held; 7 pending <afterok:158", ""},
		{"5_1 held whole", "7 pending <afterok:158; 8 pending <afterok:7", "7 8"},
	} {
		same(t, c.cancelled+" before "+c.queue, dependentIDs(t, c.cancelled, c.queue, nil), c.want)
	}
}

func TestNothingIsReadForPlainDependencies(t *testing.T) {
	listing := depending("5_[1-4] held; 6 pending <afterok:5_1; 7_[1-4] pending <aftercorr:5_*,afterany:6")
	ties, _ := backend.ReadTies(t.Context(), tied{&fake{}, map[string]string{"5": "1-4"}}, listing)
	same(t, "what was read", len(ties.Aliases)+len(ties.Extents), 0)
}

func TestATaskBlocksOnlyWhatWaitsForIt(t *testing.T) {
	related := depending("6 pending <afterok:5_1; 7 pending <afterany:5_*; 8_[1-10] pending <aftercorr:5_*")
	for job, want := range map[string]string{
		"5_10 held":      "It blocks 2 jobs: 7, 8_10.",
		"5_1 held":       "It blocks 3 jobs: 6, 7, 8_1.",
		"5_2 failed":     "It blocks 1 job: 8_2.",
		"5_1 held whole": "It blocks 3 jobs: 6, 7, 8_[1-10].",
	} {
		evidence := Preview(depending(job)[0], nil, related, time.Now()).Evidence
		same(t, job, evidence[len(evidence)-1], want)
	}
}

func TestWhyFollowsADependencyToTheTaskThatItNames(t *testing.T) {
	for _, id := range []string{"158", "5_1"} {
		f := &fake{queue: depending("5_[1-2] pending; 5_3 held; 7 pending <afterok:" + id)}
		f.queue[2].Cause = model.WaitsForJob
		cluster := fleetOf(policy{}, f).Cluster("c1")
		cluster.backend = tied{fake: f}
		diagnosis, _, err := cluster.Explain(t.Context(), f.queue[2])
		if err != nil {
			t.Fatal(err)
		}
		same(t, id, diagnosis.Evidence[0], "It waits for 5_1, which is pending")
	}
}
