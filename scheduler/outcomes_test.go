package scheduler

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/internal/sleep"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// life is one job or task, by when things happen to it.
type life struct {
	id, user, queue           string
	submitted, started, ended time.Time
	state                     model.State   // that it ends in
	lag                       time.Duration // until its record is written
}

// timed is a scheduler whose jobs follow the clock, and whose history answers only what it is asked.
type timed struct {
	*fake
	lives       []*life
	listsEnded  time.Duration // how long an ended job stays in the queue
	historyDown bool
	historyTook time.Duration
	recentCosts int
	recordsRead int
}

func newTimed() *timed { return &timed{fake: &fake{}, recentCosts: 1} }

// trait changes a life before the poller can see it.
type trait func(*life)

func ofUser(name string) trait              { return func(l *life) { l.user = name } }
func sentTo(name string) trait              { return func(l *life) { l.queue = name } }
func recordedAfter(lag time.Duration) trait { return func(l *life) { l.lag = lag } }

// run adds a job of the user's, with its times counted from now.
func (s *timed) run(id string, submitted, started, ended time.Duration, state model.State, traits ...trait) *life {
	now := time.Now()
	l := &life{
		id: id, user: "alice", queue: "cpu", state: state,
		submitted: now.Add(submitted), started: now.Add(started), ended: now.Add(ended),
	}
	for _, give := range traits {
		give(l)
	}
	s.edit(func() { s.lives = append(s.lives, l) })
	return l
}

func (l *life) job() *model.Job {
	j := job(l.id, model.Pending)
	j.Scheduler = model.Slurm
	j.User = l.user
	j.Queue = l.queue
	j.Submitted = model.TimeOf(l.submitted)
	if time.Since(l.started) >= 0 {
		j.State = model.Running
		j.Started = model.TimeOf(l.started)
	}
	if time.Since(l.ended) >= 0 {
		j.State = l.state
		j.Ended = model.TimeOf(l.ended)
	}
	return j
}

func (s *timed) fleet() *Fleet {
	fleet := fleetOf(policy{}, s.fake)
	fleet.Cluster("c1").backend = s
	return fleet
}

func (s *timed) Jobs(_ context.Context, _ backend.Query, out *model.Listing) (err error) {
	s.note("jobs")
	s.edit(func() {
		var waiting []*model.Job
		for _, l := range s.lives {
			if time.Since(l.submitted) < 0 || time.Since(l.ended) >= s.listsEnded {
				continue
			}
			if j := l.job(); j.InArray() && j.State == model.Pending {
				waiting = append(waiting, j)
			} else {
				err = errors.Join(err, out.Add(j))
			}
		}
		for _, tasks := range backend.ByBase(waiting) {
			var set model.TaskSet
			for _, task := range tasks {
				set = append(set, task.TaskSet()...)
			}
			unstarted := tasks[0].WithTasks(set.Sorted())
			unstarted.Shape = model.Unstarted
			err = errors.Join(err, out.Add(unstarted))
		}
		out.Unreadable = s.unreadable
		err = errors.Join(err, s.down)
	})
	return err
}

func (s *timed) History(ctx context.Context, query backend.Query, out *model.Listing) error {
	bases := backend.ByBase(query.Like)
	if len(bases) == 0 {
		return errors.New("the tracker read a whole history")
	}
	return s.records(ctx, out, func(j *model.Job) bool { return bases[j.Base] != nil })
}

func (s *timed) Recent(ctx context.Context, window backend.Window, out *model.Listing) (int, error) {
	for range s.recentCosts - 1 {
		s.note("history")
	}
	return s.recentCosts, s.records(ctx, out, func(j *model.Job) bool {
		return j.User == window.User && j.Ended >= window.EndedFrom && j.Started >= window.StartedFrom
	})
}

func (s *timed) records(ctx context.Context, out *model.Listing, wanted func(*model.Job) bool) (err error) {
	s.note("history")
	sleep.For(ctx, s.historyTook)
	s.edit(func() {
		for _, l := range s.lives {
			if j := l.job(); time.Since(l.ended) >= l.lag && wanted(j) {
				err = errors.Join(err, out.Add(j))
				s.recordsRead++
			}
		}
		switch {
		case s.noHistory:
			err = ErrNoHistory
		case s.historyDown || s.down != nil:
			err = errors.New("down")
		}
	})
	return err
}

func (s *timed) requests() int { return s.count("jobs") + s.count("nodes") + s.count("history") }

func hasFailed(job *model.Job) bool { return job.State == model.Failed }

func failures(u Update) string { return rows(only(u.Changed, hasFailed)) }

func TestAFailureIsToldHoweverManyJobsLeaveWithIt(t *testing.T) {
	for _, idFormat := range []string{"%d", "1_%d"} {
		synctest.Test(t, func(t *testing.T) {
			s := newTimed()
			for i := range 5000 {
				s.run(strconv.Itoa(10_000+i), -time.Hour, -time.Hour, 5*time.Second, model.Failed, ofUser("bob"))
				s.run(fmt.Sprintf(idFormat, i), -time.Hour, -time.Hour, 5*time.Second, model.Completed)
			}
			s.run("9000", -time.Hour, -time.Hour, 5*time.Second, model.Failed)
			s.run("9001", -time.Hour, -time.Hour, 15*time.Second, model.Failed)
			w := s.fleet().Watch(t.Context(), Scope{All: true}, 10*time.Second)
			update := pass(t, w, 21*time.Second)
			same(t, "failures", failures(update), "9000 failed, 9001 failed")
			same(t, "changes", len(update.Changed), 5002)
			same(t, "rows", len(update.Snapshots[0].Jobs), 5002+maxOthers)
			same(t, "accounting commands", s.count("history"), 3)
			update = pass(t, w, time.Hour)
			same(t, "changes and rows later", len(update.Changed)+len(update.Snapshots[0].Jobs), 0)
		})
	}
}

func TestATaskThatGoesFromItsRangeToFailedIsTold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTimed()
		s.run("3_1", -time.Hour, 2*time.Second, 3*time.Second, model.Completed)
		s.run("3_2", -time.Hour, 3*time.Second, 4*time.Second, model.Failed)
		s.run("3_3", -time.Hour, 4*time.Second, time.Hour, model.Completed)
		s.run("3_4", -time.Hour, time.Hour, time.Hour, model.Completed)
		s.run("3_5", -time.Hour, time.Hour, time.Hour, model.Completed)
		update := pass(t, s.fleet().Watch(t.Context(), Scope{}, 10*time.Second), 11*time.Second)
		const started = "3_1 completed, 3_2 failed, 3_3 running"
		same(t, "changes", rows(update.Changed), started)
		same(t, "rows", rows(update.Snapshots[0].Jobs), started+", 3_[4-5] pending")
	})
}

func TestJobsThatCameAndWentAreToldIfTheyFailed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTimed()
		s.run("1", -time.Minute, -time.Minute, -time.Second, model.Failed) // before the screen opened
		w := s.fleet().Watch(t.Context(), Scope{Queue: "cpu"}, 0)
		same(t, "changes in an idle hour", rows(pass(t, w, time.Hour).Changed), "")
		s.run("2", 0, 0, 0, model.Failed)
		s.run("3", 0, 0, 0, model.Completed)
		s.run("4_1", 0, 0, 0, model.Completed)
		s.run("4_2", 0, 0, 0, model.Failed)
		s.run("5", 0, 0, 0, model.Failed, ofUser("bob"))
		s.run("6", 0, 0, 0, model.Failed, sentTo("gpu"))
		var update Update
		for waited := time.Duration(0); len(update.Changed) == 0 && waited <= idleSweep; waited += time.Minute {
			update = pass(t, w, time.Minute)
		}
		same(t, "changes", rows(update.Changed), "2 failed, 4_2 failed")
		update = pass(t, w, keepEnded-time.Minute)
		same(t, "rows", rows(update.Snapshots[0].Jobs), "2 failed, 4_1 completed, 4_2 failed")
		same(t, "changes later", rows(update.Changed)+rows(pass(t, w, 2*time.Hour).Changed), "")
	})
}

func TestTasksThatEndedBeforeTheirArrayWasSeenAreCountedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTimed()
		s.run("3_1", time.Second, time.Second, 2*time.Second, model.Completed)
		s.run("3_2", time.Second, time.Second, 2*time.Hour, model.Completed)
		w := s.fleet().Watch(t.Context(), Scope{}, 10*time.Second)
		update := pass(t, w, 61*time.Second)
		same(t, "rows", rows(update.Snapshots[0].Jobs), "3_1 completed, 3_2 running")
		same(t, "changes", rows(update.Changed), "3_1 completed, 3_2 running")
		update = pass(t, w, 9*time.Minute)
		same(t, "rows and changes later", rows(update.Snapshots[0].Jobs)+rows(update.Changed), "3_2 running")
	})
}

func TestAFailureIsToldThoughEveryListingIsDamaged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTimed()
		s.unreadable = 1
		s.run("1", -time.Hour, -time.Hour, 5*time.Second, model.Failed)
		w := s.fleet().Watch(t.Context(), Scope{}, 10*time.Second)
		same(t, "changes", rows(pass(t, w, 2*time.Minute).Changed), "1 failed")
		s.edit(func() { s.unreadable = 0 })
		update := pass(t, w, time.Minute)
		same(t, "rows and changes after a whole one", rows(update.Snapshots[0].Jobs)+rows(update.Changed), "1 failed")
	})
}

func TestAFailedJobStaysThoughTheControllerForgetsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTimed()
		s.listsEnded = 30 * time.Second
		s.run("1", -time.Hour, -time.Hour, 5*time.Second, model.Failed)
		s.run("2", -time.Hour, -time.Hour, 5*time.Second, model.Failed, ofUser("bob"))
		s.run("3", -time.Hour, -time.Hour, 5*time.Second, model.Failed)
		w := s.fleet().Watch(t.Context(), Scope{All: true}, 10*time.Second)
		same(t, "changes", rows(pass(t, w, time.Minute).Changed), "1 failed, 3 failed")
		s.edit(func() { s.lives = s.lives[:2] })
		s.run("3", 0, 15*time.Second, 25*time.Second, model.Failed) // it is requeued, and fails again
		update := pass(t, w, 11*time.Second)
		same(t, "rows", rows(update.Snapshots[0].Jobs), "1 failed, 2 failed, 3 pending")
		update = pass(t, w, 230*time.Second)
		same(t, "changes later", failures(update), "3 failed")
		same(t, "rows later", rows(update.Snapshots[0].Jobs), "1 failed, 2 failed, 3 failed")
		same(t, "rows after five minutes", rows(pass(t, w, 10*time.Second).Snapshots[0].Jobs), "3 failed")
	})
}

func TestALateRecordTakesThePlaceOfUnknown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTimed()
		s.run("1", -48*time.Hour, -48*time.Hour, 5*time.Second, model.Failed, recordedAfter(25*time.Minute))
		s.run("2", -48*time.Hour, -48*time.Hour, 5*time.Second, model.Failed, recordedAfter(2*time.Minute))
		w := s.fleet().Watch(t.Context(), Scope{}, 10*time.Second)
		same(t, "at first", rows(pass(t, w, 100*time.Second).Changed), "1 unknown, 2 unknown")
		update := pass(t, w, 3*time.Minute)
		same(t, "then", rows(update.Changed)+"; "+rows(update.Snapshots[0].Jobs), "2 failed; 1 unknown, 2 failed")
		same(t, "at last", rows(pass(t, w, 2*time.Hour).Changed), "1 failed")
	})
}

func TestWhatFailedDuringAnOutageIsToldAfterIt(t *testing.T) {
	for name, setDown := range map[string]func(*timed, bool){
		"of accounting": func(s *timed, down bool) { s.historyDown = down },
		"of everything": func(s *timed, down bool) { s.down = map[bool]error{true: errors.New("down")}[down] },
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newTimed()
			s.run("1", -time.Hour, -time.Hour, 10*time.Minute, model.Failed)
			s.run("2", 610*time.Second, 610*time.Second, 610*time.Second, model.Failed)
			w := s.fleet().Watch(t.Context(), Scope{}, 0)
			pass(t, w, 5*time.Minute)
			s.edit(func() { setDown(s, true) })
			same(t, "during an outage "+name, failures(pass(t, w, 3*time.Hour)), "")
			s.edit(func() { setDown(s, false) })
			same(t, "after an outage "+name, failures(pass(t, w, time.Hour)), "1 failed, 2 failed")
		})
	}
}

func TestAChangeOfScopeLosesNoFailureAndInventsNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTimed()
		s.listsEnded = 5 * time.Minute
		s.run("1", -time.Hour, -time.Hour, -time.Second, model.Failed, sentTo("gpu"))
		s.run("2", 2*time.Second, 2*time.Second, 3*time.Second, model.Failed)
		w := s.fleet().Watch(t.Context(), Scope{Queue: "cpu"}, 10*time.Second)
		pass(t, w, 5*time.Second)
		w.SetScope(Scope{All: true})
		same(t, "in the first listing of everyone's", rows(pass(t, w, time.Second).Changed), "2 failed")
		s.edit(func() { s.listsEnded = 0 })
		s.run("3", 0, 0, 15*time.Second, model.Failed, recordedAfter(15*time.Second))
		pass(t, w, 20*time.Second)
		w.SetScope(Scope{User: "bob"})
		update := pass(t, w, time.Minute)
		same(t, "what had left before", rows(update.Changed)+rows(update.Snapshots[0].Jobs), "3 failed")
		w.SetScope(Scope{})
		same(t, "afterwards", rows(pass(t, w, time.Hour).Changed), "")
	})
}

func TestTheUsersOwnCancelIsNotToldWhateverItsRecordSays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTimed()
		single := s.run("1", -time.Hour, -time.Hour, time.Hour, model.Failed)
		s.run("2_1", -time.Hour, time.Second, 2*time.Second, model.Failed, recordedAfter(15*time.Second))
		waiting := s.run("2_2", -time.Hour, time.Hour, time.Hour, model.Failed)
		s.do = func(backend.Step) ([]string, error) {
			single.ended = time.Now()
			waiting.started = time.Now()
			waiting.ended = time.Now()
			return nil, nil
		}
		fleet := s.fleet()
		w := fleet.Watch(t.Context(), Scope{}, 10*time.Second)
		pass(t, w, 8*time.Second)
		w.Apply(cancel(t, fleet, single.job(), waiting.job().Whole()))
		update := pass(t, w, 2*time.Minute)
		same(t, "changes", rows(update.Changed), "2_1 failed")
		same(t, "rows", rows(update.Snapshots[0].Jobs), "1 cancelled, 2_1 failed, 2_2 cancelled")
		same(t, "changes later", rows(pass(t, w, 2*time.Hour).Changed), "")
	})
}

func TestACancelIsNotToldThoughTheJobIsSlowToGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{queue: described("1 running")}
		f.do = func(backend.Step) ([]string, error) {
			f.queue[0].Cause = model.Leaving
			return nil, nil
		}
		fleet := fleetOf(policy{}, f)
		w := fleet.Watch(t.Context(), Scope{}, 10*time.Second)
		pass(t, w, time.Second)
		w.Apply(cancel(t, fleet, job("1", model.Running)))
		pass(t, w, time.Minute)
		f.edit(func() { f.queue = described("1 cancelled") })
		same(t, "changes", rows(pass(t, w, time.Minute).Changed), "")
		f.edit(func() { f.queue = described("1 pending") })
		pass(t, w, time.Minute)
		f.edit(func() { f.queue = described("1 failed") })
		same(t, "changes once it was requeued", rows(pass(t, w, time.Minute).Changed), "1 failed")
	})
}

// slowToAnswer carries a command out at once, and answers after the next poll.
type slowToAnswer struct{ *fake }

func (s slowToAnswer) Do(ctx context.Context, step backend.Step) ([]string, error) {
	defer sleep.For(ctx, 15*time.Second)
	return s.fake.Do(ctx, step)
}

func TestACancelIsNotToldThoughAPollSeesItFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{queue: described("1 running; 2 running")}
		f.do = func(backend.Step) ([]string, error) {
			f.queue = described("1 cancelled; 2 failed")
			return nil, nil
		}
		fleet := fleetOf(policy{}, f)
		fleet.Cluster("c1").backend = slowToAnswer{f}
		w := fleet.Watch(t.Context(), Scope{}, 10*time.Second)
		pass(t, w, time.Second)
		w.Apply(cancel(t, fleet, job("1", model.Running)))
		same(t, "changes", rows(pass(t, w, time.Minute).Changed), "2 failed")
	})
}

func TestAnArraysLastEndsAreToldTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTimed()
		s.run("1_1", -time.Hour, -time.Hour, time.Second, model.Failed)
		s.run("1_2", -time.Hour, -time.Hour, time.Second, model.Completed, recordedAfter(20*time.Second))
		w := s.fleet().Watch(t.Context(), Scope{}, 10*time.Second)
		same(t, "with one record", rows(pass(t, w, 11*time.Second).Changed), "")
		same(t, "with both", rows(pass(t, w, 20*time.Second).Changed), "1_1 failed, 1_2 completed")
	})
}

func TestAnEarlierAttemptIsNoFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTimed()
		s.run("1", time.Second, time.Second, 2*time.Second, model.Failed)
		s.run("1", time.Second, 3*time.Second, 115*time.Second, model.Completed, recordedAfter(15*time.Second))
		w := s.fleet().Watch(t.Context(), Scope{}, 10*time.Second)
		same(t, "changes", rows(pass(t, w, time.Hour).Changed), "1 running, 1 completed")
	})
}

func TestWithoutAccountingItIsSeldomAskedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTimed()
		s.noHistory = true
		for i := range 50 {
			s.run(strconv.Itoa(i), -time.Hour, -time.Hour, time.Duration(i+1)*time.Minute, model.Failed)
		}
		w := s.fleet().Watch(t.Context(), Scope{}, 0)
		update := pass(t, w, 24*time.Hour)
		same(t, "changes", len(update.Changed), 50)
		same(t, "why", update.Changed[49].Why, "left the queue; there is no accounting to say how")
		same(t, "accounting commands", s.count("history"), 1)
		s.edit(func() { s.noHistory, s.lives = false, nil })
		s.run("99", 0, 0, 2*time.Minute, model.Failed)
		same(t, "once there is some", failures(pass(t, w, 5*time.Minute)), "99 failed")
	})
}

func TestASlowHistoryIsSweptLess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTimed()
		s.historyTook = 20 * time.Second
		w := s.fleet().Watch(t.Context(), Scope{}, 0)
		for range 360 {
			pass(t, w, 10*time.Second)
			w.Touch()
		}
		same(t, "sweeps in a busy hour", s.count("history"), 2)
	})
}

func TestSweepsLeaveRoomInTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTimed()
		w := s.fleet().Watch(t.Context(), Scope{}, 0)
		pass(t, w, time.Hour)
		before := s.requests()
		pass(t, w, time.Hour)
		same(t, "requests in a quiet hour", s.requests()-before, 78)
	})
}

func TestALongArrayIsNotReadWholeForEachTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTimed()
		for i := range 2000 {
			s.run(fmt.Sprint("1_", i), -48*time.Hour, -48*time.Hour, -47*time.Hour, model.Completed)
		}
		for i := range 10 {
			ended := time.Duration(i+1) * 10 * time.Second
			s.run(fmt.Sprint("1_", 2000+i), -48*time.Hour, -time.Hour, ended, model.Completed)
		}
		update := pass(t, s.fleet().Watch(t.Context(), Scope{}, 10*time.Second), 91*time.Second)
		same(t, "changes", len(update.Changed), 9)
		if s.recordsRead > 100 {
			t.Errorf("%d records were read", s.recordsRead)
		}
	})
}

// fillAtRandom gives the scheduler two hours of jobs and arrays, and returns the user's that fail from now on.
func (s *timed) fillAtRandom(random *rand.Rand) (failing []string) {
	upTo := func(most time.Duration) time.Duration {
		return time.Duration(random.Int64N(int64(most/time.Second))) * time.Second
	}
	someTime := func() time.Duration {
		return upTo([]time.Duration{5 * time.Second, 2 * time.Minute, 20 * time.Minute}[random.IntN(3)])
	}
	for base := range 60 {
		submitted := upTo(2*time.Hour) - 20*time.Minute
		user := []string{"alice", "alice", "bob"}[random.IntN(3)]
		ids := []string{strconv.Itoa(base)}
		if random.IntN(2) == 0 {
			ids = nil
			for task := range 2 + random.IntN(6) {
				ids = append(ids, fmt.Sprint(base, "_", task))
			}
		}
		for _, id := range ids {
			started := submitted + someTime()
			ended := started + someTime()
			l := s.run(id, submitted, started, ended, []model.State{model.Completed, model.Failed}[random.IntN(2)])
			l.user = user
			l.lag = someTime()
			if user == "alice" && l.state == model.Failed && ended > 0 {
				failing = append(failing, id)
			}
		}
	}
	return failing
}

func TestEveryFailureIsToldExactlyOnce(t *testing.T) {
	for seed := range uint64(60) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			s := newTimed()
			s.listsEnded = []time.Duration{0, 30 * time.Second, 5 * time.Minute}[random.IntN(3)]
			s.recentCosts = 1 + random.IntN(2)
			want := s.fillAtRandom(random)
			w := s.fleet().Watch(t.Context(), Scope{All: random.IntN(2) == 0}, 0)
			attended := seed%2 == 0
			got := ids(only(pass(t, w, 3*time.Minute).Changed, hasFailed))
			before := s.requests()
			for range 240 {
				if attended {
					s.disturb(random, w)
				}
				update := pass(t, w, time.Minute)
				got = append(got, ids(only(update.Changed, hasFailed))...)
				checkNoTaskIsShownTwice(t, seed, update.Snapshots[0].Jobs)
			}
			if made := s.requests() - before; !attended && made > 360+maxSpareRequests+1 {
				t.Errorf("seed %d: %d requests in four idle hours", seed, made)
			}
			s.edit(func() { s.down, s.historyDown = nil, false })
			got = append(got, ids(only(pass(t, w, time.Hour).Changed, hasFailed))...)
			slices.Sort(got)
			slices.Sort(want)
			same(t, fmt.Sprint("failures told with seed ", seed), fmt.Sprint(got), fmt.Sprint(want))
		})
	}
}

// disturb may bring the user back, change the scope, or start or end an outage.
func (s *timed) disturb(random *rand.Rand, w *Watch) {
	switch random.IntN(20) {
	case 0, 1:
		w.Touch()
	case 2, 3:
		w.SetScope(Scope{All: random.IntN(2) == 0})
	case 4:
		s.edit(func() { s.down = errors.New("down") })
	case 5:
		s.edit(func() { s.historyDown = true })
	case 6, 7, 8:
		s.edit(func() { s.down, s.historyDown = nil, false })
	}
}

func checkNoTaskIsShownTwice(t *testing.T, seed uint64, shown []*model.Job) {
	shown = only(shown, func(row *model.Job) bool { return row.Tasks != model.Some(0) })
	parts := backend.IndexParts(shown)
	for _, row := range shown {
		if same := parts.Overlapping(row); len(same) > 1 {
			t.Fatalf("seed %d: %s", seed, rows(same))
		}
	}
}

func BenchmarkTracker(b *testing.B) {
	const size = 100_000
	for name, c := range map[string]struct {
		user, idFormat string
		leaving        int
	}{
		"others stay": {"bob", "%d", 0}, "own stay": {"alice", "%d", 0}, "others leave": {"bob", "%d", size},
		"own leave": {"alice", "%d", size}, "own tasks leave": {"alice", "1_%d", size / 2},
	} {
		jobs := make([]*model.Job, size)
		for i := range jobs {
			jobs[i] = job(fmt.Sprintf(c.idFormat, i), model.Running)
			jobs[i].User = c.user
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				tracked := newTracker(fleetOf(policy{}, &fake{}).Cluster("c1"))
				tracked.takeListing(b.Context(), &model.Listing{Jobs: jobs}, time.Now(), nil, &budget{})
				b.StartTimer()
				tracked.takeListing(b.Context(), &model.Listing{Jobs: jobs[c.leaving:]}, time.Now(), nil, &budget{})
				tracked.rows()
			}
		})
	}
}
