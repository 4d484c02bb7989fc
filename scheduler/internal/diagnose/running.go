package diagnose

import "hpcq/parse/model"

func (r *report) running() {
	if r.job.Shape != model.Whole {
		r.hosts()
		r.timeUsed()
	}
	if r.job.State == model.Suspended {
		r.advise("It keeps its place and goes on when it is resumed. If that takes long, ask %s.", r.admins())
	}
	if r.Detail.Restarts > 0 {
		r.say("It has been restarted %s.", model.Plural(r.Detail.Restarts, "time"))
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

func (r *report) timeUsed() {
	elapsed, known := r.job.Elapsed.Get()
	if !known {
		return
	}
	if limit, limited := r.job.Limit.Get(); limited && elapsed < limit {
		r.say("It has used %s of its %s, so it has at most %s left.",
			model.Span(elapsed), model.Span(limit), model.Span(limit-elapsed))
	} else {
		r.say("It has run for %s.", model.Span(elapsed))
	}
}
