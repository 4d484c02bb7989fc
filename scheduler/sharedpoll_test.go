package scheduler

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/cache"
	"hpcq/scheduler/internal/progress"
	"hpcq/scheduler/internal/share"
)

func longRunning(id int) *model.Job {
	running := job(strconv.Itoa(id), model.Running)
	running.Elapsed = model.Some(time.Hour)
	return running
}

func inError(id int) *model.Job {
	errored := job(strconv.Itoa(id), model.Errored)
	errored.Cause = model.ErrorState
	return errored
}

func TestFiveIdleWindowsAndAStatusBarKeepToThreeCommandsAMinute(t *testing.T) {
	for name, churnEvery := range map[string]int{"lively": 7, "hectic": 1} {
		t.Run(name, func(t *testing.T) {
			atDesk(t, func(t *testing.T, d *desk) {
				const minutes = 25
				// A job stays for two turns, so that some poll sees it.
				setQueue := func(turn int) {
					d.edit(func() {
						d.queue = []*model.Job{
							longRunning(1), longRunning(2), longRunning(100 + turn), longRunning(101 + turn),
							job(strconv.Itoa(200+turn), model.Pending), inError(300 + turn/2),
						}
						if turn > 0 {
							d.ended = append(d.ended, job(strconv.Itoa(99+turn), model.Failed))
						}
					})
				}
				setQueue(0)
				windows := d.openFive()
				start, turns := time.Now(), 0
				for minute := 1; minute <= minutes; minute++ {
					if minute%churnEvery == 0 {
						turns++
						setQueue(turns)
					}
					d.withBar(time.Minute)
				}
				perMinute := float64(d.since(start, "command")) / minutes
				t.Logf("%.2f commands a minute", perMinute)
				if perMinute > 2.5 {
					t.Errorf("%.2f commands a minute, which leaves too little of the three for bursts", perMinute)
				}
				if polls := d.since(start, "jobs"); polls < minutes-1 || polls > minutes+1 {
					t.Errorf("%d polls in %d minutes", polls, minutes)
				}
				time.Sleep(8 * time.Minute)
				for _, w := range windows {
					w.shows() // takes in what has been told
					failures := only(w.told, func(job *model.Job) bool { return job.State == model.Failed })
					same(t, "failures told", len(failures), turns)
				}
				// The failures go first, and may have spent the budget.
				time.Sleep(2 * spareRequestEvery)
				for _, w := range windows {
					shown := w.shows()
					errored := only(shown.Jobs, func(job *model.Job) bool { return job.State == model.Errored })
					same(t, "the cause", errored[0].Why, "can't chdir")
					same(t, "the nodes have been listed meanwhile", shown.NodesPolled.After(start), true)
					same(t, "the nodes", shown.Nodes[0].CPUs, model.Some(64))
					same(t, "some use is known", len(shown.UseOf(shown.Jobs[0])) > 0, true)
				}
			})
		})
	}
}

func TestOneRequestTellsFiveIdleWindowsOfAnEnd(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.queue = []*model.Job{job("1", model.Running)}
		windows := d.openFive()
		time.Sleep(30 * time.Minute)
		start := time.Now()
		d.edit(func() { d.queue, d.ended = nil, []*model.Job{job("1", model.Failed)} })
		time.Sleep(70 * time.Second)
		for _, w := range windows {
			same(t, "rows", rows(w.shows().Jobs), "1 failed")
			same(t, "told", rows(w.told), "1 failed")
		}
		same(t, "readings of the history", d.since(start, "history"), 1)
	})
}

func TestIdleWindowsReadTheRulesOnceForAll(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		windows := d.openFive()
		start := time.Now()
		tooLarge := job("1", model.Pending)
		tooLarge.Queue, tooLarge.CPUs, tooLarge.Nodes = "cpu", model.Some(999), model.Some(1)
		d.edit(func() { d.queue = []*model.Job{tooLarge} })
		time.Sleep(90 * time.Minute)
		for _, w := range windows {
			same(t, "it is marked", w.shows().Jobs[0].Stuck != "", true)
		}
		same(t, "readings of the rules", d.since(start, "scontrol show partition"), 1)
	})
}

func TestEachWindowKeepsItsOwnPaceAndShowsTheTrueAge(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		paces := []time.Duration{4 * time.Second, 25 * time.Second, time.Minute}
		var windows []*window
		for _, interval := range paces {
			windows = append(windows, d.open(interval))
			time.Sleep(1300 * time.Millisecond)
		}
		start := time.Now()
		for range 300 {
			time.Sleep(time.Second)
			for i, w := range windows {
				polled := w.shows().Polled
				if age := time.Since(polled); age > paces[i]+time.Second {
					t.Fatalf("a window with a pace of %v shows a poll of %v ago", paces[i], age)
				}
				const took = 50 * time.Millisecond
				if d.since(polled.Add(-took), "jobs") == d.since(polled.Add(took), "jobs") {
					t.Fatalf("no poll was made at %v", polled)
				}
			}
		}
		if polls := d.since(start, "jobs"); polls > 300/4+1 {
			t.Errorf("%d polls, which is more than the fastest window makes alone", polls)
		}
	})
}

func TestALaunchARefreshAndAnotherScopeAskForThemselves(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.open(time.Minute)
		time.Sleep(time.Second)
		second := d.open(time.Minute)
		time.Sleep(time.Second)
		same(t, "polls after a second launch", d.count("jobs"), 2)
		_, _ = d.bar(time.Second / 2)
		time.Sleep(time.Millisecond)
		second.Refresh()
		time.Sleep(time.Second)
		same(t, "polls after a bar's and a refresh", d.count("jobs"), 4)
		_, _ = d.bar(time.Second / 2)
		second.SetScope(Scope{All: true})
		time.Sleep(time.Second)
		same(t, "polls after a bar's and a wider scope", d.count("jobs"), 6)
	})
}

// claimPoll stands for a running window that is in the middle of a poll.
func (d *desk) claimPoll() (*cache.Claim, cache.Key) {
	key := d.process().pollKey(backend.Query{User: "alice"}, false)
	claim, _ := d.store.Claim(d.t.Context(), key)
	d.t.Cleanup(claim.Release)
	return claim, key
}

func TestARefreshWhileAnotherWindowPollsIsNotAnsweredByThat(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		w := d.open(10 * time.Second)
		time.Sleep(9 * time.Second)
		claim, key := d.claimPoll()
		header := cache.NewHeader(time.Now(), time.Second)
		time.Sleep(2 * time.Second)
		w.Refresh()
		d.store.KeepListing(key, header, &model.Listing{}, claim)
		time.Sleep(time.Second)
		same(t, "polls", d.count("jobs"), 2)
	})
}

func TestAWindowWhosePollHangsHoldsOthersUpOnlyBriefly(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.claimPoll()
		d.open(10 * time.Second)
		time.Sleep(time.Second)
		same(t, "polls at launch", d.count("jobs"), 1)
		time.Sleep(10*time.Second + leastPatience)
		same(t, "polls", d.count("jobs"), 2)
	})
}

func TestAPollThatWasStoppedHalfwaySlowsNoOtherWindow(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		w := d.open(time.Minute)
		time.Sleep(59 * time.Second)
		claim, key := d.claimPoll()
		began := time.Now().Add(-40 * time.Second)
		d.store.KeepListing(key, cache.NewHeader(began, 40*time.Second), &model.Listing{}, claim)
		time.Sleep(2 * time.Second)
		same(t, "the age of what it took", time.Since(w.shows().Polled), 42*time.Second)
		time.Sleep(19 * time.Second)
		same(t, "polls a minute after that one began", d.count("jobs"), 2)
	})
}

func TestAPollFromBeforeAnActionIsNotTaken(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.queue, d.do = []*model.Job{job("1", model.Running)}, d.remove
		w := d.open(10 * time.Second)
		time.Sleep(5 * time.Second)
		_, _ = d.bar(time.Second)
		time.Sleep(time.Second)
		w.Apply(cancel(t, w.fleet, job("1", model.Running)))
		before := d.count("jobs")
		for range 5 {
			time.Sleep(time.Second)
			same(t, "rows", rows(w.shows().Jobs), "1 cancelled")
		}
		same(t, "polls of its own", d.count("jobs")-before, 1)
	})
}

func TestADamagedListingStaysDamaged(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.queue = []*model.Job{job("1", model.Running), job("2", model.Running)}
		windows := d.openFive()
		d.edit(func() { d.queue, d.unreadable = d.queue[:1], 1 })
		time.Sleep(time.Minute)
		polls := d.count("jobs")
		for _, w := range windows {
			same(t, "it says so", strings.Contains(w.shows().Warning, "1 record could not be read"), true)
			same(t, "jobs told of", len(w.told), 0)
		}
		jobs, err := d.bar(2 * time.Minute)
		same(t, "the bar's jobs", rows(jobs), "1 running")
		same(t, "the bar knows", errors.Is(err, ErrIncomplete), true)
		same(t, "polls for the bar", d.count("jobs"), polls)
	})
}

func TestADeadSchedulerIsLeftInPeaceAndEveryoneSeesItComeBack(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.queue = []*model.Job{job("1", model.Running)}
		windows := d.openFive()
		d.edit(func() { d.down = errors.New("no controller") })
		d.withBar(10 * time.Minute)
		start := time.Now()
		d.withBar(20 * time.Minute)
		if commands := d.since(start, "command"); commands > 3*20 {
			t.Errorf("%d commands in 20 minutes", commands)
		}
		_, err := d.bar(time.Minute)
		same(t, "the bar fails", err != nil && err.Error() == "no controller", true)
		for _, w := range windows {
			same(t, "it shows the failure", w.shows().Err != nil, true)
			same(t, "its rows", rows(w.shows().Jobs), "1 running")
		}
		d.edit(func() { d.down = nil })
		time.Sleep(maxBackOff + time.Second)
		for _, w := range windows {
			same(t, "afterwards", w.shows().Err, nil)
		}
		_, err = d.bar(time.Minute)
		same(t, "the bar afterwards", err, nil)
	})
}

func TestMaxAgeGivesNothingOlder(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.takes = 10 * time.Second
		var prompts sync.WaitGroup
		for range 10 {
			prompts.Go(func() { _, _ = d.bar(time.Minute) })
		}
		prompts.Wait()
		same(t, "polls for ten prompts", d.count("jobs"), 1)
		d.edit(func() { d.queue = []*model.Job{inError(1)} })
		time.Sleep(49 * time.Second)
		jobs, _ := d.bar(time.Minute)
		same(t, "just under a minute after it began", rows(jobs), "")
		time.Sleep(time.Second)
		jobs, _ = d.bar(time.Minute)
		same(t, "just over", rows(jobs), "1 errored")
		for range 3 {
			jobs, _, _ = d.process().Jobs(WithMaxAge(t.Context(), time.Minute), Scope{})
			same(t, "its cause", jobs[0].Why, "can't chdir")
		}
		same(t, "commands", d.count("command"), 3)
	})
}

func TestWithoutMaxAgeACommandNeitherTakesNorLeaves(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		_, _, _ = d.process().Jobs(t.Context(), Scope{})
		_, _ = d.bar(time.Minute)
		_, _, _ = d.process().Jobs(t.Context(), Scope{})
		same(t, "polls", d.count("jobs"), 3)
	})
}

func TestAnotherWindowsPollEndsTheMemoryOfACause(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		c := d.process()
		d.queue = []*model.Job{inError(1)}
		_, _, _ = c.Jobs(t.Context(), Scope{})
		d.edit(func() { d.queue = []*model.Job{job("1", model.Pending)} })
		_, _ = d.bar(time.Minute)
		_, _, _ = c.Jobs(WithMaxAge(t.Context(), time.Minute), Scope{})
		same(t, "polls", d.count("jobs"), 2)
		d.edit(func() { d.queue = []*model.Job{inError(1)} })
		_, _, _ = c.Jobs(t.Context(), Scope{})
		same(t, "requests for causes", d.count("causes"), 2)
	})
}

// extentTerms notes how old an answer about an array's extent may be.
type extentTerms struct {
	backend.Backend
	since *time.Time
}

func (e extentTerms) Extents(ctx context.Context, _ []*model.Job) (map[string]backend.Extent, error) {
	terms, _ := share.TermsOf(ctx)
	*e.since = terms.Since
	return nil, nil
}

func TestAnArraysExtentIsNoOlderThanTheListingThoughItsSweepIs(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		var since time.Time
		c := d.process()
		c.backend = extentTerms{c.backend, &since}
		p := (&Watch{}).newPoller(nil, Snapshot{Cluster: c})
		p.listed.Began = time.Now()
		p.tracker.listed = []*model.Job{job("7_1", model.Completed)}
		p.tracker.followArrays(time.Now())
		p.tracker.arrays["7"].past, p.tracker.arrays["7"].wantsExtent = &progress.Past{}, true
		p.fetchOwnOutcomes(share.With(t.Context(), share.Terms{Since: time.Now().Add(-keepEnded)}))
		same(t, "the oldest answer", since, p.listed.Began)
	})
}
