package diagnose

import (
	"fmt"
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// listedQueues sets a waiting job beside what a table of nodes says of its queues. It reports whether that keeps the
// job out of them all, and then has said what to do. A QOS may lift a queue's limit, so the outlook stays as it is.
func (r *report) listedQueues() (areAllShut bool) {
	if r.Pasted == nil || r.Pasted.HasRules && r.Pasted.HasRecord && r.Outlook != model.UnknownOutlook {
		return false
	}
	queues := r.Pasted.Queues
	for _, queue := range queues {
		if queue.StoppedAs != "" {
			r.say("The message lists queue %s as %s, so it starts no jobs.", queue.Name, queue.StoppedAs)
		}
		if r.isTooLongFor(queue) {
			r.say("The message lists queue %s with a time limit of %s%s.",
				queue.Name, model.Span(queue.Limit.Or(0)), prefixed(", and the job asks for ", r.timeAsked()))
		}
	}
	isOpen := func(queue model.ListedQueue) bool { return queue.StoppedAs == "" && !r.isTooLongFor(queue) }
	if len(queues) == 0 || len(queues) < len(r.job.Queues()) || slices.ContainsFunc(queues, isOpen) {
		return false
	}
	var longest time.Duration // that a queue in service allows
	for _, queue := range queues {
		if queue.StoppedAs == "" {
			longest = max(longest, queue.Limit.Or(0))
		}
	}
	isUndecided := r.Outlook == model.UnknownOutlook
	switch {
	case longest > 0 && r.isSaidToBeTooLong():
		r.adviseOnCluster("Waiting will not help. Edit it, or submit it again, with %s or less, or use another queue.",
			r.timeFlag(longest))
	case !isUndecided:
		return false
	case longest > 0:
		r.Summary = "May not start: it asks for more time than the message lists for its queue"
		r.adviseOnCluster("Unless its QOS lifts that limit, it needs %s or less, or another queue.",
			r.timeFlag(longest))
	default:
		r.Summary = "May not start: the message lists its queue as " + queues[0].StoppedAs
		r.advise("It starts when an admin opens the queue. Ask %s, or use another queue.", r.admins())
	}
	return true
}

func (r *report) isTooLongFor(queue model.ListedQueue) bool {
	most, isLimited := queue.Limit.Get()
	if asked, isKnown := r.job.Limit.Get(); isKnown {
		return isLimited && asked > most
	}
	return isLimited && (r.job.Unlimited || r.isSaidToBeTooLong())
}

// isSaidToBeTooLong reports whether the scheduler itself blames the time limit of the job's queue.
func (r *report) isSaidToBeTooLong() bool {
	return r.job.Cause == model.RequestLimit && r.job.Why == model.TooLongForQueue
}

func (r *report) timeAsked() string {
	if r.job.Unlimited {
		return "no limit"
	}
	if asked, isKnown := r.job.Limit.Get(); isKnown {
		return model.Span(asked)
	}
	return ""
}

// againstListedQueues says what a table of nodes holds against each queue that a script names.
// It is empty if any of them may take the job.
func againstListedQueues(ask rules.Ask, message *Message) []string {
	if message.Queue == nil {
		return nil
	}
	var phrases []string
	for _, name := range ask.Queues {
		queue, _ := message.Queue(name)
		most, isLimited := queue.Limit.Get()
		switch {
		case queue.StoppedAs != "":
			phrases = append(phrases, fmt.Sprintf("queue %s is %s", name, queue.StoppedAs))
		case isLimited && ask.ShortestTime() > most:
			phrases = append(phrases, fmt.Sprintf("it asks for %s, and queue %s allows %s unless a QOS lifts that",
				model.Span(ask.ShortestTime()), name, model.Span(most)))
		default:
			return nil
		}
	}
	return phrases
}

// WithStoppedQueues adds to what is said of nodes that some of their queues start no jobs, however well the nodes are.
func WithStoppedQueues(diagnosis model.Diagnosis, stopped []model.ListedQueue) model.Diagnosis {
	if len(stopped) == 0 {
		return diagnosis
	}
	r := &report{Case: &Case{}}
	r.Diagnosis = diagnosis
	r.Summary += "; " + model.Plural(len(stopped), "queue") + pick.If(len(stopped) == 1, " is", " are") + " stopped"
	for _, queue := range firstFew(stopped, maxOutagesAlone) {
		r.say("The message lists queue %s as %s, so it starts no jobs.", queue.Name, queue.StoppedAs)
	}
	r.Next = slices.Insert(r.Next, 0, "A job in a stopped queue waits until an admin opens that.")
	return r.Diagnosis
}
