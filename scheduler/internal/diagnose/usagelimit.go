package diagnose

import (
	"cmp"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/capacity"
)

func (r *report) usageLimit() {
	var queue model.Queue
	if queues := r.ownQueues(); len(queues) > 0 {
		queue = queues[0]
	}
	for _, bound := range capacity.Binding(r.job, queue, r.Limits) {
		countsRunningJobs := !bound.OnRequest() && bound.Resource != model.QueuedJobs
		if countsRunningJobs {
			r.sayIfExhausted(bound)
		}
	}
	if r.job.LimitKind == model.BudgetLimit {
		r.advise("It starts when the budget is renewed or raised. Ask %s.", r.admins())
	} else {
		r.advise("It starts by itself when enough of those jobs end. " +
			"Cancel one that you do not need to start it sooner.")
	}
}

// sayIfExhausted names a limit that has no room left for the job, and the jobs that use it up.
func (r *report) sayIfExhausted(bound capacity.Bound) {
	holders, counted := r.holders(bound)
	bound.Used = cmp.Or(bound.Used, counted) // the scheduler's own count goes first
	if !r.job.Request().Exhausts(bound.Limit) {
		return
	}
	used := capacity.Quantity(bound.Resource, bound.Used.Or(0))
	switch {
	case len(holders) == 0:
		r.say("%s; %s in use.", bound, used)
	case len(holders) == 1 && bound.Used == counted:
		r.say("%s; job %s is using it.", bound, holders[0])
	default:
		examples := strings.Join(firstFew(holders, 3), ", ")
		r.say("%s; %s in use, by %s such as %s.", bound, used, model.Plural(len(holders), "job"), examples)
	}
}

// holders lists the running jobs that count against a limit, and adds up what they use.
func (r *report) holders(bound capacity.Bound) (ids []string, used model.Opt[int64]) {
	candidates := r.Rivals
	if countsOneUser(bound) {
		candidates = r.Related
	}
	for _, other := range candidates {
		if !other.State.Active() || !shareLimit(bound, r.job, other) {
			continue
		}
		if amount, known := other.Request().Asks(bound.Limit); known && amount > 0 {
			ids = append(ids, other.ID)
			used = used.Plus(model.Some(amount))
		}
	}
	return ids, used
}

func countsOneUser(bound capacity.Bound) bool { return bound.Per == model.PerUser || bound.User != "" }

// shareLimit reports whether another job draws on a limit that binds this one.
func shareLimit(bound capacity.Bound, job, other *model.Job) bool {
	switch {
	case countsOneUser(bound) && other.User != job.User:
		return false
	case bound.Account != "" && other.Account != bound.Account:
		return false
	case bound.OfQueue():
		return other.Queue == job.Queue
	}
	return bound.QOS == "" || other.QOS == bound.QOS
}
