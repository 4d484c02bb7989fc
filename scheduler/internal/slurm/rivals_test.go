package slurm_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// waiter is a job that Slurm has weighed.
type waiter struct {
	id, request string
	cause       model.Cause
	plannedIn   time.Duration // zero if backfill has no plan for it
}

// withOnly is the recording with these as its waiting jobs. Each is named by its id.
func (r recording) withOnly(waiters ...waiter) recording {
	var entries []rules.Entry
	for _, entry := range r.entries {
		if entry.Job.State.Active() {
			entries = append(entries, entry)
		}
	}
	for _, w := range waiters {
		ask := r.ask(w.request)
		job := &model.Job{
			ID: w.id, Base: w.id, Name: w.id, User: ask.User, Queue: strings.Join(ask.Queues, ","),
			State: model.Pending, Cause: w.cause,
		}
		if w.plannedIn > 0 {
			job.Estimated = model.TimeOf(r.now.Add(w.plannedIn))
		}
		entries = append(entries, rules.Entry{Job: job, Ask: &ask})
	}
	r.entries = entries
	return r
}

func TestNodesThatAreUpAreNotCalledDown(t *testing.T) {
	head := waiter{"1", "alice -p narrow -n 24", model.NoRoom, time.Hour}
	elsewhere := waiter{"2", "bob -p gpu --gres=gpu:a100:2", model.NoRoom, time.Hour}
	const kept = "Waiting: there is room for it on nodes that are up, but job 1 (alice, in narrow) waits for the same"
	for request, want := range map[string]string{
		"alice -q long -t 10-0":         kept,
		"alice -p scavenge --exclusive": kept,
		"alice -p bigmem":               "Waiting: there is room for it on nodes that are up, which the scheduler may",
		"alice -N 2 --exclusive":        "Waiting: it needs whole nodes to itself, and too few in queue batch are idle",
		"alice -w c04":                  "Waiting: reservation course (for carol) has c04 until",
		"alice -w c01 -c 7":             "Waiting: it needs 7 CPUs on node c01, which has 6 free",
	} {
		got := theSite(t).withOnly(head, elsewhere, waiter{"3", request, model.NodesDown, 0}).adviceOn("3")
		if !strings.HasPrefix(got.Summary, want) || got.Outlook != model.Starts || len(got.Obstacles) == 0 {
			t.Errorf("%s: %s, %q, for %q; want %q", request, got.Outlook, got.Summary, got.Obstacles, want)
		}
	}
}

func TestBackfillKeepsNodesForAJobThatItsPartitionBars(t *testing.T) {
	const starved = "unknown: there is room for it, but the scheduler keeps nodes for job 1 (…), " +
		"which is barred from its queue and stuck"
	behind := waiter{"2", "bob -p batch", model.OthersAhead, time.Hour}
	for ahead, want := range map[waiter]string{
		{"1", "alice -p wide", model.NoCause, time.Second}:       starved,
		{"1", "alice -p club", model.NotAllowed, time.Second}:    starved,
		{"1", "alice -p wide", model.NoCause, 2 * time.Hour}:     "starts",
		{"1", "alice -p wide", model.NoCause, 0}:                 "starts",
		{"1", "bob -p wide", model.NoCause, time.Second}:         "starts",
		{"1", "bob -p bigmem", model.NeverFits, time.Second}:     "starts",
		{"1", "alice -q small -c 8", model.NoCause, time.Second}: "starts",
	} {
		t.Run(fmt.Sprint(ahead), func(t *testing.T) {
			site := theSite(t).withOnly(ahead, behind)
			site.wantOfJobs(rulings{"2": want})
			if got := site.adviceOn("2"); strings.Contains(got.Next[0], "mended or cancelled") != (want == starved) {
				t.Errorf("advice %q", got.Next)
			}
		})
	}
}
