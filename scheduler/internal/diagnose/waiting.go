package diagnose

import (
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/capacity"
)

func (r *report) waiting() {
	job := r.job
	if job.Depends != "" {
		r.dependencies()
	}
	if JudgesRequest(job) && r.noQueueTakesIt() {
		r.impossibleRequest()
		return
	}
	switch job.Cause {
	case model.OthersAhead, model.NoRoom:
		r.inLine()
	case model.NodesDown:
		r.nodesDown()
	case model.QueueStopped:
		r.adviseOnCluster("It starts when an admin opens the queue. "+
			"To run sooner, submit it to another queue, or ask %s.", r.admins())
	case model.UsageLimit:
		r.usageLimit()
	case model.Throttled:
		r.advise("Nothing to do: the array was submitted with a cap, and the next task starts when one ends.")
	case model.StartsLater:
		r.estimate()
		r.advise("Nothing to do: it was submitted with a start time, and joins the queue then.")
	case model.RequestLimit, model.NeverFits:
		r.adviseOnCluster("Waiting will not help. Submit it again with a request that its queue accepts.")
	case model.NotAllowed:
		r.adviseOnCluster("Submit it again with an account, QOS and queue that you may use, or ask %s for access.",
			r.admins())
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
		if job.Holds.NeedAdmin() {
			r.advise("Only an admin can release it. Ask %s.", r.admins())
		}
		r.offer(model.Fix{Change: model.Change{Action: model.Release}, Title: "release it for another try"})
	case model.ErrorState:
		r.advise("Remove the cause, then clear the error. If the cause remains, the job errors again.")
		r.offer(model.Fix{Change: model.Change{Action: model.ClearError}, Title: "clear the error"})
	case model.Mixed:
		r.say("The scheduler lists the array's waiting tasks in one row, which does not tell which has which reason.")
		r.advise("To see which, ask again on the cluster itself, where hpcq can list the tasks one by one.")
	case model.WaitsForJob, model.DeadDependency:
		if len(r.Next) == 0 {
			r.advise("It starts once the jobs that it waits for have ended as required.")
		}
	default:
		r.otherWait()
	}
}

func (r *report) otherWait() {
	r.estimate()
	if r.job.State == model.Errored {
		r.adviseOnCluster("Waiting will not help. Cancel it and submit it again, or ask %s.", r.admins())
	} else {
		r.advise("Nothing to do: it should start by itself.")
	}
}

// ownQueues lists the queues that the job may run in.
func (r *report) ownQueues() []model.Queue {
	names := strings.Split(r.job.Queue, ",")
	var queues []model.Queue
	for _, queue := range r.Queues {
		allowed := r.job.Queue == "" || slices.Contains(names, queue.Name)
		if allowed && !queue.Routes {
			queues = append(queues, queue)
		}
	}
	return queues
}

func (r *report) nodesOf(queue model.Queue) []*model.Node { return model.NodesOf(queue.Name, r.Nodes) }

func (r *report) inLine() {
	r.placeInLine()
	r.lackOfRoom()
	r.sayOutages(r.outages())
	r.estimate()
	r.advise("Nothing to do: it starts by itself. A smaller request or a shorter time limit often starts sooner.")
}

// placeInLine counts the jobs that compete for the same queue. Those that wait for something else are not in line.
func (r *report) placeInLine() {
	var ahead, total int
	for _, rival := range r.Rivals {
		inLine := rival.State == model.Pending && (rival.Cause == model.NoCause || competesForRoom(rival))
		if !inLine {
			continue
		}
		total += rival.Tasks.Or(1)
		if goesBefore(rival, r.job) {
			ahead += rival.Tasks.Or(1)
		}
	}
	if total > 0 && r.job.Priority > 0 {
		r.say("It is number %d of %d in line%s, by priority.", ahead+1, total, prefixed(" for queue ", r.job.Queue))
	}
}

func goesBefore(rival, job *model.Job) bool {
	if rival.Priority != job.Priority {
		return rival.Priority > job.Priority
	}
	return rival.Base != job.Base && model.CompareIDs(rival, job) < 0
}

func (r *report) lackOfRoom() {
	queues := r.ownQueues()
	if len(queues) != 1 || len(r.Nodes) == 0 || !r.job.Nodes.Known() {
		return
	}
	queue := queues[0]
	if short := capacity.TooBusy(r.job.Request(), queue.Name, r.nodesOf(queue)); short != nil {
		r.say("Not enough is free: %s.", short.Phrase("it"))
	}
}

func (r *report) nodesDown() {
	outages := r.outages()
	r.sayOutages(outages)
	nodesAreKnown := len(r.Nodes) > 0 && len(r.ownQueues()) > 0
	if nodesAreKnown && len(outages) == 0 {
		r.say("None of its queue's nodes is down, so they are being kept for other jobs or for a reservation.")
	}
	r.estimate()
	r.advise("It starts when the nodes are free to take it. To run sooner, use another queue, or a shorter time limit.")
}

// outages describes the nodes of the job's queues that are out of service.
func (r *report) outages() []string {
	var outages []string
	for _, queue := range r.ownQueues() {
		outages = append(outages, capacity.Outages(r.nodesOf(queue))...)
	}
	slices.Sort(outages)
	return slices.Compact(outages)
}

func (r *report) sayOutages(outages []string) {
	if len(outages) > 0 {
		r.say("Out of service: %s", strings.Join(firstFew(outages, 3), "; "))
	}
}

func (r *report) estimate() {
	if start := r.job.Estimated; start > model.TimeOf(r.Now) {
		r.say("The scheduler expects it to start about %s; that can change.", model.Moment(start, r.Now))
	}
}
