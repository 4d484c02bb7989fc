package capacity

import (
	"fmt"
	"slices"

	"hpcq/parse/model"
)

// Origin is the way by which a limit comes to bind a job.
type Origin uint8

// The origins of a limit.
const (
	FromJob      Origin = iota // the job's user, account or QOS
	FromQueue                  // the queue's own settings
	FromQueueQOS               // the QOS that the queue has
)

// Bound is a limit that binds a job in one queue.
type Bound struct {
	model.Limit
	Origin Origin
	queue  string
}

// OfQueue reports whether the limit is the queue's, so that only the jobs in that queue count against it.
func (b Bound) OfQueue() bool { return b.Origin != FromJob }

// String reads "queue gpu (QOS small) allows 2 GPUs per job".
func (b Bound) String() string {
	shown := b.Limit
	if b.Origin == FromQueueQOS {
		shown.Owner = fmt.Sprintf("queue %s (%s)", b.queue, b.Owner)
	}
	return shown.String()
}

// Binding picks the limits that apply to a job in a queue: the queue's own, then those among the user's limits.
func Binding(job *model.Job, queue model.Queue, limits []model.Limit) []Bound {
	return append(queueBounds(job, queue), userBounds(job, queue, limits)...)
}

// queueBounds picks from the queue's own limits. One that is set for the job's user replaces the one for everybody.
func queueBounds(job *model.Job, queue model.Queue) []Bound {
	var bounds []Bound
	for _, limit := range queue.Limits {
		replacesIt := func(other model.Limit) bool {
			isPersonal := other.User != "" && other.User == job.User
			return isPersonal && other.Resource == limit.Resource && other.Per == limit.Per
		}
		replaced := limit.User == "" && slices.ContainsFunc(queue.Limits, replacesIt)
		if covers(limit.User, job.User) && !replaced {
			bounds = append(bounds, Bound{Limit: limit, Origin: FromQueue, queue: queue.Name})
		}
	}
	return bounds
}

// userBounds picks from the user's limits.
// Where several set the same thing, the queue's QOS outranks the job's, which outranks the account.
func userBounds(job *model.Job, queue model.Queue, limits []model.Limit) []Bound {
	type setting struct {
		resource model.Resource
		per      model.Per
		minimum  bool
	}
	const noQOS = ""
	var bounds []Bound
	setBy := map[setting]string{}
	for _, qos := range slices.Compact([]string{queue.QOS, job.QOS, noQOS}) {
		origin := FromJob
		if qos != noQOS && qos == queue.QOS {
			origin = FromQueueQOS
		}
		for _, limit := range limits {
			coversJob := covers(limit.User, job.User) && covers(limit.Account, job.Account)
			if limit.QOS != qos || !coversJob || !covers(limit.Queue, queue.Name) {
				continue
			}
			key := setting{resource: limit.Resource, per: limit.Per, minimum: limit.Minimum}
			if earlier, taken := setBy[key]; taken && earlier != qos {
				continue
			}
			setBy[key] = qos
			bounds = append(bounds, Bound{Limit: limit, Origin: origin, queue: queue.Name})
		}
	}
	return bounds
}

// covers reports whether a limit's scope takes in a name. An empty scope takes in all.
func covers(scope, name string) bool { return scope == "" || scope == name }

// Broken lists the limits that the request can never meet.
func Broken(request model.Request, bounds []Bound) []Bound {
	var broken []Bound
	for _, bound := range bounds {
		if request.Breaks(bound.Limit) {
			broken = append(broken, bound)
		}
	}
	return broken
}
