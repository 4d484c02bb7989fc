package scheduler

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

// Check is one step of Doctor.
type Check struct {
	Subject string // a host or cluster
	Step    string
	Found   string
	Err     error
	Advice  string // what to do, where Err does not say
	// Lacking says that hpcq works, but without what the step looked for.
	Lacking bool
}

// Doctor tries each thing that hpcq needs, in order, and reports as it goes.
func (f *Fleet) Doctor(ctx context.Context, report func(Check)) {
	for _, h := range f.hosts {
		if h.live && !checkHost(ctx, h, report) {
			continue
		}
		clusters, err := f.open(ctx, h)
		if err != nil {
			report(Check{Subject: h.name, Step: "scheduler", Err: err})
		}
		for _, c := range clusters {
			c.check(ctx, report)
		}
	}
	if !f.options.Demo && f.options.Saved == nil {
		found, isBroken := f.cacheState(ctx)
		report(Check{Subject: "this machine", Step: "cache", Found: found, Lacking: isBroken})
	}
}

// cacheState is never a failure, since hpcq works without a cache.
func (f *Fleet) cacheState(ctx context.Context) (found string, isBroken bool) {
	if f.cache == nil {
		return "turned off", false
	}
	folder, err := f.cache.Check(ctx)
	if err != nil {
		return "none, so each launch and each window asks the scheduler: " + err.Error(), true
	}
	return "works, in " + folder, false
}

func checkHost(ctx context.Context, h *host, report func(Check)) bool {
	start := time.Now()
	facts, err := h.shell.Survey(ctx, survey())
	if h.link != nil && h.link.HandedOff() != "" {
		report(Check{Subject: h.name, Step: "login", Found: "handed to the system's ssh: " + h.link.HandedOff()})
	}
	if _, isLink := errors.AsType[*shell.LinkError](err); isLink && !errors.Is(err, shell.ErrNoShell) {
		report(Check{Subject: h.name, Step: "connection", Err: err})
		return false
	}
	report(Check{Subject: h.name, Step: "connection", Found: "reached in " + brief(time.Since(start))})
	found := fmt.Sprintf("runs as %s on %s", facts.User, facts.Host)
	if facts.Skew != 0 {
		found += fmt.Sprintf("; its clock is %s off, which hpcq allows for", model.Span(facts.Skew.Abs()))
	}
	if facts.LoginEndedEarly {
		found += "; your start-up files end early, so only what they had exported by then is used, " +
			"and anything more needs a `setup` line"
	}
	report(Check{Subject: h.name, Step: "shell", Found: found, Err: err})
	return err == nil
}

func brief(d time.Duration) string { return d.Round(time.Millisecond).String() }

func (c *Cluster) check(ctx context.Context, report func(Check)) {
	step := func(name, found string, err error, advice string) {
		report(Check{Subject: c.Name, Step: name, Found: found, Err: err, Advice: advice})
	}
	version, err := c.backend.Version(ctx)
	step("scheduler", c.Scheduler.Title()+": "+strings.TrimSpace(version), err,
		"Check that its commands work in a login shell.")

	start := time.Now()
	jobs, _, err := c.Jobs(ctx, Scope{})
	step("poll", fmt.Sprintf("%s of yours in %s", model.Plural(len(jobs), "job"), brief(time.Since(start))), err,
		"The scheduler may be down or busy. Try again, and tell the admins if it lasts.")

	nodes, err := c.Nodes(ctx)
	step("nodes", model.Plural(len(nodes), "node"), err, "Jobs can still be watched; nodes, queues and fit cannot.")

	ended, err := c.History(ctx, Scope{}, time.Hour)
	found := model.Plural(len(ended), "job") + " of yours ended in the last hour"
	if errors.Is(err, ErrNoHistory) {
		found = "none: there is no history, and a job that leaves the queue may have an unknown outcome"
		err = nil
	}
	step("accounting", found, err, "The queue can still be watched; history cannot. Tell the admins if it lasts.")

	if site := c.policy; site != (policy{}) {
		const settings = "min_interval %s, read_only %t, support_contact %q, cache %t"
		found := fmt.Sprintf(settings, site.minInterval, site.readOnly, site.contact, !site.noCache)
		step("site policy", found, nil, "")
	}
}
