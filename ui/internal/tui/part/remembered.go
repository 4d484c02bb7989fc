package part

import (
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

// RememberedIn lists the polls of an earlier run that stand in for clusters which have not answered yet.
func RememberedIn(snapshots []scheduler.Snapshot) []scheduler.Remembered {
	var polls []scheduler.Remembered
	for _, snapshot := range snapshots {
		polls = append(polls, snapshot.Remembered...)
	}
	return polls
}

// IsArriving reports whether some of those are only the start of a listing.
func IsArriving(snapshots []scheduler.Snapshot) bool {
	return slices.ContainsFunc(RememberedIn(snapshots), func(poll scheduler.Remembered) bool { return poll.Partial })
}

// indexWithRemembered is nil if nothing is remembered.
func indexWithRemembered(polled []*model.Job, snapshots []scheduler.Snapshot) *listing.Index {
	polls := RememberedIn(snapshots)
	if len(polls) == 0 {
		return nil
	}
	jobs := slices.Clone(polled)
	for _, poll := range polls {
		jobs = append(jobs, poll.Jobs...)
	}
	if len(polls) > 1 || len(polled) > 0 {
		jobs = scheduler.OneOfEach(jobs)
	}
	return listing.NewIndex(jobs)
}

// WithRemembered is the state in which the poll's Index also has the remembered jobs. It is only for showing them.
func (s State) WithRemembered() State {
	if s.Poll.withRemembered != nil {
		poll := *s.Poll
		poll.Index = poll.withRemembered
		s.Poll = &poll
	}
	return s
}

// JobsHeld counts the rows of the poll, and those that are remembered.
func (p *Poll) JobsHeld() int {
	if p.withRemembered != nil {
		return len(p.withRemembered.Jobs)
	}
	return len(p.Index.Jobs)
}
