package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hpcq/internal/sleep"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

// A refused login is tried again after each of these. Sites commonly ban at five failures in ten minutes.
var loginDelays = []time.Duration{15 * time.Second, 2 * time.Minute, 10 * time.Minute, 30 * time.Minute}

// rounds asks some clusters again and again with nobody watching. It backs off in an outage, and logs in again.
type rounds struct {
	clusters []*Cluster
	pace     pace
	refused  map[shell.Shell]*refusedLogin // by host, whose clusters share a login
}

// refusedLogin is a host that has refused every login since it last answered.
type refusedLogin struct {
	failure Failure
	times   int
	retryAt time.Time // zero while a try is under way
	forGood bool
}

func newRounds(clusters []*Cluster) *rounds {
	r := &rounds{clusters: clusters, refused: map[shell.Shell]*refusedLogin{}}
	for _, c := range clusters {
		r.pace.floor = max(r.pace.floor, c.policy.minInterval)
	}
	return r
}

// ask puts a question to every cluster at once, and returns the first failure.
func (r *rounds) ask(ctx context.Context, question func(context.Context, *Cluster) error) error {
	asked := time.Now()
	for host, login := range r.refused {
		if !asked.Before(login.retryAt) {
			login.retryAt = time.Time{}
			host.Retry()
		}
	}
	timed, cost := MeasureCost(ctx)
	_, failures := Gather(r.clusters, func(c *Cluster) ([]struct{}, error) { return nil, question(timed, c) })
	if ctx.Err() != nil {
		return nil
	}
	r.noteLogins(failures)
	if len(failures) > 0 {
		r.pace.failures++
		return failures[0]
	}
	r.pace.failures = 0
	wasStopped := func(c *Cluster) bool { return c.stops.anySince(asked) }
	if !slices.ContainsFunc(r.clusters, wasStopped) {
		r.pace.took = cost()
	}
	return nil
}

func (r *rounds) noteLogins(failures []Failure) {
	byCluster := map[string]Failure{}
	for _, failure := range failures {
		byCluster[failure.Cluster] = failure
	}
	stillRefused := map[shell.Shell]*refusedLogin{}
	for _, c := range r.clusters {
		failure := byCluster[c.Name]
		link, unreached := errors.AsType[*shell.LinkError](failure.Err)
		login := cmp.Or(stillRefused[c.shell], r.refused[c.shell])
		if unreached && link.Final {
			login = cmp.Or(login, &refusedLogin{})
			login.note(failure, link.MayPass)
		}
		if unreached && login != nil {
			stillRefused[c.shell] = login
		}
	}
	r.refused = stillRefused
}

// note counts a refusal once, though every command fails with it until the next try.
func (l *refusedLogin) note(failure Failure, mayPass bool) {
	if !l.retryAt.IsZero() || l.forGood {
		return
	}
	l.failure = failure
	l.times++
	l.forGood = !mayPass || l.times > len(loginDelays)
	if !l.forGood {
		l.retryAt = time.Now().Add(loginDelays[l.times-1])
	}
}

// hopeless says why more rounds cannot help, if they cannot.
func (r *rounds) hopeless() error {
	for _, c := range r.clusters {
		if login := r.refused[c.shell]; login != nil && login.forGood {
			tries := model.Plural(login.times, "failed login")
			advice := fmt.Errorf("gave up after %s; nothing was cancelled, so wait again once ssh works", tries)
			return errors.Join(login.failure, advice)
		}
	}
	return nil
}

// rest waits for the next round. It reports false if the context ended first.
func (r *rounds) rest(ctx context.Context, interval time.Duration) bool {
	r.pace.fixed = interval
	pause := r.pace.interval()
	for _, login := range r.refused {
		if !login.retryAt.IsZero() {
			pause = min(pause, time.Until(login.retryAt))
		}
	}
	return sleep.For(ctx, max(pause, r.pace.shortest()))
}
