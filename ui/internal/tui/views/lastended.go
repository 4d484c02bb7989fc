package views

import (
	"context"
	"errors"
	"slices"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/period"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
)

// Where no job has ended in the usual span, accounting is asked once more, for this one.
const lastEndedSpan = 7 * day

// lastEnded is the jobs that a user's empty queue shows. They are only text, which no cursor or key can reach.
// Accounting is asked once each time that the queue has emptied, as soon as someone is at the keys.
type lastEnded struct {
	fetching part.Serial
	isAsked  bool // since the queue last had jobs
	clusters int  // how many were asked
	failures []scheduler.Failure
	records  *records // of the scope; they hold no jobs until the first answer

	merging    part.Latest
	merged     *records     // those that the rows are of
	unrecorded []*model.Job // that polls have shown to end
	rows       []listing.Row
	table      listing.Table[listing.Row]
}

func isOfOneUser(s part.State) bool { return !s.Saved && !s.Scope.All }

// isQueueEmpty is true only if every cluster has said so.
func isQueueEmpty(s part.State) bool {
	hasFailed := func(snapshot scheduler.Snapshot) bool { return snapshot.Err != nil }
	return len(s.Poll.Index.Jobs) == 0 && !s.AwaitingScope() && !slices.ContainsFunc(s.Snapshots, hasFailed)
}

// followPoll keeps the jobs that a poll shows as ended, which is all there is to show while the user is away.
func (l *lastEnded) followPoll(s part.State) part.Request {
	if !isOfOneUser(s) || s.PolledScope != s.Scope || s.AwaitingScope() {
		return nil
	}
	l.keepTo(s.Scope)
	l.isAsked = l.isAsked && len(s.Poll.Index.Jobs) == 0
	return l.merge(s)
}

// keepTo forgets the jobs of any other scope.
func (l *lastEnded) keepTo(scope scheduler.Scope) {
	if l.records != nil && l.records.scope == scope {
		return
	}
	l.fetching.Drop()
	l.merging.Drop()
	l.records = newRecords(scope, period.Usual, nil)
	l.isAsked, l.failures, l.unrecorded, l.rows = false, nil, nil, nil
}

// attend is called after every message while the view is in front.
func (l *lastEnded) attend(s part.State) part.Request {
	if !isOfOneUser(s) || !isQueueEmpty(s) {
		return nil
	}
	l.keepTo(s.Scope)
	if l.isAsked || !s.Attended {
		return nil
	}
	clusters, scope, earlier := s.Clusters(), s.Scope, l.records
	l.isAsked = true
	return l.fetching.Fetch(func(ctx context.Context) part.Finish {
		answer, failures := earlier.renewed(ctx, clusters, scope, earlier.span)
		mayHaveOlder := len(failures) < len(clusters) && !accountingFailed(failures) && earlier.span < lastEndedSpan
		if len(answer.jobs) == 0 && mayHaveOlder {
			answer, failures = answer.renewed(ctx, clusters, scope, lastEndedSpan)
		}
		return func(s part.State) part.Request {
			l.records, l.failures, l.clusters = answer, failures, len(clusters)
			return l.merge(s)
		}
	})
}

// refresh has accounting asked again.
func (l *lastEnded) refresh() { l.isAsked = false }

// merge lays out rows only for an empty queue. It asks no cluster anything.
func (l *lastEnded) merge(s part.State) part.Request {
	current, earlier, snapshots := l.records, l.unrecorded, s.Snapshots
	isShown := len(s.Poll.Index.Jobs) == 0
	return l.merging.Compute(func(ctx context.Context) part.Finish {
		unrecorded := current.unrecorded(snapshots, earlier)
		var rows []listing.Row
		if isShown {
			rows = listing.NewIndex(current.with(unrecorded)).Rows(ctx, listing.View{Sort: listing.ByEnd})
		}
		return func(part.State) part.Request {
			l.merged, l.unrecorded, l.rows = current, unrecorded, rows
			l.table.Forget()
			return nil
		}
	})
}

// lines fits the frame's room.
func (l *lastEnded) lines(f part.Frame) []string {
	if !isOfOneUser(f.State) || !isQueueEmpty(f.State) || l.records == nil || l.records.scope != f.Scope {
		return nil
	}
	const indent = "   "
	var lines []string
	for _, line := range theme.Wrap(indent+l.heading(), f.Width-1, indent) {
		lines = append(lines, f.Theme.Bold(line))
	}
	rows := l.rows[:max(0, min(len(l.rows), f.Room-len(lines)-1))]
	if len(rows) == 0 {
		return pick.If(len(l.rows) == 0, lines, nil)
	}
	l.table.Columns = f.Tables.HistoryColumns()
	for _, line := range l.table.Lines(rows, f.Width-len(indent), f.Theme) {
		lines = append(lines, indent+line)
	}
	return lines
}

// heading says how far the rows can be relied on.
func (l *lastEnded) heading() string {
	isAnswered := l.isAsked && !l.fetching.Busy() && l.merged == l.records
	hasRows := len(l.rows) > 0
	where := pick.If(l.records.scope.Queue == "", "", " in this queue")
	switch {
	case !isAnswered && hasRows:
		return "Ended lately, as far as hpcq has seen:"
	case !isAnswered:
		return ""
	case accountingFailed(l.failures) && hasRows:
		return "Ended lately; accounting gave no full answer, so some may be missing:"
	case accountingFailed(l.failures):
		return "Accounting gave no answer, so it is not known which jobs have ended."
	case len(l.failures) == l.clusters:
		return pick.If(hasRows, "Ended while hpcq ran; there is no accounting to tell of others:", "")
	case len(l.failures) > 0:
		where += " on the clusters that keep a history"
	}
	if hasRows {
		return "Ended lately" + where + ", the latest first:"
	}
	return "No job has ended" + where + " in the last " + spanWords(l.records.span) + "."
}

// accountingFailed leaves out the clusters that have none.
func accountingFailed(failures []scheduler.Failure) bool {
	hasFailed := func(f scheduler.Failure) bool { return !errors.Is(f, scheduler.ErrNoHistory) }
	return slices.ContainsFunc(failures, hasFailed)
}
