package diagnose

import (
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/judge"
)

// stuck gives a next step for each thing that keeps the job from ever starting.
func (r *report) stuck() {
	var changes []string // to the request
	for _, obstacle := range r.ruling.Deciding() {
		switch o := obstacle.(type) {
		case judge.Word:
			r.stuckByWord()
		case judge.OverLimit:
			changes = append(changes, r.requestThatMeets(o.Limit))
		case judge.NoFit:
			changes = append(changes, "a request that the queue's nodes can meet")
		case judge.Refused:
			r.refused(o.Refusal)
		case judge.AtLimit:
			r.advise("It starts when the budget is renewed or raised. Ask %s.", r.admins())
		case judge.NodesOut:
			r.advise("It starts when those nodes are back. Ask %s when that will be%s.", r.admins(), r.orElsewhere())
			r.nodesInError(o)
		case judge.Reserved:
			r.advise("Ask %s for a place in %s%s.", r.admins(), o.Name, r.orElsewhere())
		case judge.Behind:
			r.stuckBehind(o)
		default:
			r.cannotStartAsItIs()
		}
	}
	if len(changes) > 0 {
		r.offerToMeetLimits()
		r.adviseRequest(strings.Join(slices.Compact(changes), " and "))
	}
	if len(changes) > 0 || slices.ContainsFunc(r.ruling.Deciding(), belongsToQueue) {
		r.adviseMove()
	}
	r.Next = slices.Compact(r.Next)
}

// belongsToQueue picks out the obstacles that another queue may not have, beside those that adviseRequest is for.
func belongsToQueue(obstacle judge.Obstacle) bool {
	switch obstacle.(type) {
	case judge.Refused, judge.NodesOut, judge.Reserved:
		return true
	}
	return false
}

// stuckByWord goes by the scheduler's own state and reason.
func (r *report) stuckByWord() {
	switch r.job.Cause {
	case model.QueueStopped:
		r.refused(rules.Refusal{Gate: rules.QueueClosed})
	case model.RequestLimit:
		r.adviseUnnamedChange()
	case model.NeverFits:
		if r.Detail.Restarts > 0 {
			r.say("It has been started before, so a node did suit it then. That node may have failed or gone since.")
		}
		r.adviseUnnamedChange()
	case model.NotAllowed:
		r.refused(rules.Refusal{Gate: rules.AccountGate})
	case model.UserHold:
		r.advise("It stays in the queue until the hold is released.")
		r.offer(model.Fix{Change: model.Change{Action: model.Release}, Title: "release the hold"})
	case model.AdminHold:
		r.advise("Only an admin can release it. Ask %s.", r.admins())
	case model.BadWorkDir, model.BadOutput:
		r.badPath()
	case model.LaunchFailed:
		r.say("The scheduler tried to start it and could not. That is usually a fault of the node or of a file system.")
		r.adviseOnCluster("Check that its working and output folders exist, then release it. "+
			"If it fails again, tell %s.", r.admins())
		if r.job.Holds.NeedAdmin() {
			r.advise("Only an admin can release it. Ask %s.", r.admins())
		}
		r.offer(model.Fix{Change: model.Change{Action: model.Release}, Title: "release it for another try"})
	case model.BadInput:
		r.adviseOnCluster("Check that the files to be staged in exist, and that the node can copy them.")
		if retry := r.job.Estimated; retry > model.TimeOf(r.Now) {
			r.say("The server tries again at %s, and fails again unless the cause is gone.", model.Moment(retry, r.Now))
		}
	case model.BadShell:
		r.badShell()
	case model.NodeFailed:
		r.nodeCouldNotStartIt()
	case model.ErrorState:
		r.advise("Remove the cause, then clear the error. If the cause remains, the job errors again.")
		r.offer(model.Fix{Change: model.Change{Action: model.ClearError}, Title: "clear the error"})
	case model.DeadDependency:
		r.deadDependency()
	default:
		r.cannotStartAsItIs()
	}
}

func (r *report) cannotStartAsItIs() {
	r.adviseOnCluster("Waiting will not help. Cancel it and submit it again, or ask %s.", r.admins())
}

func (r *report) refused(refusal rules.Refusal) {
	switch {
	case refusal.Remedy != "":
		r.adviseOnCluster("Waiting will not help: %s%s.", refusal.Remedy, r.orElsewhere())
	case refusal.Gate == rules.QueueClosed:
		r.advise("It starts when an admin opens the queue. Ask %s%s.", r.admins(), r.orElsewhere())
	case refusal.Gate == rules.UserGate:
		r.advise("Ask %s for access%s.", r.admins(), r.orElsewhere())
	case refusal.Gate == rules.AccountGate || refusal.Gate == rules.QOSGate:
		r.adviseOtherAccess()
	default:
		r.adviseOnCluster("Waiting will not help. Change its request%s.", r.orElsewhere())
	}
}

// stuckBehind is for a job whose predecessor will not let it go.
func (r *report) stuckBehind(behind judge.Behind) {
	roots := rootsOf(r.chain())
	isStuck := func(root link) bool { return r.judge.Job(root.job).Outlook == model.Stuck }
	at := slices.IndexFunc(roots, isStuck)
	switch {
	case r.job.Cause == model.DeadDependency:
	case at < 0 && behind.Job != nil && behind.Job.State.Waiting():
		r.advise("Look at job %s first; this one cannot start before it.", behind.Job.ID)
	case at < 0:
		r.adviseOnCluster("Cancel it, and submit it again after the job that it needs.")
	case roots[at].job.State == model.Held:
		r.advise("Release job %s first; this one cannot start before then.", roots[at].id)
	default:
		r.advise("Fix or cancel job %s first; this one cannot start before then.", roots[at].id)
	}
}

// otherQueues reads "long or gpu": those in which the job would start as it is.
func (r *report) otherQueues() string {
	ask := r.judge.AskOf(r.job)
	if ask == nil || r.Suggest != nil { // adviseMove then names them
		return ""
	}
	return strings.Join(firstFew(r.judge.Elsewhere(*ask), 3), " or ")
}

func (r *report) orElsewhere() string { return prefixed(", or use queue ", r.otherQueues()) }

func capsTime(limit model.Limit) bool     { return limit.Resource == model.WallTime && !limit.Minimum }
func requiresGPUs(limit model.Limit) bool { return limit.Resource == model.GPUs && limit.Minimum }

func (r *report) requestThatMeets(limit model.Limit) string {
	switch {
	case capsTime(limit):
		return r.timeFlag(r.ruling.LongestAllowed())
	case requiresGPUs(limit):
		return r.gpusFlag(limit.Value)
	case limit.Minimum:
		return "at least " + limit.Resource.Amount(limit.Value)
	}
	return "at most " + limit.Resource.Amount(limit.Value)
}

// offerToMeetLimits offers a change that the job's owner may make.
func (r *report) offerToMeetLimits() {
	for _, obstacle := range r.ruling.Deciding() {
		over, isOver := obstacle.(judge.OverLimit)
		switch {
		case isOver && capsTime(over.Limit):
			most := r.ruling.LongestAllowed()
			r.offer(model.Fix{
				Change: model.Change{Action: model.LowerTime, Limit: most, To: model.Amendment{Time: most}},
				Title:  "lower the time limit to " + model.WallTime.Amount(int64(most/time.Second)),
			})
		case isOver && requiresGPUs(over.Limit):
			nodes := r.ruling.Ask.FewestNodes()
			perNode := (int(over.Value) + nodes - 1) / nodes
			to := model.Amendment{GPUs: model.Some(perNode * nodes)}
			r.offer(model.Fix{
				Change: model.Change{Action: model.AddGPUs, GPUs: perNode, To: to},
				Title:  "ask for " + model.Plural(perNode*nodes, "GPU"),
			})
		}
	}
}
