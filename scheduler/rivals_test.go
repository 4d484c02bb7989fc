package scheduler

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// lagging is a fake that, like Grid Engine, remembers the jobs that left before its records have them.
type lagging struct {
	*fake
	departed    []*model.Job
	recordsDown error
}

func (l *lagging) Departures(context.Context, string) ([]*model.Job, error) {
	l.note("departures")
	return l.departed, nil
}

func (l *lagging) History(ctx context.Context, query backend.Query, out *model.Listing) error {
	return errors.Join(l.fake.History(ctx, query, out), l.recordsDown)
}

// endedAgo is described, with the jobs that have ended having done so that long ago.
func endedAgo(text string, ago time.Duration) []*model.Job {
	jobs := described(text)
	for _, job := range only(jobs, hasEnded) {
		job.Ended = model.TimeOf(time.Now().Add(-ago))
	}
	return jobs
}

func twoClusters(first *fake, second *lagging) *Fleet {
	fleet := fleetOf(policy{}, first, second.fake)
	fleet.Cluster("c2").backend = second
	return fleet
}

// foundAs reads "c1 3_2", or is the error.
func foundAs(jobs []*model.Job, err error) string {
	if err != nil {
		return err.Error()
	}
	return jobs[0].Cluster + " " + jobs[0].ID
}

func TestAnIdMeansTheJobThatTheUserMeans(t *testing.T) {
	const (
		year    = 365 * 24 * time.Hour
		choose  = "; choose one with --cluster c1 or --cluster c2"
		refused = "job 11 exists on c1 (job11, of bob) and on c2 (job11, of alice, ended)" + choose
		ended   = "job 11 exists on c1 (job11, of bob, ended) and on c2 (job11, of alice, ended)" + choose
	)
	bobs := described("11 running bobs")
	recent := func(text string) []*model.Job { return endedAgo(text, time.Hour) }
	justLeft := described("11 running vanished")
	for name, c := range map[string]struct {
		first  *fake
		second *lagging
		want   string
	}{
		"only a stranger's":  {&fake{queue: bobs}, &lagging{fake: &fake{}}, "c1 11"},
		"own in the records": {&fake{queue: bobs}, &lagging{fake: &fake{ended: recent("11 failed")}}, refused},
		"own just left":      {&fake{queue: bobs}, &lagging{fake: &fake{}, departed: justLeft}, refused},
		"own just left, no records": {
			&fake{queue: bobs}, &lagging{fake: &fake{noHistory: true}, departed: justLeft}, refused,
		},
		"own long ago": {
			&fake{queue: bobs}, &lagging{fake: &fake{ended: endedAgo("11 failed", year)}, departed: justLeft}, "c1 11",
		},
		"another stranger's ended": {
			&fake{queue: bobs},
			&lagging{fake: &fake{ended: recent("11 failed bobs")}, departed: described("11 running vanished bobs")},
			"c1 11",
		},
		"no program for records": {&fake{queue: bobs}, &lagging{fake: &fake{}, recordsDown: exec.ErrNotFound}, "c1 11"},
		"records are down": {
			&fake{queue: bobs}, &lagging{fake: &fake{}, recordsDown: errors.New("timed out")},
			"job 11 is on c1 (job11, of bob), and whether you had one too could not be checked (c2: timed out); " +
				"if you mean that one, add --cluster c1",
		},
		"both live": {
			&fake{queue: bobs}, &lagging{fake: &fake{queue: described("11 held")}},
			"job 11 exists on c1 (job11, of bob) and on c2 (job11, of alice)" + choose,
		},
		"own live, a stranger's ended": {
			&fake{queue: recent("11 completed bobs")}, &lagging{fake: &fake{queue: described("11 held")}}, "c2 11",
		},
		"own live, own ended and still listed": {
			&fake{queue: recent("11 completed")}, &lagging{fake: &fake{queue: described("11 held")}}, "c2 11",
		},
		"own live, own ended and forgotten": {
			&fake{ended: recent("11 completed")}, &lagging{fake: &fake{queue: described("11 held")}}, "c2 11",
		},
		"both ended": {
			&fake{ended: recent("11 completed bobs")}, &lagging{fake: &fake{ended: recent("11 failed")}}, ended,
		},
		"a stranger's ended, own just left": {
			&fake{ended: recent("11 completed bobs")}, &lagging{fake: &fake{}, departed: justLeft}, ended,
		},
		"a stranger's long ago": {
			&fake{ended: endedAgo("11 completed bobs", year)}, &lagging{fake: &fake{ended: recent("11 failed")}},
			"c2 11",
		},
		"own long ago, own just left": {
			&fake{ended: endedAgo("11 completed", year)}, &lagging{fake: &fake{}, departed: justLeft},
			strings.Replace(ended, "bob", "alice", 1),
		},
	} {
		same(t, name, foundAs(twoClusters(c.first, c.second).Find(t.Context(), []string{"11"})), c.want)
	}
}

func TestAnIdThatIsInNoDoubtTakesOneListing(t *testing.T) {
	alone := &fake{queue: described("11 running bobs")}
	same(t, "on one cluster", foundAs(fleetOf(policy{}, alone).Find(t.Context(), []string{"11"})), "c1 11")
	same(t, "kinds of request", len(alone.calls), 1)

	other := &lagging{fake: &fake{}}
	fleet := twoClusters(&fake{queue: described("11 running")}, other)
	same(t, "the user's own", foundAs(fleet.Find(t.Context(), []string{"11"})), "c1 11")
	same(t, "kinds of request", len(other.calls), 1)
}

func TestAStrangersJobIsNotAwaitedWhileTheUsersMayYetBeRecorded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		second := &lagging{fake: &fake{}}
		fleet := twoClusters(&fake{queue: described("11 running bobs")}, second)
		second.after(t, 14*time.Second, func() { second.ended = endedAgo("11 failed", 0) })
		got := foundAs(fleet.FindPatiently(t.Context(), []string{"11"}))
		same(t, got, strings.Contains(got, "c2 (job11, of alice, ended)"), true)
	})
}

// aliased is a fake whose tasks have numbers of their own.
type aliased struct {
	*fake
	live, over map[string]*model.Job
}

func (a *aliased) Aliases(_ context.Context, _ []*model.Job, ended bool) (map[string]*model.Job, error) {
	a.note("aliases")
	if ended {
		return a.over, nil
	}
	return a.live, nil
}

func TestATasksOwnNumberNamesThatTask(t *testing.T) {
	first := &aliased{
		fake: &fake{
			queue: described("3_1 running; 3_[2-9] pending; 8+0 held; 8+1 held; 20_1 running bobs"),
			ended: endedAgo("12_1 failed; 12_2 completed", time.Hour),
		},
		live: map[string]*model.Job{
			"4": job("3_1", 0), "5": job("3_7", 0), "9": job("8+1", 0), "21": job("20_1", 0),
		},
		over: map[string]*model.Job{"13": job("12_1", 0)},
	}
	fleet := fleetOf(policy{}, first.fake, &fake{queue: described("9 running; 21 running")})
	fleet.Cluster("c1").backend = first
	for id, want := range map[string]string{
		"4": "c1 3_1", "5": "c1 3_7", "13": "c1 12_1", "3": "c1 3", "12": "c1 12", "21": "c2 21",
		"9":   "job 9 exists on c1 (job8+1, of alice, as 8+1) and on c2",
		"4_1": "there is no job", "6": "there is no job",
	} {
		if got := foundAs(fleet.Find(t.Context(), []string{id})); !strings.HasPrefix(got+" ", want+" ") {
			t.Errorf("%s: got %s, want %s", id, got, want)
		}
	}
	jobs, err := fleet.Find(t.Context(), []string{"4", "3_1"})
	same(t, "named twice", fmt.Sprint(rows(jobs), err), "3_1 running<nil>")
}

func TestNoAliasIsAskedForWhereNoTaskIsListed(t *testing.T) {
	f := &aliased{fake: &fake{ended: described("7 failed")}}
	fleet := fleetOf(policy{}, f.fake)
	fleet.Cluster("c1").backend = f
	jobs, _ := fleet.Find(t.Context(), []string{"7", "8"})
	same(t, "found", rows(jobs), "7 failed")
	same(t, "requests", f.count("aliases"), 0)
}
