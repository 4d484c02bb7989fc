package diagnose

import (
	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/warn"
)

func (r *report) running() {
	switch {
	case r.job.Shape == model.Whole:
	case r.job.Cause == model.Leaving:
		r.leaving()
	default:
		r.hosts()
		r.timeUsed()
	}
	if len(r.Down) > 0 {
		r.onDownNodes()
	}
	if r.job.State == model.Suspended {
		r.advise("It keeps its place and goes on when it is resumed. If that takes long, ask %s.", r.admins())
	}
}

// leaving is for a job that has been ended, to which its time limit no longer matters.
func (r *report) leaving() {
	now := model.TimeOf(r.Now)
	r.hosts()
	if took, timed := now.Since(r.job.LeavingSince).Get(); timed {
		r.say("It was ended %s ago, and is being cleaned up.", model.Span(took))
	} else {
		r.say("It has been ended, and is being cleaned up.")
	}
	switch {
	case r.job.IsStuckLeaving(now):
		r.Summary = "Ended, but stuck completing"
		r.advise("That should have taken moments. Tell %s: the node's epilog, or a process of the job, may hang.",
			r.admins())
	case len(r.Down) == 0:
		r.advise("Nothing to do, unless it stays for more than %s: then tell %s.",
			model.Span(model.LongestCleanUp), r.admins())
	}
}

// hosts says where the job runs: in the summary, unless that gives a reason.
func (r *report) hosts() {
	if r.job.Hosts == "" {
		return
	}
	if r.job.Why == "" {
		r.Summary += " on " + string(r.job.Hosts)
	} else {
		r.say("It is on %s.", r.job.Hosts)
	}
}

func (r *report) onDownNodes() {
	var names []string
	for _, node := range r.Down {
		names = append(names, node.Name)
	}
	which := string(model.JoinHosts(names))
	if len(r.job.Hosts.Names()) == 1 {
		which = "that node"
	}
	r.Summary += ", but " + which + pick.If(len(names) == 1, " is down", " are down")
	if first := r.Down[0]; first.Reason != "" {
		r.say("The scheduler says of %s: %s.", first.Name, first.Reason)
	}
	r.advise("%s", warn.DownNodeAdvice(r.Contact))
}

func (r *report) timeUsed() {
	elapsed, known := r.job.Elapsed.Get()
	if !known {
		return
	}
	if limit, limited := r.job.Limit.Get(); limited && elapsed < limit {
		r.say("It has used %s of its %s, so it has at most %s left.",
			model.Span(elapsed), model.Span(limit), model.Span(limit-elapsed))
	} else {
		// A column of minutes shows no time at all for the first.
		r.say("It has run for %s.", pick.If(elapsed == 0, "under a minute", model.Span(elapsed)))
	}
}
