package scheduler

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
)

// stoppable gives stops that beat, and a function during which they do not, as in a process that is stopped.
func stoppable(t *testing.T) (s *stops, stopFor func(time.Duration)) {
	s = newStops()
	var halt context.CancelFunc
	run := func() {
		var running context.Context
		running, halt = context.WithCancel(t.Context())
		go s.watch(running)
	}
	run()
	return s, func(span time.Duration) {
		halt()
		time.Sleep(span)
		run()
	}
}

func TestAStopIsNotTakenForASlowCommand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, stopFor := stoppable(t)
		_, cost := s.measureCost(t.Context())
		time.Sleep(20 * time.Second)
		same(t, "the rest after a slow command", time.Until(restAfter(cost(), restFactor)), 200*time.Second)
		stopFor(time.Hour)
		same(t, "after a stop", time.Until(restAfter(cost(), restFactor)), 0)
		_, cost = s.measureCost(t.Context())
		time.Sleep(time.Second)
		same(t, "the next command", cost(), time.Second)
	})
}

func TestAWindowThatWasStoppedInItsPollShowsItsAgeAndAsksAgain(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		c := d.process()
		var stopFor func(time.Duration)
		c.stops, stopFor = stoppable(t)
		fleet := &Fleet{hosts: []*host{{name: c.Name, shell: d, clusters: []*Cluster{c}}}}
		w := &window{Watch: fleet.Watch(t.Context(), Scope{}, time.Minute), t: t}
		time.Sleep(time.Second)
		d.edit(func() { d.takes = 25 * time.Second })
		time.Sleep(time.Minute)
		d.edit(func() { d.takes = 0 })
		stopFor(23 * time.Second)
		time.Sleep(2 * time.Second)
		same(t, "the age of its rows", time.Since(w.shows().Polled).Round(time.Second), 26*time.Second)
		time.Sleep(35 * time.Second)
		same(t, "polls a minute after that one began", d.count("jobs"), 3)
	})
}

func TestAWaitThatWasStoppedInARoundKeepsItsPace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, stopFor := stoppable(t)
		r := newRounds([]*Cluster{{Scheduler: model.Slurm, stops: s}})
		_ = r.ask(t.Context(), func(context.Context, *Cluster) error {
			stopFor(time.Hour)
			return nil
		})
		start := time.Now()
		r.rest(t.Context(), briskInterval)
		same(t, "the rest", time.Since(start), briskInterval)
	})
}
