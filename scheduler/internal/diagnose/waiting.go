package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/capacity"
)

// JudgesRequest reports whether the job's request is worth comparing with the limits:
// a job that can never start may show only "Priority" for as long as another waits ahead of it.
func JudgesRequest(job *model.Job) bool {
	return job.State == model.Pending || job.Cause == model.RequestLimit || job.Cause == model.NeverFits
}

func (r *report) waiting() {
	job := r.job
	if job.Depends != "" {
		r.dependencies()
	}
	if JudgesRequest(job) && r.impossible() {
		return
	}
	switch job.Cause {
	case model.OthersAhead, model.NoRoom:
		r.inLine()
	case model.NodesDown:
		if !r.outages() && len(r.Nodes) > 0 && len(r.queues()) > 0 {
			r.say("None of its queue's nodes is down, so they are being kept for other jobs or for a reservation.")
		}
		r.estimate()
		r.advise("It starts when the nodes are free to take it. To run sooner, use another queue, or a shorter time limit.")
	case model.QueueStopped:
		r.advise("It starts when an admin opens the queue. To run sooner, submit it to another queue, or ask %s.", r.admins())
	case model.UsageLimit:
		r.usageLimit()
	case model.Throttled:
		r.advise("Nothing to do: the array was submitted with a cap, and the next task starts when one ends.")
	case model.StartsLater:
		r.estimate()
		r.advise("Nothing to do: it was submitted with a start time, and joins the queue then.")
	case model.RequestLimit, model.NeverFits:
		r.advise("Waiting will not help. Submit it again with a request that its queue accepts.")
	case model.NotAllowed:
		r.advise("Submit it again with an account, QOS and queue that you may use, or ask %s for access.", r.admins())
	case model.UserHold:
		r.advise("It stays in the queue until the hold is released.")
		r.offer(model.Fix{Change: model.Change{Action: model.Release}, Title: "release the hold"})
	case model.AdminHold:
		r.advise("Only an admin can release it. Ask %s.", r.admins())
	case model.BadWorkDir, model.BadOutput:
		r.badPath()
	case model.LaunchFailed:
		r.say("The scheduler tried to start it and could not. That is usually a fault of the node or of a file system.")
		r.advise("Check that its working and output folders exist, then release it. If it fails again, tell %s.", r.admins())
		r.offer(model.Fix{Change: model.Change{Action: model.Release}, Title: "release it for another try"})
	case model.ErrorState:
		r.advise("Remove the cause, then clear the error. If the cause remains, the job errors again.")
		r.offer(model.Fix{Change: model.Change{Action: model.ClearError}, Title: "clear the error"})
	case model.WaitsForJob, model.DeadDependency:
		if len(r.Next) == 0 {
			r.advise("It starts once the jobs that it waits for have ended as required.")
		}
	default:
		if r.estimate(); job.State == model.Errored {
			r.advise("Waiting will not help. Cancel it and submit it again, or ask %s.", r.admins())
		} else {
			r.advise("Nothing to do: it should start by itself.")
		}
	}
}

// queues lists the queues that the job may run in.
func (r *report) queues() []model.Queue {
	names := strings.Split(r.job.Queue, ",")
	return slices.DeleteFunc(slices.Clone(r.Queues), func(queue model.Queue) bool {
		return queue.Routes || r.job.Queue != "" && !slices.Contains(names, queue.Name)
	})
}

func (r *report) brokenIn(queue model.Queue) []model.Limit {
	return capacity.Broken(r.job.Request(), capacity.Binding(r.job, queue, r.Limits))
}

// tooBigFor judges only a job whose number of nodes is settled, since the scheduler may spread any other.
func (r *report) tooBigFor(queue model.Queue) string {
	if len(r.Nodes) == 0 || r.job.Nodes.Or(0) == 0 {
		return ""
	}
	return capacity.TooBig(r.job.Request(), queue.Name, model.NodesOf(queue.Name, r.Nodes))
}

// impossible explains a request that none of the job's queues can ever take.
func (r *report) impossible() bool {
	job, queues := r.job, r.queues()
	sizeCounts := job.State == model.Errored // a pending job's nodes may still be spread or regrouped
	takes := func(queue model.Queue) bool {
		return len(r.brokenIn(queue)) == 0 && (!sizeCounts || r.tooBigFor(queue) == "")
	}
	if len(queues) == 0 || slices.ContainsFunc(queues, takes) {
		return false
	}
	broken := r.brokenIn(queues[0])
	if job.State == model.Pending {
		r.summarize(model.Errored, "its request breaks a limit, although the scheduler says only "+cmp.Or(job.Reason, "that it waits"))
	}
	var changes []string
	for _, limit := range broken {
		asked, _ := job.Request().Asks(limit)
		amount := limit.Resource.Amount(asked)
		if asked == 0 {
			amount = "none"
		}
		r.say("%s, and this job asks for %s.", limit, amount)
		changes = append(changes, r.remedy(limit))
	}
	if size := r.tooBigFor(queues[0]); len(broken) == 0 {
		r.say("In queue %s it %s.", queues[0].Name, strings.Replace(size, "the queue has", "finds", 1))
		changes = append(changes, "a smaller request")
	}
	advice := "Submit it again with " + strings.Join(slices.Compact(changes), " and ")
	var others []string
	for _, queue := range r.Queues {
		working := slices.ContainsFunc(model.NodesOf(queue.Name, r.Nodes), func(node *model.Node) bool { return node.State.Usable() })
		if working && queue.State == model.QueueUp && !queue.Routes && len(r.brokenIn(queue)) == 0 && r.tooBigFor(queue) == "" {
			others = append(others, queue.Name)
		}
	}
	if len(others) > 0 {
		advice += ", or to queue " + strings.Join(others[:min(3, len(others))], " or ")
	}
	r.advise("%s.", advice)
	return true
}

// remedy words the request that would meet a limit, and offers it as a fix where the owner may make the change.
func (r *report) remedy(limit model.Limit) string {
	switch {
	case limit.Resource == model.WallTime && !limit.Minimum:
		most := time.Duration(limit.Value) * time.Second
		if r.Fix == nil || r.Fix.Action == model.LowerTime && most < r.Fix.Limit {
			r.Fix = &model.Fix{Change: model.Change{Action: model.LowerTime, Limit: most}, Title: "lower the time limit to " + limit.Resource.Amount(limit.Value)}
		}
		return fmt.Sprintf(r.dialect.time, model.Clock(most))
	case limit.Resource == model.GPUs && limit.Minimum:
		nodes := max(1, r.job.Nodes.Or(1))
		each := (int(limit.Value) + nodes - 1) / nodes
		r.offer(model.Fix{Change: model.Change{Action: model.AddGPUs, GPUs: each}, Title: "ask for " + model.Plural(each*nodes, "GPU")})
		return fmt.Sprintf(r.dialect.gpus, limit.Value)
	case limit.Minimum:
		return "at least " + limit.Resource.Amount(limit.Value)
	}
	return "at most " + limit.Resource.Amount(limit.Value)
}

func (r *report) usageLimit() {
	job := r.job
	var queue model.Queue
	if queues := r.queues(); len(queues) > 0 {
		queue = queues[0]
	}
	for _, limit := range capacity.Binding(job, queue, r.Limits) {
		holders, counted := r.holders(limit)
		if limit.Used = cmp.Or(limit.Used, counted); limit.OnRequest() || limit.Resource == model.QueuedJobs || !job.Request().Exhausts(limit) {
			continue
		}
		usage := strings.Fields(limit.Resource.Amount(limit.Used.Or(0)))[0] + " in use"
		switch {
		case len(holders) == 1 && limit.Used == counted:
			usage = "job " + holders[0] + " is using it"
		case len(holders) > 0:
			usage += ", by " + model.Plural(len(holders), "job") + " such as " + strings.Join(holders[:min(3, len(holders))], ", ")
		}
		r.say("%s; %s.", limit, usage)
	}
	if strings.Contains(job.Why, "budget") {
		r.advise("It starts when the budget is renewed or raised. Ask %s.", r.admins())
	} else {
		r.advise("It starts by itself when enough of those jobs end. Cancel one that you do not need to start it sooner.")
	}
}

// holders lists the running jobs that count against a limit, and adds up what they use.
func (r *report) holders(limit model.Limit) (ids []string, used model.Opt[int64]) {
	job, jobs := r.job, r.Rivals
	if limit.Per == model.PerUser || limit.User != "" {
		jobs = r.Related
	}
	ofQueue := strings.HasPrefix(limit.Owner, "queue ")
	for _, other := range jobs {
		switch {
		case !other.State.Active(),
			(limit.Per == model.PerUser || limit.User != "") && other.User != job.User,
			limit.Account != "" && other.Account != limit.Account,
			ofQueue && other.Queue != job.Queue,
			!ofQueue && limit.QOS != "" && other.QOS != limit.QOS:
			continue
		}
		if amount, known := other.Request().Asks(limit); known && amount > 0 {
			ids, used = append(ids, other.ID), used.Plus(model.Some(amount))
		}
	}
	return ids, used
}

func (r *report) inLine() {
	job := r.job
	if ahead, total := r.place(); total > 0 && job.Priority > 0 {
		r.say("It is number %d of %d in line%s, by priority.", ahead+1, total, strings.TrimSuffix(" for queue "+job.Queue, " for queue "))
	}
	if queues := r.queues(); len(queues) == 1 && len(r.Nodes) > 0 && job.Nodes.Known() {
		if short := capacity.TooBusy(job.Request(), queues[0].Name, model.NodesOf(queues[0].Name, r.Nodes)); short != "" {
			r.say("Not enough is free: %s.", strings.Replace(short, "needs", "it needs", 1))
		}
	}
	r.outages()
	r.estimate()
	r.advise("Nothing to do: it starts by itself. A smaller request or a shorter time limit often starts sooner.")
}

// place counts the jobs that compete for the same queue. Those that wait for something else are not in line.
func (r *report) place() (ahead, total int) {
	for _, other := range r.Rivals {
		if other.State != model.Pending || other.Cause != model.NoCause && other.Cause != model.OthersAhead && other.Cause != model.NoRoom {
			continue
		}
		total += other.Tasks.Or(1)
		if other.Priority > r.job.Priority || other.Priority == r.job.Priority && model.CompareIDs(other, r.job) < 0 && other.Base != r.job.Base {
			ahead += other.Tasks.Or(1)
		}
	}
	return ahead, total
}

// outages names the nodes of the job's queues that are out of service, and reports whether there are any.
func (r *report) outages() bool {
	var lines []string
	for _, queue := range r.queues() {
		lines = append(lines, capacity.Outages(model.NodesOf(queue.Name, r.Nodes))...)
	}
	slices.Sort(lines)
	if lines = slices.Compact(lines); len(lines) > 0 {
		r.say("Out of service: %s", strings.Join(lines[:min(3, len(lines))], "; "))
	}
	return len(lines) > 0
}

func (r *report) estimate() {
	if start := r.job.Estimated; start > model.TimeOf(r.Now) {
		r.say("The scheduler expects it to start about %s; that can change.", model.Moment(start, r.Now))
	}
}
