package scheduler

import (
	"context"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// asking is a pending job of so many CPUs. The fake's one node has 64.
func asking(id string, cpus int) *model.Job {
	j := job(id, model.Pending)
	j.Cause = model.OthersAhead
	j.CPUs = model.Some(cpus)
	return j
}

// attended lets time pass with the user at the keys, and gives the ids that are then marked as stuck.
func attended(t *testing.T, w *Watch, d time.Duration) string {
	var last Update
	for range d / activeInterval {
		w.Touch()
		last = pass(t, w, activeInterval)
	}
	isMarked := func(job *model.Job) bool { return job.Stuck != "" }
	return strings.Join(ids(only(last.Snapshots[0].Jobs, isMarked)), " ")
}

func TestOnlyAPendingJobThatCannotStartIsMarked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		held := asking("3", 100)
		held.State = model.Held
		f := &fake{queue: []*model.Job{asking("1", 4), asking("2", 100), held}}
		fleet := fleetOf(policy{}, f)
		w := fleet.Watch(t.Context(), Scope{}, 0)
		same(t, "marked", attended(t, w, time.Minute), "2")
		same(t, "states", rows(pass(t, w, time.Minute).Snapshots[0].Jobs), "1 pending, 2 pending, 3 held")
		listed, _, _ := fleet.Cluster("c1").Jobs(t.Context(), Scope{})
		same(t, "a listing keeps to the scheduler's word", listed[1].Stuck, "")
	})
}

func TestTheRulesAreReadOnlyForNewJobsAndAtMostEveryTenMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{queue: []*model.Job{job("1", model.Running)}}
		w := fleetOf(policy{}, f).Watch(t.Context(), Scope{}, 0)
		attended(t, w, time.Hour)
		same(t, "with no job waiting", f.count("book")+f.count("entries"), 0)

		f.edit(func() { f.queue = append(f.queue, asking("2", 100)) })
		same(t, "marked", attended(t, w, time.Hour), "2")
		same(t, "for one job in an hour", f.count("book")+f.count("entries"), 2)

		for minute := range 25 {
			id := strconv.Itoa(100 + minute)
			f.edit(func() { f.queue = []*model.Job{asking(id, 100)} })
			same(t, "marked within the minute", attended(t, w, time.Minute), id)
		}
		same(t, "rules read", f.count("book"), 1+3)
	})
}

func TestAMarkGoesWithItsGrounds(t *testing.T) {
	for name, change := range map[string]func(*model.Job){
		"the request is changed": func(j *model.Job) { j.CPUs = model.Some(8) },
		"the reason clears":      func(j *model.Job) { j.Cause = model.OthersAhead },
		"it starts":              func(j *model.Job) { j.State = model.Running },
	} {
		synctest.Test(t, func(t *testing.T) {
			f := &fake{queue: []*model.Job{asking("1", 100)}}
			f.queue[0].Cause = model.NodesDown
			w := fleetOf(policy{}, f).Watch(t.Context(), Scope{}, 0)
			same(t, "before "+name, attended(t, w, time.Minute), "1")
			f.edit(func() { change(f.queue[0]) })
			same(t, "once "+name, attended(t, w, time.Minute), "")
		})
	}
}

func TestAJobBehindAHeldOneIsStuckUntilThatIsReleased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		leader, follower := asking("1", 1), asking("2", 1)
		leader.State = model.Held
		follower.Cause = model.WaitsForJob
		follower.Depends = "afterok:1"
		f := &fake{queue: []*model.Job{leader, follower}}
		w := fleetOf(policy{}, f).Watch(t.Context(), Scope{}, 0)
		same(t, "while it is held", attended(t, w, time.Minute), "2")
		f.edit(func() { leader.State = model.Pending })
		same(t, "once it is released", attended(t, w, time.Minute), "")
		same(t, "requests", f.count("book")+f.count("entries"), 2)
	})
}

func TestLeftAloneTheMarksKeepToTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{}
		w := fleetOf(policy{}, f).Watch(t.Context(), Scope{}, 0)
		requests := func() int {
			others := f.count("jobs") + f.count("nodes") + f.count("history") + f.count("entries")
			return others + rulesRequests*f.count("book")
		}
		pass(t, w, 3*time.Minute)
		before := requests()
		for minute := range 180 {
			f.edit(func() { f.queue = append(f.queue, asking(strconv.Itoa(minute+1), 100)) })
			pass(t, w, time.Minute)
			if made := requests() - before; made > (minute+1)*3/2+maxSpareRequests+1 {
				t.Fatalf("%d requests in %d idle minutes", made, minute+1)
			}
		}
		same(t, "the first job is marked", pass(t, w, time.Minute).Snapshots[0].Jobs[0].Stuck != "", true)
	})
}

// growing is a fake whose node can be given more CPUs.
type growing struct {
	*fake
	cpus *atomic.Int64
}

func (g growing) Book(ctx context.Context, user string) (rules.Book, error) {
	book, err := g.fake.Book(ctx, user)
	book.(rules.Plain).Nodes[0].CPUs = model.Some(int(g.cpus.Load()))
	return book, err
}

func TestAMarkByOlderRulesIsCheckedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := growing{&fake{queue: []*model.Job{asking("1", 4)}}, &atomic.Int64{}}
		g.cpus.Store(64)
		fleet := fleetOf(policy{}, g.fake)
		fleet.Cluster("c1").backend = g
		w := fleet.Watch(t.Context(), Scope{}, 0)
		attended(t, w, time.Minute)
		g.cpus.Store(128)
		g.edit(func() { g.queue = append(g.queue, asking("2", 100), asking("3", 200)) })
		same(t, "by the old rules", attended(t, w, time.Minute), "2 3")
		same(t, "by the new", attended(t, w, time.Hour), "3")
		same(t, "rules read", g.count("book"), 2)
	})
}
