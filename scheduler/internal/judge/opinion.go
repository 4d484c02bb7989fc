package judge

import (
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// withOpinion lets the scheduler's own test of a request settle what the rules leave open.
func (j *Judge) withOpinion(job *model.Job, request Ruling) Ruling {
	opinion, given := j.facts.Opinions[job.Base]
	switch {
	case !given:
		return request
	case opinion.Now:
		return request.without(isSettledByRoom)
	case !opinion.Runnable && request.Outlook != model.Stuck:
		return request.with(Rejected{Words: opinion.Words})
	case !opinion.Runnable:
		return request
	}
	// Its test is of the request on an empty cluster: it sees no outage, and it knows the request better than hpcq.
	if slices.ContainsFunc(request.Obstacles, rulesOutRequest) {
		doubt := Unseen{rules.Unseen{What: "which nodes the scheduler has in mind for it"}}
		return request.without(func(o Obstacle) bool { return o.Outlook() == model.Stuck }).with(doubt)
	}
	request = request.without(func(o Obstacle) bool {
		_, unread := o.(Unread)
		return unread
	})
	if len(request.Obstacles) == 0 && len(opinion.Words) > 0 {
		words := strings.Join(opinion.Words[:min(3, len(opinion.Words))], "; ")
		return request.with(Unseen{rules.Unseen{What: "why the scheduler has no room for it now (" + words + ")"}})
	}
	return request
}

// isSettledByRoom reports whether an obstacle is disproved by the scheduler's having found the job a place.
func isSettledByRoom(obstacle Obstacle) bool {
	if unseen, ok := obstacle.(Unseen); ok {
		return !unseen.Untested
	}
	return obstacle.Outlook() != model.Starts
}

// rulesOutRequest reports whether an obstacle would stand on an empty cluster with all its nodes in service.
func rulesOutRequest(obstacle Obstacle) bool {
	switch o := obstacle.(type) {
	case NoFit, OverLimit:
		return true
	case Refused:
		return o.Gate != rules.QueueClosed
	}
	return false
}
