package scheduler

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// sampled is a fake that is asked about one job at a time, as Slurm is.
type sampled struct {
	*fake
	requests int // for each sample
	fails    bool
	full     string // the id of a job that holds 90% of its memory, where the others hold 10%
}

func (s *sampled) Sampling() backend.Sampling { return backend.Sampling{AtOnce: 1, OwnOnly: true} }

func (s *sampled) Sample(_ context.Context, jobs []*model.Job) (map[model.Key]model.Reading, int, error) {
	for range s.requests {
		s.note("sample")
	}
	s.note("use of " + jobs[0].ID)
	if s.fails {
		return nil, s.requests, errors.New("no answer")
	}
	held := pick.If(jobs[0].ID == s.full, 9*model.GiB, model.GiB)
	return map[model.Key]model.Reading{jobs[0].Key(): {Memory: model.Some(held)}}, s.requests, nil
}

func (s *sampled) Detail(_ context.Context, job *model.Job) (model.Detail, error) {
	s.note("detail")
	return model.Detail{Job: job}, nil
}

func (s *sampled) run(ids ...string) {
	for _, id := range ids {
		running := job(id, model.Running)
		running.Cluster = "c1"
		running.Memory = model.Some(10 * model.GiB)
		running.Elapsed = model.Some(24 * time.Hour)
		s.queue = append(s.queue, running)
	}
}

func (s *sampled) watch(t *testing.T, site policy, scope Scope) *Watch {
	fleet := fleetOf(site, s.fake)
	fleet.hosts[0].clusters[0].backend = s
	return fleet.Watch(t.Context(), scope, 0)
}

func withRunningJobs(count int) *sampled {
	s := &sampled{fake: &fake{}, requests: 1}
	for id := range count {
		s.run(fmt.Sprint(id + 1))
	}
	return s
}

func TestLeftAloneWithTwentyRunningJobsAllRequestsKeepToTheBudget(t *testing.T) {
	for _, requestsForEach := range []int{1, 3} {
		synctest.Test(t, func(t *testing.T) {
			s := withRunningJobs(20)
			s.requests = requestsForEach
			w := s.watch(t, policy{}, Scope{})
			w.Focus(s.queue[0])
			requests := func() (made int) {
				for _, call := range []string{"jobs", "nodes", "history", "detail", "sample"} {
					made += s.count(call)
				}
				return made
			}
			pass(t, w, 3*time.Minute)
			before := requests()
			const minutes = 10 * 60
			snapshot := pass(t, w, minutes*time.Minute).Snapshots[0]
			if made := requests() - before; made > minutes*3/2+maxSpareRequests+requestsForEach {
				t.Errorf("%d requests in %d idle minutes", made, minutes)
			}
			for _, running := range s.queue {
				same(t, "job "+running.ID+" has had a turn", len(snapshot.UseOf(running)) > 0, true)
			}
		})
	}
}

func TestLeftAloneSamplesGetMostOfWhatThePollsLeave(t *testing.T) {
	for _, screenBorrows := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			s := withRunningJobs(20)
			w := s.watch(t, policy{}, Scope{})
			c := pass(t, w, 3*time.Minute).Snapshots[0].Cluster
			before := s.count("sample")
			const hours = 6
			for minute := range hours * 60 {
				pass(t, w, time.Minute)
				if screenBorrows {
					c.BorrowRequests(1)
				}
				if minute == 60 && !screenBorrows {
					same(t, "the last job has had a turn in an hour", s.count("use of 20") > 0, true)
				}
			}
			samples := s.count("sample") - before
			t.Logf("in %d hours: %d samples, %d lists of nodes, %d of history, %d details",
				hours, samples, s.count("nodes"), s.count("history"), s.count("detail"))
			same(t, "samples have over half of 30 an hour", samples > 15*hours, true)
			same(t, "nodes are listed twice an hour", s.count("nodes") >= 2*hours, true)
		})
	}
}

func TestAJobAtRiskHasMoreTurnsAndItsWarningStandsBetweenThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := withRunningJobs(40)
		s.full = "2"
		w := s.watch(t, policy{}, Scope{})
		same(t, "told", warned(pass(t, w, 3*time.Minute).Warned), "2 memory")
		for minute := range 8 * 60 {
			update := pass(t, w, time.Minute)
			if len(update.Snapshots[0].Warnings) != 1 || len(update.Warned) > 0 {
				t.Fatalf("minute %d: rows have %v, and told %v", minute, update.Snapshots[0].Warnings, update.Warned)
			}
		}
		same(t, "a healthy job's turns go on", s.count("use of 40") >= 2, true)
		same(t, "it has thrice as many", s.count("use of 2") >= 3*s.count("use of 40"), true)
	})
}

func TestTheJobInFocusIsSampledAtOnceAndWhileTheUserIsThere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := withRunningJobs(20)
		w := s.watch(t, policy{}, Scope{})
		atTheKeys := func(seconds int) {
			for range seconds / 2 {
				pass(t, w, 2*time.Second)
				w.Touch()
			}
		}
		atTheKeys(60)
		same(t, "samples while the cursor moves", s.count("sample"), 0)
		w.Focus(s.queue[6])
		same(t, "samples shown at once", len(pass(t, w, 0).Snapshots[0].UseOf(s.queue[6])), 1)
		atTheKeys(58)
		same(t, "its samples in a minute", s.count("use of 7"), 6)
		same(t, "all samples", s.count("sample"), 6)
	})
}

func TestHoppingFromJobToJobIsPaced(t *testing.T) {
	for floor, want := range map[time.Duration]int{0: 10, 30 * time.Second: 1} {
		synctest.Test(t, func(t *testing.T) {
			s := withRunningJobs(20)
			w := s.watch(t, policy{minInterval: floor}, Scope{})
			for _, next := range s.queue {
				w.Touch()
				w.Focus(next)
				pass(t, w, 990*time.Millisecond)
			}
			same(t, fmt.Sprint("samples in 20 s with a floor of ", floor), s.count("sample"), want)
		})
	}
}

func TestAnotherUsersJobIsNotAskedAbout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := withRunningJobs(1)
		s.queue[0].User = "bob"
		w := s.watch(t, policy{}, Scope{All: true})
		w.Focus(s.queue[0])
		pass(t, w, time.Hour)
		same(t, "samples", s.count("sample"), 0)
	})
}

func TestAnArrayHasOneTurnAsAJobDoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := withRunningJobs(0)
		for task := range 100 {
			s.run(fmt.Sprint("1_", task))
		}
		s.run("2")
		pass(t, s.watch(t, policy{}, Scope{}), time.Minute)
		same(t, "samples of the job after the array", s.count("use of 2"), 1)
	})
}

func TestSamplingThatKeepsFailingRests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := withRunningJobs(1)
		s.fails = true
		w := s.watch(t, policy{}, Scope{})
		w.Focus(s.queue[0])
		for range 150 {
			pass(t, w, 2*time.Second)
			w.Touch()
		}
		same(t, "tries in five minutes", s.count("sample"), maxFailedSamples)
	})
}
