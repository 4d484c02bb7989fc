package tui

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/views"
	"hpcq/ui/internal/tui/widget"
)

// A poll that takes longer than this is mentioned.
const slowPoll = 3 * time.Second

// statusLines says what is wrong with each cluster, in its own words.
func statusLines(s part.State, open views.Info, dialogOpen bool) []string {
	var lines []string
	add := func(tone model.State, cluster, text string) { lines = append(lines, remark(s, tone, cluster, text)...) }
	for _, snapshot := range s.Snapshots {
		if len(snapshot.Remembered) > 0 && open.ShowsRemembered {
			tone := pick.If(snapshot.Err == nil, model.Pending, model.Errored)
			add(tone, snapshot.Name, rememberedText(s, snapshot, dialogOpen))
			continue
		}
		if snapshot.Err != nil {
			irrelevant := open.NeedsNoJobs && errors.Is(snapshot.Err, errors.ErrUnsupported)
			if !irrelevant {
				add(model.Errored, snapshot.Name, widget.Join(" · ", staleText(s, snapshot), snapshot.Err.Error()))
			}
			continue
		}
		if text := caveat(s, snapshot, dialogOpen); text != "" {
			add(model.Pending, snapshot.Name, text)
		}
		if snapshot.NodesErr != nil && open.NeedsNodes {
			add(model.Errored, snapshot.Name, "nodes: "+snapshot.NodesErr.Error())
		}
	}
	for _, failure := range open.Failures {
		tone := pick.If(errors.Is(failure, scheduler.ErrNoHistory), model.Pending, model.Errored)
		add(tone, failure.Cluster, failure.Err.Error())
	}
	return lines
}

// remark is some words on one cluster.
func remark(s part.State, tone model.State, cluster, text string) []string {
	var lines []string
	wrapped := theme.Wrap(model.Printable(cluster+": "+text), s.Width-4, "")
	for i, line := range wrapped[:min(len(wrapped), maxMessageLines)] {
		lead := pick.If(i == 0, " "+theme.Glyph(tone)+" ", "   ")
		lines = append(lines, s.Theme.Paint(tone, lead+line))
	}
	return lines
}

// hiddenFrom is what the sites keep from the open view and from the counts above it.
func hiddenFrom(s part.State, open views.Info) []scheduler.Hidden {
	if open.OwnJobs != nil {
		return open.Hidden
	}
	notes := s.Hidden()
	for _, poll := range part.RememberedIn(s.Snapshots) {
		if open.ShowsRemembered && poll.Hidden.Any() {
			notes = append(notes, poll.Hidden)
		}
	}
	return append(notes, open.Hidden...)
}

// A terminal this low has no line to spare for what the title says in brief.
const lowHeight = 24

// hiddenLines spells out what is hidden, unless that would take a row from a list that adds nothing up.
func hiddenLines(s part.State, open views.Info) []string {
	notes := hiddenFrom(s, open)
	isCrowded := s.Height <= lowHeight && len(s.Poll.Index.Jobs) > s.Height
	if isCrowded && !open.NeedsEveryone {
		notes = open.Hidden
	}
	var lines []string
	for _, note := range notes {
		lines = append(lines, remark(s, model.Pending, note.Cluster, note.String())...)
	}
	return lines
}

// caveat is what there is to say of a cluster whose last poll did not fail, if anything.
func caveat(s part.State, snapshot scheduler.Snapshot, dialogOpen bool) string {
	asking := !snapshot.Asking.IsZero()
	waited := s.Now.Sub(snapshot.Asking)
	otherScope := !snapshot.Polled.IsZero() && snapshot.Scope != s.PolledScope
	heldBack := !asking && snapshot.NextTry.Sub(s.Now) > time.Second
	switch {
	case asking && waited > slowPoll && !dialogOpen: // a poll may be waiting for the answer to a login
		return "no answer for " + model.Span(waited)
	case snapshot.Warning != "":
		return snapshot.Warning
	case otherScope && heldBack:
		return "to spare the scheduler, the view changes at " + snapshot.NextTry.Format(time.TimeOnly)
	}
	return ""
}

// staleText says how old the rows of a failed cluster are, and when it is tried next.
func staleText(s part.State, snapshot scheduler.Snapshot) string {
	if s.Saved {
		return ""
	}
	age := ""
	if !snapshot.Polled.IsZero() {
		age = "stale, from " + ago(s, snapshot.Polled)
	}
	return widget.Join("; ", age, nextTryText(s, snapshot))
}

// rememberedText says how old the rows of an earlier run are, and why there are no newer ones yet.
func rememberedText(s part.State, snapshot scheduler.Snapshot, dialogOpen bool) string {
	byAge := func(a, b scheduler.Remembered) int { return a.Polled.Compare(b.Polled) }
	oldest := slices.MinFunc(snapshot.Remembered, byAge)
	if oldest.Partial {
		return "still arriving: " + model.Plural(len(oldest.Jobs), "row") + " so far" + stalledText(s, oldest)
	}
	age := "old rows, from " + ago(s, oldest.Polled)
	if snapshot.Err != nil {
		return widget.Join(" · ", age+"; "+nextTryText(s, snapshot), snapshot.Err.Error())
	}
	doing := pick.If(snapshot.Cluster == nil, "connecting", "asking the scheduler")
	return widget.Join(" · ", age+"; "+cmp.Or(caveat(s, snapshot, dialogOpen), doing), oldest.Warning)
}

func stalledText(s part.State, arrived scheduler.Remembered) string {
	if silence := s.Now.Sub(arrived.Polled); silence > slowPoll {
		return ", and no more for " + model.Span(silence)
	}
	return ""
}

func nextTryText(s part.State, snapshot scheduler.Snapshot) string {
	switch {
	case !snapshot.Asking.IsZero():
		return "trying again"
	case snapshot.NextTry.IsZero():
		return s.Keys.Phrase("press %s to try again", keys.Refresh)
	case s.Attended:
		return "next try in " + model.Span(max(0, snapshot.NextTry.Sub(s.Now)))
	}
	return "next try " + snapshot.NextTry.Format(time.TimeOnly)
}
