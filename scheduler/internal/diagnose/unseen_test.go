package diagnose

import (
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/judge"
)

func TestNoPlaceInLineIsGivenAmongHiddenJobs(t *testing.T) {
	job := newJob("1", model.Pending, model.NoRoom)
	job.Priority = 5
	c := onSite(job, nil)
	c.Rivals = []*model.Job{job}
	wantSaid(t, c, "number 1 of 1")
	c.RivalsHidden = true
	wantSaid(t, c, "place in line for queue cpu is not known")
}

func TestAHiddenReservationMayBeWhatAJobWithRoomWaitsFor(t *testing.T) {
	job := newJob("1", model.Pending, model.NodesDown)
	facts := judge.Facts{
		Book:    rules.Plain{QueueList: twoDayQueue(), Nodes: []model.Node{idleNode(8, model.GiB)}},
		Entries: []rules.Entry{rules.EntryOf(job)}, HidesReservations: true, Now: time.Unix(1000, 0),
	}
	wantSaid(t, Case{Job: job, Judge: judge.New(facts)}, "cannot see the reservations of others")
}

func TestTheLogNamesTheBudgetThatStoppedAJob(t *testing.T) {
	job := newJob("13", model.Failed, model.OverLimit)
	job.LimitKind = model.BudgetLimit
	wantSaid(t, Case{Job: job}, "A budget of its account or QOS")
	const log = "slurmstepd-c01: error: *** JOB 13 ON c01 CANCELLED AT 2026-12-31T03:55:25 DUE TO TIME LIMIT ***\n" +
		"slurmstepd-c01: error: *** REASON: Job is at or exceeds association (acc=chem/user=(null)/part=(null)) " +
		"group max TRES(cpu) minutes of 10 with 13 ***\n"
	wantSaid(t, Case{Job: job, Stderr: log}, "the budget of account chem was spent")
}

func TestThePauseAfterARequeueIsNotTheOwnersWish(t *testing.T) {
	job := newJob("2", model.Pending, model.StartsLater)
	job.Pausing = true
	wantSaid(t, onSite(job, nil), "pause after a requeue")
}
