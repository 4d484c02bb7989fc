package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/judge"
)

// editCommand is the hpcq edit that makes the amendment. It is empty unless that would let the job's request start.
func (r *report) editCommand(to model.Amendment) string {
	ask := r.judge.AskOf(r.job)
	if r.Suggest == nil || ask == nil || to.IsZero() || r.judge.Request(ask.Amended(to, 0)).Outlook != model.Starts {
		return ""
	}
	return r.Suggest(slices.Concat([]string{"edit", r.job.ID}, to.Flags())...)
}

// adviseRequest says how to give the job another request: by an edit, which keeps its place, if it can have one.
func (r *report) adviseRequest(request string) {
	nearest := r.withinLimits()
	command := r.editCommand(nearest)
	refusal, isDeadEnd := r.newRefusal(nearest)
	switch {
	case command != "" && r.Fix != nil && r.Fix.To == nearest:
		r.advise("Change its request in place, with the fix below or with values of your own: %s", command)
	case command != "":
		r.advise("Change its request in place: %s", command)
	case isDeadEnd:
		r.adviseOnCluster("No edit of its size will do, since %s. Submit it again with %s instead%s.",
			refusal.Words, request, r.orElsewhere())
	case r.Suggest != nil:
		r.advise("Give it %s: run %s with --time, --mem, --cpus or --gpus.", request, r.Suggest("edit", r.job.ID))
	default:
		r.adviseOnCluster("Submit it again with %s%s.", request, prefixed(", or to queue ", r.otherQueues()))
	}
}

// newRefusal finds a rule against the amended request that the job does not break as it is.
func (r *report) newRefusal(to model.Amendment) (refusal judge.Refused, found bool) {
	ask := r.judge.AskOf(r.job)
	if ask == nil {
		return refusal, false
	}
	standing := r.ruling.Phrases(r.Now)
	for _, obstacle := range r.judge.Request(ask.Amended(to, 0)).Deciding() {
		refusal, found = obstacle.(judge.Refused)
		if found && refusal.Gate == rules.RequestGate && !slices.Contains(standing, refusal.Words) {
			return refusal, true
		}
	}
	return refusal, false
}

// adviseUnnamedChange is for a request that the scheduler rejects, where the rules do not show what would do.
func (r *report) adviseUnnamedChange() {
	const wanted = "a request that its queue accepts"
	if r.Suggest != nil {
		r.adviseRequest(wanted)
		return
	}
	r.adviseOnCluster("Waiting will not help. Edit it, or submit it again, with %s.", wanted)
}

func (r *report) adviseOtherAccess() {
	const wanted = "an account and QOS that its queue takes"
	if r.Suggest == nil {
		r.adviseOnCluster("Submit it again with %s, or ask %s for access%s.", wanted, r.admins(), r.orElsewhere())
		return
	}
	r.advise("Give it %s: run %s with --account or --qos. Or ask %s for access.",
		wanted, r.Suggest("edit", r.job.ID), r.admins())
}

// adviseMove gives the edit that takes the job to a queue where it would start as it is, if there is one.
func (r *report) adviseMove() {
	ask := r.judge.AskOf(r.job)
	if r.Suggest == nil || ask == nil {
		return
	}
	if queues := firstFew(r.judge.Elsewhere(*ask), 3); len(queues) > 0 {
		command := r.editCommand(model.Amendment{Queue: queues[0]})
		r.advise("Or move it to queue %s, where it starts as it is: %s", strings.Join(queues, " or "), command)
	}
}

// shorterTime is how to give the job that limit: an edit, or else the scheduler's flag, ending a sentence.
func (r *report) shorterTime(limit time.Duration) string {
	return cmp.Or(r.editCommand(model.Amendment{Time: limit}), r.timeFlag(limit)+".")
}

// withinLimits is the nearest request that meets the limits for each job which this one breaks.
func (r *report) withinLimits() model.Amendment {
	var to model.Amendment
	nearest := map[model.Resource]int64{}
	for _, obstacle := range r.ruling.Deciding() {
		over, isOver := obstacle.(judge.OverLimit)
		if !isOver || over.Per == model.PerNode {
			continue
		}
		value, seen := nearest[over.Resource]
		if isTighter := over.Minimum == (over.Value > value); !seen || isTighter {
			nearest[over.Resource] = over.Value
		}
	}
	to.Time = time.Duration(nearest[model.WallTime]) * time.Second
	to.Memory = model.Bytes(nearest[model.Memory])
	// The scheduler would have to share these out, which it can only do evenly.
	pieces := int64(max(1, r.ruling.Ask.PieceCount()))
	if cpus := nearest[model.CPUs]; cpus%pieces == 0 {
		to.CPUs = int(cpus)
	}
	if gpus := nearest[model.GPUs]; gpus > 0 {
		to.GPUs = model.Some(int(model.RoundUp(gpus, int64(r.ruling.Ask.FewestNodes()))))
	}
	return to
}
