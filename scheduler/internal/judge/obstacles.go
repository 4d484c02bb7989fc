package judge

import (
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Obstacle is one thing between a request and its start.
type Obstacle interface {
	// Outlook is that of a job which has nothing else in its way.
	Outlook() model.Outlook
	// Phrase is a clause that gives the rule and its numbers.
	Phrase(now time.Time) string
}

// Word is the scheduler's own state and reason, where the rules do not account for them.
type Word struct {
	Job   *model.Job
	Means model.Outlook
}

// Rejected is the scheduler's own finding that no queue could run the job.
type Rejected struct{ Words []string }

// Behind is a job that must go first.
type Behind struct {
	Dependency model.Dependency
	Job        *model.Job // nil if it is only known that the dependency cannot be met
	Means      model.Outlook
}

// Circle is a chain of dependencies that leads back to its start.
type Circle struct{}

// Refused is a gate that is shut to the job.
type Refused struct{ rules.Refusal }

// OverLimit is a limit that the job breaks all by itself.
type OverLimit struct{ rules.Bound }

// AtLimit is a limit that has room for the job only if less of it is used.
// Its SetAside has only the reservations that the job would run into.
type AtLimit struct {
	rules.Bound
	Holders Holders
	Until   model.Time // when enough of them will have reached their time limits, if that is known
	// LeftTooFew says that reservations which never make way for the job leave less than it needs.
	LeftTooFew bool
}

// Later is a time before which the job may not start.
type Later struct {
	Until       model.Time
	Reservation *rules.Reservation // nil if it is the job's own wish
}

// NoFit is a request that the queue's nodes could not hold even if they were idle and in service.
type NoFit struct {
	Queue     string
	Shortfall Shortfall
	Cap       *rules.Bound // the limit for each node without which it would fit, if there is one
}

// NodesOut is the nodes that the job needs, and that are out of service.
type NodesOut struct{ Hosts []*rules.Host }

// Waking is the nodes that the job needs, and that have to be started first.
type Waking struct{ Hosts []*rules.Host }

// Reserved is a reservation of others, with those of its hosts that the job could use.
type Reserved struct {
	rules.Reservation
	Within time.Duration // a time limit with which the job could start now, if there is one
	Means  model.Outlook
}

// Busy is a request that waits for running jobs to make room.
type Busy struct {
	Queue     string
	Shortfall Shortfall
	Holders   Holders
	Cap       *rules.Bound // the cap that running jobs draw on, and without which it would fit, if there is one
	// Lacks is the resource for want of which it waits. It is empty if it is not any one.
	Lacks model.Resource
	Where string // the part of the queue that it is kept to, as in Terms
	// Bypass is a reservation but for which it would fit now, on nodes that it can do without.
	Bypass *Reserved
}

// Kept is room that the scheduler keeps for other waiting jobs.
type Kept struct {
	For []*model.Job // empty if they are not known
}

// Starved is room that the scheduler keeps for jobs which it will never start.
type Starved struct{ By []*model.Job }

// Unseen is something that a verdict would need.
type Unseen struct{ rules.Unseen }

// Unread is the parts of a request that are not judged.
type Unread struct{ Parts []string }

// Skipped stands for a request that came after the judge had spent its effort; see Facts.InBulk.
type Skipped struct{}

// Outlook implements Obstacle.
func (Skipped) Outlook() model.Outlook { return model.UnknownOutlook }

// Outlook implements Obstacle.
func (o Word) Outlook() model.Outlook { return o.Means }

// Outlook implements Obstacle.
func (Rejected) Outlook() model.Outlook { return model.Stuck }

// Outlook implements Obstacle.
func (o Behind) Outlook() model.Outlook { return o.Means }

// Outlook implements Obstacle.
func (Circle) Outlook() model.Outlook { return model.Stuck }

// Outlook implements Obstacle.
func (Refused) Outlook() model.Outlook { return model.Stuck }

// Outlook implements Obstacle.
func (o OverLimit) Outlook() model.Outlook { return stuckUnless(o.Doubt) }

func stuckUnless(doubt *rules.Unseen) model.Outlook {
	if doubt != nil {
		return model.UnknownOutlook
	}
	return model.Stuck
}

// Outlook implements Obstacle. When the use of a budget will have faded enough is not known, and may be months away.
func (o AtLimit) Outlook() model.Outlook {
	switch o.Renewal {
	case rules.WithTime:
		return model.UnknownOutlook
	case rules.ByAnAdmin:
		return stuckUnless(o.Doubt)
	}
	if o.LeftTooFew {
		return model.UnknownOutlook // an admin may yet end them
	}
	return model.Starts
}

// Outlook implements Obstacle.
func (Later) Outlook() model.Outlook { return model.Starts }

// Outlook implements Obstacle.
func (o NoFit) Outlook() model.Outlook {
	if o.Cap != nil {
		return stuckUnless(o.Cap.Doubt)
	}
	return model.Stuck
}

// Outlook implements Obstacle.
func (NodesOut) Outlook() model.Outlook { return model.Stuck }

// Outlook implements Obstacle.
func (Waking) Outlook() model.Outlook { return model.Starts }

// Outlook implements Obstacle.
func (o Reserved) Outlook() model.Outlook { return o.Means }

// Outlook implements Obstacle.
func (Busy) Outlook() model.Outlook { return model.Starts }

// Outlook implements Obstacle.
func (Kept) Outlook() model.Outlook { return model.Starts }

// Outlook implements Obstacle. The job may yet slip past them, as the rest of the queue changes.
func (Starved) Outlook() model.Outlook { return model.UnknownOutlook }

// Outlook implements Obstacle.
func (Unseen) Outlook() model.Outlook { return model.UnknownOutlook }

// Outlook implements Obstacle.
func (Unread) Outlook() model.Outlook { return model.UnknownOutlook }
