package scheduler

import (
	"strings"
	"testing"
	"testing/synctest"

	"hpcq/parse/model"
)

func TestWaitMatching(t *testing.T) {
	for name, c := range map[string]waitCase{
		"one has failed": {
			moments: timeline{0: "3 failed; 4 running", 20: "4 completed"}, want: "3 failed, 4 completed",
		},
		"all have completed": {moments: timeline{0: "3 completed; 4 failed bobs"}, want: "3 completed"},
		"nothing matches":    {moments: timeline{0: "4 running bobs | 3 failed bobs young"}, want: ""},
		"all have left":      {moments: timeline{0: "| 3 failed young"}, want: "3 failed"},
		"a later job is not meant": {
			moments: timeline{0: "3 running", 20: "3 completed; 4 running"}, want: "3 completed",
		},
		"one failed and left while the other waited": {
			moments: timeline{0: "4 running", 20: "| 3 failed; 4 completed"}, want: "3 failed, 4 completed",
		},
		"one failed long before": {
			moments: timeline{0: "4 running", 20: "| 3 failed earlier; 4 completed"}, want: "4 completed",
		},
		"one has left and is recorded late": {
			late: true, moments: timeline{0: "4 completed", 14: "| 3 failed"}, want: "3 failed, 4 completed",
		},
		"an array is taken whole": {
			extent: "1-3", moments: timeline{0: twoRunning, 20: twoCompleted}, want: bothComplete + ", 3_3 unknown",
		},
		"a state takes only its tasks": {
			ids: "running", extent: "1-3", moments: timeline{0: twoRunning, 20: twoCompleted + "| 3_3 failed"},
			want: bothComplete,
		},
		"no accounting": {noHistory: true, moments: timeline{0: "3 running", 20: "3 completed"}, want: "3 completed"},
		"accounting comes back": {
			moments: timeline{0: "4 completed | down", 600: "| 3 failed"}, want: "3 failed, 4 completed",
		},
		"accounting stays down": {
			moments: timeline{0: "4 completed | down"},
			want:    "4 completed: cannot tell if a matching job had already failed: c1: down",
		},
		"until running": {
			until: UntilRunning, moments: timeline{0: "3 running; 4 pending", 20: "3 running; 4 running | down"},
			want: "3 running, 4 running",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, w := c.start(t)
				fleet := w.fleet()
				queue, _, _ := fleet.Cluster("c1").Jobs(ctx, Scope{All: true})
				// The filter is alice's jobs, in a state that starts with the case's ids.
				matches := func(j *model.Job) bool {
					return j.User == "alice" && strings.HasPrefix(j.State.String(), c.ids)
				}
				pick := func(jobs []*model.Job) []*model.Job { return only(jobs, matches) }
				matching := Matching{Queue: queue, Scope: Scope{All: true}, Pick: pick}
				parts, err := fleet.WaitMatching(ctx, matching, c.until, 0, func(Progress) {})
				c.check(t, parts, err)
			})
		})
	}
}

func TestWaitMatchingCountsTheForgottenTasksOfAListedArray(t *testing.T) {
	for name, c := range map[string]waitCase{
		"one had failed": {
			moments: timeline{0: "3_2 running | 3_1 failed", 20: "3_2 completed | 3_1 failed"},
			want:    "3_1 failed, 3_2 completed",
		},
		"each counts once": {
			moments: timeline{0: "3_2 completed; 3_3 running | 3_1 completed; 3_2 completed"}, want: bothComplete,
		},
		"none is listed": {moments: timeline{0: "3_3 running | 3_1 failed young"}, want: "3_1 failed"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, w := c.start(t)
				fleet := w.fleet()
				queue, _, _ := fleet.Cluster("c1").Jobs(ctx, Scope{})
				isNamed := func(j *model.Job) bool { return j.Task == "1" || j.Task == "2" }
				pick := func(jobs []*model.Job) []*model.Job { return only(jobs, isNamed) }
				matching := Matching{Queue: queue, Pick: pick}
				parts, err := fleet.WaitMatching(ctx, matching, UntilEnded, 0, func(Progress) {})
				c.check(t, parts, err)
			})
		})
	}
}
