package views

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/period"
	"hpcq/ui/internal/tui/detail"
	"hpcq/ui/internal/tui/joblist"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

const (
	day = 24 * time.Hour
	// Accounting is asked again by itself no sooner than this, or than this many times what it took to answer.
	historyRest, historyRestFactor = 30 * time.Second, 10
	// A record that is missing this long after its job ended is not waited for.
	accountingLag = time.Minute
)

// historySpans are the steps by which the view goes back.
var historySpans = []time.Duration{period.Usual, 7 * day, 30 * day, 90 * day, 365 * day}

var (
	furtherBackKey = keys.Action{Name: "further_back", Help: "History: look further back", Defaults: []string{"+"}}
	lessFarBackKey = keys.Action{Name: "less_far_back", Help: "History: look less far back", Defaults: []string{"-"}}
)

// history is the jobs that ended lately: those that accounting has, and those that polls have shown to end since.
type history struct {
	list *joblist.List
	step int // of historySpans

	fetching part.Serial
	scope    scheduler.Scope // of the last fetch
	span     time.Duration   // that it asked for
	clusters int             // how many it asked
	fetched  time.Time
	took     time.Duration
	failures []scheduler.Failure
	hidden   []scheduler.Hidden
	records  *records // nil until the first answer

	merging    part.Latest
	merged     *records // those that the list shows
	unrecorded []*model.Job
	lastEnd    time.Time // when a poll last added to those
}

func newHistory() *history { return &history{list: joblist.New(joblist.Options{Sort: listing.ByEnd})} }

func (v *history) Info() Info {
	return Info{
		Name: "history", Title: "History", Help: "History of ended jobs",
		Opens:    detail.Blank,
		Offers:   "those that ended",
		Failures: v.failures,
		Hidden:   v.hidden,
		OwnJobs:  &OwnJobs{Index: v.list.Index(), Fetched: v.fetched},
	}
}

func (v *history) Bindings(s part.State) []part.Binding {
	further := part.Binding{Action: furtherBackKey, Run: v.goFurtherBack}
	lessFar := part.Binding{Action: lessFarBackKey, Run: v.goLessFarBack}
	if !s.Saved && v.step < lastStep(s.Scope) {
		further.Hint = spanWords(historySpans[v.step+1])
	}
	if v.step > 0 {
		lessFar.Hint = spanWords(historySpans[v.step-1])
	}
	return append(v.list.Bindings(s), further, lessFar, part.Hint(keys.Refresh, "refresh"))
}

// lastStep is as far back as accounting is asked for the scope.
func lastStep(scope scheduler.Scope) int {
	most := period.Longest(scope.All && scope.User == "")
	step := len(historySpans) - 1
	for historySpans[step] > most {
		step--
	}
	return step
}

func (v *history) goFurtherBack(s part.State) part.Request {
	switch {
	case s.Saved:
		return part.Warn("this is all that the saved output holds")
	case v.step == lastStep(s.Scope):
		return part.Warn(fmt.Sprintf("to spare accounting, the screen stops at %s; for earlier jobs, see %s",
			spanWords(historySpans[v.step]), s.Fleet.Suggest("history", "--help")))
	}
	v.step++
	return v.Update(s, part.Polled)
}

func (v *history) goLessFarBack(s part.State) part.Request {
	v.step = max(0, v.step-1)
	return v.Update(s, part.Polled)
}

func (v *history) UnsafeToAct(s part.State) string { return v.list.UnsafeToAct(s) }

func (v *history) Attend(s part.State, inFront bool) part.Request { return v.list.Attend(s, inFront) }

func (v *history) Move(by int) { v.list.Move(by) }

func (v *history) Update(s part.State, event part.Event) part.Request {
	v.step = min(v.step, lastStep(s.Scope))
	switch {
	case len(s.Clusters()) == 0:
		return nil
	case v.scope != s.Scope || v.span != historySpans[v.step] || v.clusters != len(s.Clusters()):
		v.fetching.Drop()
		return v.fetch(s)
	case event == part.Refreshed || v.outdated(s, event):
		return part.Batch{v.fetch(s), v.merge(s)}
	}
	return v.merge(s)
}

// outdated reports whether to ask again unbidden. Only accounting knows what a job used, but while the user is away
// the polls must do, since the budget has no request to spare.
func (v *history) outdated(s part.State, event part.Event) bool {
	age := s.Now.Sub(v.fetched)
	reopenedLate := event == part.Opened && age >= keptFor
	awaitsRecords := len(v.unrecorded) > 0 && v.fetched.Before(v.lastEnd.Add(accountingLag))
	rested := age >= max(historyRest, historyRestFactor*v.took)
	lacksAnswer := awaitsRecords
	if v.accountingFailed() {
		// A longer span may be what it failed on, and damaged records stay so. Only the user repeats those.
		isDamaged := func(f scheduler.Failure) bool { return errors.Is(f, scheduler.ErrIncomplete) }
		mayRecover := !slices.ContainsFunc(v.failures, isDamaged) && !s.Saved
		lacksAnswer = v.span == period.Usual && (mayRecover || awaitsRecords)
	}
	return !v.fetching.Busy() && (reopenedLate || s.Attended && lacksAnswer && rested)
}

func (v *history) fetch(s part.State) part.Request {
	clusters, scope, span, earlier := s.Clusters(), s.Scope, historySpans[v.step], v.records
	v.span = span
	v.scope = scope
	v.clusters = len(clusters)
	return v.fetching.Fetch(func(ctx context.Context) part.Finish {
		ctx, cost := scheduler.MeasureCost(ctx)
		answer, failures := earlier.renewed(ctx, clusters, scope, span)
		took := cost()
		hidden := answer.hidden(ctx, clusters)
		return func(s part.State) part.Request {
			v.fetched = s.Now
			v.took = took
			v.failures = failures
			v.hidden = hidden
			v.records = answer
			return v.merge(s)
		}
	})
}

// merge adds to the records the jobs that polls have shown to end. It asks no cluster anything.
func (v *history) merge(s part.State) part.Request {
	if v.records == nil {
		return nil
	}
	current, shown, earlier, snapshots := v.records, v.merged, v.unrecorded, s.Snapshots
	if shown != nil && shown.scope != current.scope {
		earlier = nil
	}
	return v.merging.Compute(func(context.Context) part.Finish {
		unrecorded := current.unrecorded(snapshots, earlier)
		if current == shown && slices.Equal(unrecorded, earlier) {
			return nil
		}
		known := newJobSet(earlier)
		moreEnded := slices.ContainsFunc(unrecorded, func(job *model.Job) bool { return !known.overlaps(job) })
		index := listing.NewIndex(current.with(unrecorded))
		return func(s part.State) part.Request {
			v.merged = current
			v.unrecorded = unrecorded
			if moreEnded {
				v.lastEnd = s.Now
			}
			return v.list.Show(s, index)
		}
	})
}

func (v *history) Click(s part.State, at part.Point) part.Request { return v.list.Click(s, at) }

func (v *history) Draw(f part.Frame) []string {
	tables := f.Tables
	tables.ShowUsers = f.Scope.All || f.Saved
	v.list.Caption = v.caption(f.State)
	return v.list.Draw(f, tables.HistoryColumns(), v.emptyText(f.State))
}

// caption says how far back the list goes, unless that is all of a file.
func (v *history) caption(s part.State) string {
	if s.Saved || v.span == 0 {
		return ""
	}
	text := "last " + spanWords(v.span)
	switch {
	case v.merged != nil && v.merged.span != v.span:
		return text + ", asking…"
	case v.accountingFailed():
		return text + ", incomplete"
	}
	return text
}

func spanWords(span time.Duration) string {
	if span == day {
		return "24 hours"
	}
	return model.Plural(int(span/day), "day")
}

func (v *history) accountingFailed() bool { return accountingFailed(v.failures) }

func (v *history) emptyText(s part.State) string {
	switch {
	case s.Saved && len(v.failures) > 0:
		return joblist.Unanswered
	case v.accountingFailed():
		return "Accounting gave no answer, so it is not known which jobs have ended." +
			s.Keys.Phrase(" Press %s to ask again.", keys.Refresh)
	case v.fetching.Busy() || v.merged == nil || v.merged != v.records:
		return joblist.Asking
	case s.Saved:
		return "No job in the saved output has ended."
	case len(v.hidden) > 0:
		return "No job that you may see has ended in the last " + spanWords(v.span) + "."
	case len(v.failures) == v.clusters:
		return "With no accounting, only the jobs that end while hpcq runs are listed here."
	}
	text := "No job has ended in the last " + spanWords(v.span)
	if len(v.failures) > 0 {
		text += " on the clusters that keep a history"
	}
	if v.step == lastStep(s.Scope) {
		return text + "."
	}
	return text + "." + s.Keys.Phrase(" Press %s to look further back.", furtherBackKey)
}
