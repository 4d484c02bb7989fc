package tui

import (
	"errors"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/theme"
)

// A poll that takes longer than this is mentioned.
const slowPoll = 3 * time.Second

// statusLines says what is wrong with each cluster, in its own words.
func (a *app) statusLines() []string {
	var lines []string
	add := func(tone model.State, name, text string) {
		wrapped := theme.Wrap(model.Printable(name+": "+text), a.width-4, "")
		for i, line := range wrapped[:min(len(wrapped), 3)] {
			lines = append(lines, a.Theme.Paint(tone, pick.If(i == 0, " "+theme.Glyph(tone)+" ", "   ")+line))
		}
	}
	for _, s := range a.snapshots {
		waited := a.now().Sub(s.Asking)
		switch {
		case errors.Is(s.Err, errors.ErrUnsupported) && a.view == inNodes:
		case s.Err != nil:
			add(model.Errored, s.Name, a.staleText(s)+s.Err.Error())
		case !s.Asking.IsZero() && waited > slowPoll && len(a.dialogs) == 0:
			add(model.Pending, s.Name, "no answer for "+model.Span(waited))
		case s.Warning != "":
			add(model.Pending, s.Name, s.Warning)
		case !s.Polled.IsZero() && s.Scope != a.wantedScope() && s.Asking.IsZero() && s.NextTry.Sub(a.now()) > time.Second:
			add(model.Pending, s.Name, "to spare the scheduler, the view changes at "+s.NextTry.Format("15:04:05"))
		case s.HidesOthers && s.Scope.All:
			add(model.Pending, s.Name, "this site hides other users' jobs, so only yours are shown")
		}
		if s.NodesErr != nil && s.Err == nil && a.view&(inNodes|inQueues) != 0 {
			add(model.Errored, s.Name, "nodes: "+s.NodesErr.Error())
		}
	}
	var failures []scheduler.Failure
	if facts := a.cluster.facts[a.view]; facts != nil {
		failures = facts.failures
	} else if a.view == inHistory {
		failures = a.past.failures
	}
	for _, failure := range failures {
		add(pick.If(errors.Is(failure, scheduler.ErrNoHistory), model.Pending, model.Errored), failure.Cluster, failure.Err.Error())
	}
	return lines
}

func (a *app) staleText(s scheduler.Snapshot) string {
	var parts []string
	if !s.Polled.IsZero() {
		parts = append(parts, "stale, from "+a.ago(s.Polled))
	}
	switch {
	case a.Saved:
		return ""
	case !s.Asking.IsZero():
		parts = append(parts, "trying again")
	case s.NextTry.IsZero():
		parts = append(parts, "press "+a.keyFor("refresh")+" to try again")
	case a.attended():
		parts = append(parts, "next try in "+model.Span(max(0, s.NextTry.Sub(a.now()))))
	default:
		parts = append(parts, "next try "+s.NextTry.Format("15:04:05"))
	}
	return strings.Join(parts, "; ") + " · "
}
