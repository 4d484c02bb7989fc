package diagnose

import (
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/judge"
)

// FullDiagnosis begins a next step of a preview that leaves the answer to a Case which was gathered.
const FullDiagnosis = "Its full diagnosis"

// waiting tells whether the job will start, what is in its way, and what to do.
func (r *report) waiting() {
	if r.Judge == nil && r.job.State == model.Pending && r.job.Stuck != "" {
		r.markedStuck()
		return
	}
	r.ruling = r.judge.Job(r.job)
	r.Outlook = r.ruling.Outlook
	r.Obstacles = r.ruling.Phrases(r.Now)
	headlined := r.headline()
	if r.job.Depends != "" {
		r.dependencies()
	}
	for i, obstacle := range r.ruling.Obstacles {
		if (i > 0 || !headlined) && r.isNews(obstacle) {
			r.say("%s.", r.phrase(obstacle))
		}
	}
	r.queuesAreShut = r.listedQueues()
	nodesAreOut := r.listedNodes()
	r.remedyFromNotes()
	switch {
	case r.queuesAreShut:
	case r.Outlook == model.Stuck:
		r.stuck()
	case r.Outlook == model.Starts:
		r.starts()
	case nodesAreOut:
		r.behindListedNodes()
		r.askWhetherItStarts()
	default:
		r.undecided()
	}
}

// remedyFromNotes yields to the site's rules, whose refusals have remedies of their own.
func (r *report) remedyFromNotes() {
	_, isRefused := judge.Find[judge.Refused](r.ruling)
	if r.Detail.Remedy != "" && !isRefused && r.Outlook != model.Starts {
		r.advise("%s", r.Detail.Remedy)
	}
}

// phrase keeps limits that cannot be seen from passing for the cause, where the scheduler gives another.
func (r *report) phrase(obstacle judge.Obstacle) string {
	if judge.IsPrivateLimits(obstacle) && r.job.Cause != model.UsageLimit {
		return "The scheduler names no limit now, but one may bind later: " + obstacle.Phrase(r.Now)
	}
	// Such a host may have slots that no job holds.
	if busy, isBusy := obstacle.(judge.Busy); isBusy && strings.HasSuffix(r.job.Why, "overloaded") {
		busy.Holders = nil
		return busy.Phrase(r.Now) + "; an overloaded host offers nothing until its load falls"
	}
	return obstacle.Phrase(r.Now)
}

// markedStuck previews a job by the mark that the poll gave it.
func (r *report) markedStuck() {
	r.Outlook = model.Stuck
	r.Obstacles = []string{r.job.Stuck}
	r.Summary = "Will not start until someone acts: " + r.job.Stuck
	if r.job.Depends != "" {
		r.dependencies()
	}
	r.advise("%s says what to do.", FullDiagnosis)
}

// headline puts the first obstacle in the summary where it says more than the scheduler does, and reports that it did.
func (r *report) headline() bool {
	if r.job.State == model.Errored && r.Outlook == model.Starts {
		r.summarize(model.Pending, pick.If(len(r.job.Queues()) > 1,
			"one of its queues will take it", "it can start with less than its full time"))
	}
	if r.job.State == model.Errored && r.Outlook == model.UnknownOutlook {
		r.Summary = "May not start: " + r.job.Why
	}
	// The scheduler's words for a request that no node or queue takes do not say which rule is the cause.
	isVague := r.job.Cause == model.NeverFits || r.job.Cause == model.NotAllowed
	if r.job.State != model.Pending && !isVague || len(r.ruling.Obstacles) == 0 {
		return false
	}
	first := r.ruling.Obstacles[0]
	_, isLimit := first.(judge.AtLimit)
	_, isPrivate := first.(judge.AtPrivateLimit)
	_, isReservation := first.(judge.Reserved)
	_, isStarved := first.(judge.Starved)
	_, isClearing := first.(judge.Clearing)
	// The scheduler says that nodes are down or reserved of any that it will not give the job now.
	correctsReason := r.job.Cause == model.NodesDown && r.Outlook == model.Starts
	switch {
	case isStarved:
		r.Summary = "May not start: " + first.Phrase(r.Now)
	case r.ruling.OnlyOutage():
		r.Summary = "Will not start until an admin acts: " + first.Phrase(r.Now)
	case r.Outlook == model.Stuck:
		r.summarize(model.Errored, first.Phrase(r.Now))
	case isLimit || isPrivate || isClearing || isReservation || correctsReason:
		r.summarize(model.Pending, first.Phrase(r.Now))
	default:
		return false
	}
	return true
}

// isNews reports whether an obstacle adds to the summary and the chain of dependencies.
func (r *report) isNews(obstacle judge.Obstacle) bool {
	switch o := obstacle.(type) {
	case judge.Behind:
		return false
	case judge.Word:
		seesNoRules := slices.ContainsFunc(r.ruling.Obstacles, judge.IsWholeSite)
		isUnknown := r.job.Cause == model.UnknownReason
		return o.Means == model.UnknownOutlook && r.Judge != nil && (isUnknown || !seesNoRules)
	case judge.Unseen:
		// A preview has not looked, and an error or a hold stands whatever the rules are.
		return r.Judge != nil && r.Outlook == model.UnknownOutlook
	}
	return true
}

func (r *report) starts() {
	r.placeInLine()
	r.estimate()
	for _, obstacle := range r.ruling.Obstacles {
		switch o := obstacle.(type) {
		case judge.Behind:
			r.advise("It starts once the jobs that it waits for have ended as required.")
			return
		case judge.AtLimit:
			r.atLimit(o)
			return
		case judge.Reserved:
			r.behindReservation(o)
			return
		case judge.Busy:
			if o.Bypass != nil && o.Bypass.Within > 0 {
				r.advise("It starts by itself. "+shorterToStart, r.shorterTime(o.Bypass.Within))
				return
			}
		case judge.Clearing:
			r.advise("It can start once the clean-up is over, which usually takes moments.")
			return
		case judge.Kept:
			r.advise("It starts by itself when its turn comes. " + soonerIfSmaller)
			return
		case judge.Later:
			if o.Reservation != nil {
				r.advise("Nothing to do: it can start when its reservation begins.")
				return
			}
		}
	}
	switch r.job.Cause {
	case model.Throttled:
		r.advise("Nothing to do: the array was submitted with a cap, and the next task starts when one ends.")
	case model.StartsLater:
		r.startsLater()
	default:
		r.advise("Nothing to do: it starts by itself. " + soonerIfSmaller)
	}
}

func (r *report) startsLater() {
	switch {
	case r.job.Pausing:
		r.advise("Nothing to do: the scheduler makes a job pause after a requeue, and then puts it back in line.")
	case r.Detail.Restarts > 0:
		r.advise("Nothing to do: it has been given a start time, and joins the queue then.")
	default:
		r.advise("Nothing to do: it was submitted with a start time, and joins the queue then.")
	}
}

const (
	soonerIfSmaller = "A smaller request or a shorter time limit often starts sooner."
	shorterToStart  = "To start now, give it a shorter time limit: %s"
)

func (r *report) atLimit(limit judge.AtLimit) {
	isOwn := func(holder judge.Holder) bool { return holder.Job.User == r.job.User }
	advice := "It starts by itself when enough of those jobs end."
	if len(limit.SetAside) > 0 {
		advice = "It starts by itself when enough are neither in use nor reserved."
	}
	if slices.ContainsFunc(limit.Holders, isOwn) {
		advice += " Cancel one that you do not need to start it sooner."
	}
	r.advise("%s", advice)
}

func (r *report) behindReservation(reserved judge.Reserved) {
	const afterIt = "It starts by itself after that."
	if reserved.Within == 0 {
		r.advise(afterIt)
		return
	}
	r.advise(afterIt+" "+shorterToStart, r.shorterTime(reserved.Within))
}

// undecided says what the scheduler's reason usually means, and who could say more.
func (r *report) undecided() {
	// The estimate of a starved job moves on with the clock.
	if _, isStarved := judge.Find[judge.Starved](r.ruling); isStarved {
		r.advise("It may wait until what is stuck ahead is mended or cancelled. Ask the owner, or %s.", r.admins())
		return
	}
	if clearing, _ := judge.Find[judge.Clearing](r.ruling); clearing.Overdue {
		r.advise("No job starts on a node while another is stuck completing there. Tell %s, or ask for other nodes.",
			r.admins())
		return
	}
	r.placeInLine()
	r.estimate()
	if usually := r.usualMeaning(); usually != "" {
		r.advise("%s", usually)
	}
	if r.Judge == nil {
		r.advise("%s checks whether it will start.", FullDiagnosis)
		return
	}
	if r.Pasted != nil {
		r.askWhetherItStarts()
		return
	}
	question := r.probe()
	for _, obstacle := range r.ruling.Deciding() {
		if unseen, ok := obstacle.(judge.Unseen); ok && unseen.Ask != "" {
			question = unseen.Ask
			break
		}
	}
	r.adviseOnCluster("Whether it will start cannot be told from here. To find out, %s, or ask %s.", question,
		r.admins())
}

func (r *report) usualMeaning() string {
	switch r.job.Cause {
	case model.OthersAhead, model.NoRoom:
		return soonerIfSmaller
	case model.NodesDown:
		return "If the nodes are reserved, a shorter time limit or another queue may let it start sooner."
	case model.UsageLimit:
		if r.job.LimitKind == model.BudgetLimit {
			return "If the budget is spent, it waits until that is renewed or raised."
		}
		return "If it fits within the limit by itself, it can start when enough other jobs end."
	case model.Mixed:
		return "The scheduler lists the array's waiting tasks in one row. On the cluster, hpcq can tell them apart."
	}
	return ""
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
	if total == 0 || r.job.Priority <= 0 {
		return
	}
	queue := prefixed(" for queue ", r.job.Queue)
	if r.RivalsHidden {
		r.say("Its place in line%s is not known, since jobs that the site does not show you may be ahead.", queue)
	} else {
		r.say("It is number %d of %d in line%s, by priority.", ahead+1, total, queue)
	}
}

func goesBefore(rival, job *model.Job) bool {
	if rival.Priority != job.Priority {
		return rival.Priority > job.Priority
	}
	return rival.Base != job.Base && model.CompareIDs(rival, job) < 0
}

func (r *report) estimate() {
	if start := r.job.Estimated; start > max(model.TimeOf(r.Now), r.ruling.Ask.Begin) {
		r.say("The scheduler expects it to start about %s; that can change.", model.Moment(start, r.Now))
	}
}
