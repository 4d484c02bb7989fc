package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/capacity"
)

// noQueueTakesIt reports whether the job's queues are known, and none of them can ever take its request.
func (r *report) noQueueTakesIt() bool {
	sizeCounts := r.job.State == model.Errored // a pending job's nodes may still be spread or regrouped
	queues := r.ownQueues()
	for _, queue := range queues {
		tooBig := sizeCounts && r.tooBigFor(queue) != nil
		if !tooBig && len(r.brokenIn(queue)) == 0 {
			return false
		}
	}
	return len(queues) > 0
}

func (r *report) brokenIn(queue model.Queue) []capacity.Bound {
	return capacity.Broken(r.job.Request(), capacity.Binding(r.job, queue, r.Limits))
}

// tooBigFor judges only a job whose number of nodes is settled, since the scheduler may spread any other.
func (r *report) tooBigFor(queue model.Queue) *capacity.Shortfall {
	if len(r.Nodes) == 0 || r.job.Nodes.Or(0) == 0 {
		return nil
	}
	return capacity.TooBig(r.job.Request(), queue.Name, r.nodesOf(queue))
}

// impossibleRequest explains a request that no queue of the job's takes, by the first of them.
func (r *report) impossibleRequest() {
	if r.job.State == model.Pending {
		reason := cmp.Or(r.job.Reason, "that it waits")
		r.summarize(model.Errored, "its request breaks a limit, although the scheduler says only "+reason)
	}
	queue := r.ownQueues()[0]
	broken := r.brokenIn(queue)
	var changes []string
	for _, bound := range broken {
		r.brokenLimit(bound)
		r.offerToMeet(bound.Limit)
		changes = append(changes, r.requestThatMeets(bound.Limit))
	}
	if len(broken) == 0 {
		r.tooBig(queue)
		changes = append(changes, "a smaller request")
	}
	request := strings.Join(slices.Compact(changes), " and ")
	elsewhere := strings.Join(firstFew(r.queuesThatTakeIt(), 3), " or ")
	r.adviseOnCluster("Submit it again with %s%s.", request, prefixed(", or to queue ", elsewhere))
}

func (r *report) brokenLimit(bound capacity.Bound) {
	amount := "none"
	if asked, _ := r.job.Request().Asks(bound.Limit); asked != 0 {
		amount = bound.Resource.Amount(asked)
	}
	r.say("%s, and this job asks for %s.", bound, amount)
}

func (r *report) tooBig(queue model.Queue) {
	short := r.tooBigFor(queue)
	if short.Obstacle == capacity.NoNodes {
		r.say("In queue %s it finds no nodes.", queue.Name)
	} else {
		r.say("In queue %s %s.", queue.Name, short.Phrase("it"))
	}
}

// queuesThatTakeIt names the open queues, with working nodes, that would accept the request as it is.
func (r *report) queuesThatTakeIt() []string {
	isUsable := func(node *model.Node) bool { return node.State.Usable() }
	var names []string
	for _, queue := range r.Queues {
		runsJobs := queue.State == model.QueueUp && !queue.Routes && slices.ContainsFunc(r.nodesOf(queue), isUsable)
		if runsJobs && len(r.brokenIn(queue)) == 0 && r.tooBigFor(queue) == nil {
			names = append(names, queue.Name)
		}
	}
	return names
}

func capsTime(limit model.Limit) bool     { return limit.Resource == model.WallTime && !limit.Minimum }
func requiresGPUs(limit model.Limit) bool { return limit.Resource == model.GPUs && limit.Minimum }

func (r *report) requestThatMeets(limit model.Limit) string {
	switch {
	case capsTime(limit):
		return r.timeFlag(time.Duration(limit.Value) * time.Second)
	case requiresGPUs(limit):
		return r.gpusFlag(limit.Value)
	case limit.Minimum:
		return "at least " + limit.Resource.Amount(limit.Value)
	}
	return "at most " + limit.Resource.Amount(limit.Value)
}

// offerToMeet offers a fix for a broken limit, where the job's owner may make the change.
func (r *report) offerToMeet(limit model.Limit) {
	switch {
	case capsTime(limit):
		most := time.Duration(limit.Value) * time.Second
		offeredTooLong := r.Fix != nil && r.Fix.Action == model.LowerTime && r.Fix.Limit > most
		if offeredTooLong {
			r.Fix = nil
		}
		r.offer(model.Fix{
			Change: model.Change{Action: model.LowerTime, Limit: most},
			Title:  "lower the time limit to " + limit.Resource.Amount(limit.Value),
		})
	case requiresGPUs(limit):
		nodes := max(1, r.job.Nodes.Or(1))
		perNode := (int(limit.Value) + nodes - 1) / nodes
		r.offer(model.Fix{
			Change: model.Change{Action: model.AddGPUs, GPUs: perNode},
			Title:  "ask for " + model.Plural(perNode*nodes, "GPU"),
		})
	}
}
