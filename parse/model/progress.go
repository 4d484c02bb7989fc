package model

import (
	"fmt"
	"strings"
	"time"
)

// Progress is how far an array has come.
type Progress struct {
	// Counts has the tasks that are in the queue, and those that are known to have ended.
	Counts Counts
	// Unrecorded is how many more have left the queue, with no word of how they ended.
	Unrecorded int
	// HasTotal says that no task is missing from those. Without it, others may have ended and been forgotten.
	HasTotal bool
	// Left is about how long it takes until the last task ends, at the pace so far.
	Left Opt[time.Duration]
}

// Done is how many tasks have left the queue, however they ended.
func (p Progress) Done() int {
	return p.Counts[Completed] + p.Counts[Failed] + p.Counts[Cancelled] + p.Unrecorded
}

// Total is how many tasks are known of.
func (p Progress) Total() int { return p.Counts.Total() + p.Unrecorded }

// InQueue counts the tasks that have not ended.
func (p Progress) InQueue() Counts {
	counts := p.Counts
	counts[Completed], counts[Failed], counts[Cancelled] = 0, 0, 0
	return counts
}

// IsOver reports whether no task is in the queue any more.
func (p Progress) IsOver() bool { return p.Done() > 0 && p.Done() == p.Total() }

// FailedPhrase reads "13 failed", or "at least 13 failed". It is empty if none is known to have.
func (p Progress) FailedPhrase() string {
	switch {
	case p.Counts[Failed] == 0:
		return ""
	case p.Unrecorded > 0 || !p.HasTotal:
		return fmt.Sprintf("at least %d failed", p.Counts[Failed])
	}
	return fmt.Sprintf("%d failed", p.Counts[Failed])
}

// LeftPhrase reads "about 12m left". It is empty if there is no estimate.
func (p Progress) LeftPhrase() string {
	left, known := p.Left.Get()
	switch {
	case !known:
		return ""
	case left < 45*time.Second:
		return "under a minute left"
	case left < time.Hour:
		return "about " + Span(left.Round(time.Minute)) + " left"
	}
	return "about " + Span(left.Round(10*time.Minute)) + " left"
}

// Sentences tells all of it. It is empty for an array of which no task has ended.
func (p Progress) Sentences() string {
	var sentences []string
	switch {
	case !p.HasTotal:
		sentences = append(sentences, "It is not known how many tasks it has in all: the queue forgets those that end.")
	case p.Done() > 0:
		sentences = append(sentences, fmt.Sprintf("Done: %d of %d tasks (%s).", p.Done(), p.Total(), p.outcomes()))
	}
	if p.Left.Known() {
		sentences = append(sentences, "At this pace it has "+p.LeftPhrase()+".")
	}
	return strings.Join(sentences, " ")
}

func (p Progress) outcomes() string {
	var outcomes []string
	for _, state := range []State{Completed, Failed, Cancelled} {
		if p.Counts[state] > 0 {
			outcomes = append(outcomes, fmt.Sprintf("%d %s", p.Counts[state], state))
		}
	}
	if p.Unrecorded > 0 {
		outcomes = append(outcomes, fmt.Sprintf("%d with no known outcome", p.Unrecorded))
	}
	return strings.Join(outcomes, ", ")
}
