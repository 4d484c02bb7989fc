package scheduler

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// depending reads jobs as described does, with "<afterok:1" after each one that waits for another.
func depending(text string) []*model.Job {
	var jobs []*model.Job
	for entry := range strings.SplitSeq(text, ";") {
		description, depends, _ := strings.Cut(entry, "<")
		job := described(description)[0]
		job.Scheduler = model.Slurm
		job.Depends = model.Depends(depends)
		jobs = append(jobs, job)
	}
	return jobs
}

func TestWhatWaitsForAJobThatIsCancelled(t *testing.T) {
	for _, c := range []struct{ cancelled, queue, want string }{
		{"1 running", "2 pending; 3 pending <afterok:9", ""},
		{"1 running", "2 pending <afterok:1(unfulfilled); 3 held <afterany:2; 4 pending <afterok:9,after:3", "2 3 4"},
		{"1 running", "2 running <after:1; 3 pending <singleton; 11 pending <afterok:10", ""},
		{"1 running; 2 pending <afterok:1", "3 pending <afterok:1,afterok:2", "3"},
		{"1 running", "2 pending <afterok:1?afterok:9", ""},
		{"1 running", "2 pending <afterok:1?afterok:9(failed)", "2"},
		{"1 running; 9 running", "2 pending <afterok:1?afterok:9", "2"},
		{"1 pending <afterok:2", "2 pending <afterok:1", "2"},
		{"5_1 running", "6 pending <afterok:5_*; 7 pending <afterok:5_2; 8 pending <afterok:5_1", "6 8"},
		{"5_[3-4] pending", "6_[1-9] pending <aftercorr:5_*; 7_[1-2] pending <aftercorr:5_*", "6_[3-4]"},
		{"5_1 running whole", "6_[1-9] pending <aftercorr:5_*", "6_[1-9]"},
	} {
		cancelled := depending(c.cancelled)
		var got []string
		for _, d := range findDependents(cancelled, append(depending(c.queue), cancelled...), backend.Ties{}) {
			got = append(got, d.job.ID)
		}
		same(t, c.cancelled+" before "+c.queue, strings.Join(got, " "), c.want)
	}
}

const chain = "1 pending; 2 pending <afterok:1; 3 pending <afterany:1; 4 pending <afterany:2"

func TestDependentsAreToldOfAndGoFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{queue: depending(chain)}
		proposal, _ := fleetOf(policy{}, f).Propose(cancelIt, rowOf("1 pending", nil))
		found := proposal.Plan.Consequences(t.Context())
		same(t, "notes", strings.Join(found.Notes(), "|"), "Other jobs wait for this: 2, 3, 4. "+
			"Left alone, 2 can never start. Left alone, 3 will stop waiting for it, and may start.")
		sent, _ := sentFor(t, f, found.WithDependents)
		same(t, "with them", sent, "cancel 4 2 3 1")
		sent, _ = sentFor(t, f, proposal.Plan)
		same(t, "without them", sent, "cancel 1")
	})
}

func TestDependentsAreSparedWithTheJobThatTheyWaitFor(t *testing.T) {
	f := &fake{queue: depending(chain)}
	asSeen := model.Change{Action: model.Cancel, OnlyWaiting: true}
	proposal, _ := fleetOf(policy{}, f).Propose(asSeen, rowOf("1 pending", nil))
	found := proposal.Plan.Consequences(t.Context())
	f.queue[0].State = model.Running
	sent, spared := sentFor(t, f, found.WithDependents)
	same(t, "sent", sent, "")
	same(t, "spared for it", strings.Count(spared, "the job that it waits for was spared"), 3)
}

func TestOnlyACancelHasConsequences(t *testing.T) {
	f := &fake{queue: depending(chain), down: errors.New("down")}
	fleet := fleetOf(policy{}, f)
	hold, _ := fleet.Propose(holdIt, rowOf("1 pending", nil))
	same(t, "notes of a hold", len(hold.Plan.Consequences(t.Context()).Notes()), 0)
	same(t, "listings", f.count("jobs"), 0)
	cancel, _ := fleet.Propose(cancelIt, rowOf("1 pending", nil))
	same(t, "with the scheduler down", cancel.Plan.Consequences(t.Context()).Notes()[0],
		"What else this touches could not be checked: down")
}
