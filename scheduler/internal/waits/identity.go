package waits

import (
	"cmp"
	"regexp"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/judge"
)

// identity is what tells one obstacle from another. It holds none of a job's own numbers.
type identity struct {
	kind model.WaitKind
	name string // the bare one
	// owner and detail make the group's id.
	owner, detail string
	// does is what the group's tasks do, in the plural: "wait for licence matlab".
	does string
	// brief stands in for does before a rule's own words, which name its owner again.
	brief  string
	budget bool
}

func (i identity) id() string {
	return model.GroupID(string(i.kind), cmp.Or(i.owner, i.name), i.detail)
}

func identify(job *model.Job, ruling judge.Ruling, obstacle judge.Obstacle) identity {
	queue := ruling.Queue
	switch o := obstacle.(type) {
	case nil:
		return identity{kind: model.WaitTurn, name: queue, does: "have room in queue " + queue + ", but no turn yet"}
	case judge.AtLimit:
		return ofLimit(o.Bound)
	case judge.AtPrivateLimit:
		return identity{
			kind: model.WaitLimit, name: o.Account, owner: "account " + o.Account, budget: o.Budget,
			detail: "private " + strings.Replace(o.On, " × ", " ", 1) + pick.If(o.Budget, " budget", ""),
			does:   "wait at " + o.String(),
		}
	case judge.Reserved:
		return ofReservation(o.Reservation)
	case judge.NodesOut:
		return identity{
			kind: model.WaitNodes, detail: commonestOutage(o.Hosts), does: "wait for nodes that are out of service",
		}
	case judge.Waking:
		return identity{kind: model.WaitWaking, does: "wait for nodes that have to be started first"}
	case judge.Clearing:
		return identity{kind: model.WaitCompleting, detail: pick.If(o.Overdue, "overdue", ""), does: "wait for"}
	case judge.Busy:
		name := cmp.Or(bareName(o.Where), queue)
		does := "wait for " + lack(o) + " in " + cmp.Or(o.Where, "queue "+queue)
		return identity{kind: model.WaitBusy, name: name, owner: o.Where, detail: lack(o), does: does}
	case judge.Refused:
		return ofRefusal(o.Refusal)
	case judge.OverLimit:
		owner, name := ownerOf(o.Bound)
		does := "break " + limitOf(owner, "limit") + " on " + judge.Plural(o.Resource)
		return identity{
			kind: model.WaitRequest, name: name, owner: owner, detail: string(o.Resource),
			does: does, brief: "break a limit",
		}
	case judge.NoFit:
		does := "ask for what the nodes of queue " + queue + " cannot give"
		return identity{kind: model.WaitRequest, name: queue, owner: "nodes of " + queue, does: does}
	case judge.Behind:
		return ofDependency(o)
	case judge.Circle:
		return identity{kind: model.WaitDependency, detail: "circle", does: "have dependencies that run in a circle"}
	case judge.Later:
		if own := o.Reservation; own != nil {
			does := "wait for reservation " + own.BareName() + " to begin"
			return identity{kind: model.WaitLater, name: own.BareName(), detail: own.IDBesideTitle(), does: does}
		}
		return ofStartTime(job)
	}
	return ofWord(job, ruling)
}

var (
	startsLater = identity{kind: model.WaitLater, does: "are set to start later"}
	behindLive  = identity{kind: model.WaitDependency, does: "wait for other jobs"}
	behindStuck = identity{kind: model.WaitDependency, detail: "stuck", does: "wait for jobs that cannot start"}
	behindDead  = identity{kind: model.WaitDependency, detail: "dead", does: "need a job that did not end as required"}
)

func ofStartTime(job *model.Job) identity {
	if job.Pausing {
		return identity{kind: model.WaitLater, detail: "requeued", does: "pause as after a requeue, to start again"}
	}
	return startsLater
}

func ofDependency(o judge.Behind) identity {
	switch {
	case o.Means != model.Stuck:
		return behindLive
	case o.Job == nil || o.Job.State.Ended():
		return behindDead
	}
	return behindStuck
}

// ofWord goes by the job's own state and reason.
func ofWord(job *model.Job, ruling judge.Ruling) identity {
	switch cause := job.Cause; {
	case cause == model.WaitsForJob:
		return behindLive
	case cause == model.DeadDependency:
		return behindDead
	case cause == model.StartsLater:
		return ofStartTime(job)
	case cause == model.Throttled:
		return identity{kind: model.WaitThrottle, does: "wait at an array's cap on tasks at a time"}
	case cause == model.Mixed:
	case job.State == model.Held && cause == model.AdminHold:
		return identity{kind: model.WaitHold, detail: "admin", does: "are held by an admin"}
	case job.State == model.Held:
		return identity{kind: model.WaitHold, does: "are on hold"}
	case job.State == model.Errored:
		return identity{kind: model.WaitError, does: "are errored"}
	case cause == model.QueueStopped:
		return closedQueue(job.Queue)
	}
	unknown := identity{kind: model.WaitUnknown, detail: gist(job.Reason), does: "wait for an unknown obstacle"}
	if _, skipped := judge.Find[judge.Skipped](ruling); skipped {
		unknown.owner = "unjudged"
	}
	return unknown
}

var particulars = regexp.MustCompile(`\(.*|, .*|\d+`)

// gist is a reason without the numbers and the lists of nodes that differ from job to job.
func gist(reason string) string { return strings.TrimSpace(particulars.ReplaceAllString(reason, "")) }

func closedQueue(name string) identity {
	does := "wait for " + pick.If(name == "", "a queue", "queue "+name) + " to open"
	return identity{kind: model.WaitClosed, name: name, does: does, brief: "wait"}
}

func ofRefusal(refusal rules.Refusal) identity {
	if refusal.Gate == rules.QueueClosed {
		return closedQueue(strings.TrimPrefix(refusal.Owner, "queue "))
	}
	owner := cmp.Or(refusal.Owner, "the site")
	return identity{
		kind: model.WaitRequest, name: bareName(owner), owner: owner,
		does: "are refused by " + owner, brief: "are refused",
	}
}

func ofReservation(r rules.Reservation) identity {
	if r.Hidden {
		return identity{kind: model.WaitReservation, does: "wait for a reservation that the site does not show"}
	}
	return identity{
		kind: pick.If(r.Maintenance, model.WaitMaintenance, model.WaitReservation),
		name: r.BareName(), detail: r.IDBesideTitle(),
		does: "wait for " + pick.If(r.Maintenance, "maintenance ", "") + "reservation " + r.Called(),
	}
}

func ofLimit(bound rules.Bound) identity {
	if bound.Stock {
		name, isLicence := strings.CutSuffix(string(bound.Resource), " licence")
		name = strings.TrimSuffix(name, " unit")
		does := "wait for " + pick.If(isLicence, "licence ", "") + name
		return identity{kind: model.WaitLicence, name: name, does: does}
	}
	owner, name := ownerOf(bound)
	what := pick.If(bound.Renewal == rules.AsJobsEnd, "limit", "budget")
	each := ""
	switch {
	case bound.User != "":
	case bound.Per == model.PerUser || len(bound.Counts.Users) > 0:
		each = "per user"
	case bound.Per == model.PerAccount:
		each = "per account"
	}
	return identity{
		kind: model.WaitLimit, name: name, owner: owner, budget: bound.Renewal != rules.AsJobsEnd,
		detail: strings.TrimSpace(string(bound.Resource) + " " + each),
		does:   "wait at " + limitOf(owner, what) + " on " + judge.Plural(bound.Resource),
	}
}

const personal = "personal"

// limitOf reads "the limit of account dept", or "a personal budget".
func limitOf(owner, noun string) string {
	if owner == personal {
		return "a personal " + noun
	}
	return "the " + noun + " of " + owner
}

// ownerOf is who sets a limit. Those that are set for single users count as one, since a site may have thousands.
func ownerOf(bound rules.Bound) (owner, name string) {
	if bound.User != "" {
		return personal, ""
	}
	owner, _, _ = strings.Cut(bound.Owner, ",")
	return owner, bareName(owner)
}

// bareName is "dept" for "account dept", and empty for "the cluster".
func bareName(owner string) string {
	words := strings.Fields(strings.TrimPrefix(owner, "parallel "))
	if len(words) < 2 || words[0] == "the" {
		return ""
	}
	return words[1]
}

// lack is what a busy queue has too little of.
func lack(busy judge.Busy) string {
	switch {
	case busy.Shortfall.Exclusive:
		return "whole nodes"
	case busy.Lacks == "":
		return "room"
	}
	return judge.Plural(busy.Lacks)
}

// commonestOutage is why most of the hosts are out of service.
func commonestOutage(hosts []*rules.Host) string {
	var commonest string
	counts := map[string]int{}
	for _, host := range hosts {
		counts[host.Outage]++
		if counts[host.Outage] > counts[commonest] {
			commonest = host.Outage
		}
	}
	return commonest
}
