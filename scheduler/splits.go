package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// splits remembers which tasks are in which state, by base id, for the arrays that a listing gives as a mixed row.
type splits map[string]split

// split is what the scheduler said of the tasks of one mixed row.
type split struct {
	reason string       // the row's, at the time
	groups []*model.Job // each is the tasks that share a state and a reason
	asked  time.Time
}

// A hold from elsewhere need not change a row that is mixed already, so a split is asked for again at these ages.
const (
	splitLasts     = time.Minute
	splitLastsIdle = 5 * time.Minute
)

const maxSplitsAtOnce = 500

var errMixed = errors.New("the scheduler did not say which of the array's tasks are held")

func isMixed(job *model.Job) bool { return job.Cause == model.Mixed }

func canBeSplit(job *model.Job) bool { return isMixed(job) && len(job.TaskSet()) > 0 }

// apply replaces each mixed row of a listing with a row for each state and reason in it.
// If the budget is spent, or the command fails, a row stays mixed, which is still true.
func (known splits) apply(ctx context.Context, b backend.Backend, out *model.Listing, spare *budget) {
	mixed := only(out.Jobs, canBeSplit)
	known.forgetOutdated(mixed)
	if _, able := b.(backend.TaskLister); !able || len(mixed) == 0 {
		return
	}
	if wanted, need := known.wanted(mixed, spare.binding); len(wanted) > 0 && spare.take(need) {
		if err := known.fetch(ctx, b, wanted); err != nil {
			warning := fmt.Sprintf("could not ask which tasks of %s are held: %v", wanted[0].Base, err)
			out.Warning = cmp.Or(out.Warning, warning)
		}
	}
	rows := make([]*model.Job, 0, len(out.Jobs)+len(mixed))
	for _, job := range out.Jobs {
		if canBeSplit(job) {
			rows = append(rows, known[job.Base].rowsOf(job)...)
		} else {
			rows = append(rows, job)
		}
	}
	out.Jobs = rows
}

// forgetOutdated keeps only what still holds. A task that has left its row may come back in another state.
func (known splits) forgetOutdated(mixed []*model.Job) {
	rowsOf := backend.ByBase(mixed)
	for base, s := range known {
		if rows := rowsOf[base]; len(rows) > 0 && rows[0].Reason == s.reason {
			s.groups = cutTo(s.groups, rows[0])
			known[base] = s
		} else {
			delete(known, base)
		}
	}
}

// cutTo leaves in each group only the tasks that the row has.
func cutTo(groups []*model.Job, row *model.Job) []*model.Job {
	inRow := row.TaskSet()
	var kept []*model.Job
	for _, group := range groups {
		if tasks := group.TaskSet().Intersect(inRow); len(tasks) > 0 {
			kept = append(kept, group.WithTasks(tasks))
		}
	}
	return kept
}

// wanted is the rows to ask about: those with tasks that nothing is known of, and then those whose split is old.
func (known splits) wanted(mixed []*model.Job, leftAlone bool) ([]*model.Job, urgency) {
	lasts := splitLasts
	if leftAlone {
		lasts = splitLastsIdle
	}
	var unknown, old []*model.Job
	for _, row := range mixed {
		s := known[row.Base]
		switch {
		case CountTasks(s.groups) < row.Tasks.Or(1):
			unknown = append(unknown, row)
		case time.Since(s.asked) >= lasts:
			old = append(old, row)
		}
	}
	need := canWait
	if len(unknown) > 0 {
		need = immediate
	}
	wanted := slices.Concat(unknown, old)
	return wanted[:min(len(wanted), maxSplitsAtOnce)], need
}

func (known splits) fetch(ctx context.Context, b backend.Backend, rows []*model.Job) error {
	groups, err := backend.Tasks(ctx, b, rows)
	groupsOf := backend.ByBase(groups)
	for _, row := range rows {
		if err != nil {
			delete(known, row.Base)
		} else {
			known[row.Base] = split{reason: row.Reason, groups: cutTo(groupsOf[row.Base], row), asked: time.Now()}
		}
	}
	return err
}

// rowsOf divides a row among the groups. Tasks that are in none stay mixed.
func (s split) rowsOf(row *model.Job) []*model.Job {
	var rows []*model.Job
	var told model.TaskSet
	for _, group := range s.groups {
		// A task that was cancelled between the two commands may have been in any state.
		if group.State != model.Cancelled {
			rows = append(rows, rowOfGroup(row, group))
			told = append(told, group.TaskSet()...)
		}
	}
	if len(rows) == 0 {
		return []*model.Job{row}
	}
	keepKey(rows, row)
	if rest := row.TaskSet().Without(told); len(rest) > 0 {
		rows = append(rows, row.WithTasks(rest))
	}
	return rows
}

// rowOfGroup is the group's tasks, with what the group does not tell taken from the row.
func rowOfGroup(row, group *model.Job) *model.Job {
	if !group.State.Waiting() { // it started between the two commands, so it was pending at the first
		pending := *group
		pending.State = model.Pending
		pending.RawState = row.RawState
		pending.Cause = model.NoCause
		pending.Reason = ""
		pending.Why = ""
		group = &pending
	}
	part := row.WithTasks(group.TaskSet())
	part.State = group.State
	part.RawState = group.RawState
	part.Cause = group.Cause
	part.LimitKind = group.LimitKind
	part.Reason = group.Reason
	part.Why = group.Why
	part.Depends = group.Depends
	if part.State != model.Pending {
		part.Estimated = 0
	}
	return part
}

// keepKey gives the row's shape, and so its key, to the largest pending range, which shrinks as its tasks start.
func keepKey(rows []*model.Job, row *model.Job) {
	pending := only(rows, func(part *model.Job) bool { return part.State == model.Pending && part.IsRange() })
	if len(pending) == 0 {
		return
	}
	largest := slices.MaxFunc(pending, func(a, b *model.Job) int { return cmp.Compare(a.Tasks.Or(0), b.Tasks.Or(0)) })
	largest.Shape = row.Shape
	largest.OthersWait = true
}
