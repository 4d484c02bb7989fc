package judge

import (
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// AtPrivateLimit is a limit of an account that the scheduler says is reached, and whose figures the site hides.
type AtPrivateLimit struct {
	Account string
	On      string // "CPUs"
	Budget  bool
}

// Outlook implements Obstacle. The job may be over the limit all by itself.
func (AtPrivateLimit) Outlook() model.Outlook { return model.UnknownOutlook }

// Phrase implements Obstacle.
func (o AtPrivateLimit) Phrase(time.Time) string { return "it waits at " + o.String() }

func (o AtPrivateLimit) String() string {
	return pick.If(o.Budget, "a budget of ", "a limit on ") + o.On + " of account " + o.Account +
		" or a parent, whose figures are private"
}

// IsPrivateLimits reports whether an obstacle is only that limits cannot be seen, of which none is known to be reached.
func IsPrivateLimits(obstacle Obstacle) bool {
	unseen, isUnseen := obstacle.(Unseen)
	return isUnseen && unseen.Limits != nil
}

// ApartFromPrivateLimits is the ruling on what keeps the job waiting now. Such limits may yet stop it afterwards.
func (r Ruling) ApartFromPrivateLimits() Ruling {
	if !slices.ContainsFunc(r.Obstacles, IsPrivateLimits) {
		return r
	}
	return r.without(IsPrivateLimits)
}

// withSecrets adds what the scheduler's reason tells of the rules that the site hides.
func (j *Judge) withSecrets(job *model.Job, request Ruling) Ruling {
	if j.MayMeetHiddenReservation(job) && len(request.ApartFromPrivateLimits().Obstacles) == 0 {
		return request.with(Unseen{rules.Unseen{What: "the reservations of others, one of which it may run into"}})
	}
	at := slices.IndexFunc(request.Obstacles, IsPrivateLimits)
	if _, isAtKnown := Find[AtLimit](request); at < 0 || isAtKnown || job.Cause != model.UsageLimit {
		return request
	}
	unseen, _ := request.Obstacles[at].(Unseen)
	limited := unseen.Limits.LimitedBy(job.Reason)
	if limited == "" {
		return request
	}
	isBudget := job.LimitKind == model.BudgetLimit
	return request.without(IsPrivateLimits).with(AtPrivateLimit{unseen.Limits.Account, limited, isBudget})
}

// MayMeetHiddenReservation reports whether the scheduler's reason could be a reservation that the user cannot see.
func (j *Judge) MayMeetHiddenReservation(job *model.Job) bool {
	return j.facts.HidesReservations && job.Cause == model.NodesDown
}
