package script

import (
	"fmt"

	"hpcq/parse/model"
)

// No rerun takes more submissions than this.
const maxSubmissions = 50

// Series is the submissions of some tasks, for a scheduler that takes one span at a time.
type Series struct {
	Spans    model.TaskSet
	Throttle int
	// InTurn says that each must wait for the one before, or together they would run more tasks than the throttle.
	InTurn bool
}

// SeriesOf joins single indexes that are evenly spaced, by any stride or, if one is given, only by that.
func SeriesOf(tasks model.TaskSet, stride, throttle int) (Series, error) {
	series := Series{Throttle: throttle}
	for _, span := range tasks.Sorted() {
		if last := len(series.Spans) - 1; last >= 0 && continues(series.Spans[last], span, stride) {
			series.Spans[last].Step = span.First - series.Spans[last].Last
			series.Spans[last].Last = span.First
		} else {
			series.Spans = append(series.Spans, span)
		}
	}
	if count := len(series.Spans); count > maxSubmissions {
		const format = "its tasks take %d submissions, one for each range, and hpcq makes up to %d; choose with --tasks"
		return series, fmt.Errorf(format, count, maxSubmissions)
	}
	series.InTurn = len(series.Spans) > 1 && throttle > 0 && tasks.Count() > throttle
	return series, nil
}

func continues(span, next model.TaskSpan, stride int) bool {
	gap := next.First - span.Last
	keepsPace := span.First == span.Last || gap == span.Step
	return next.First == next.Last && gap > 0 && keepsPace && (stride == 0 || gap == stride)
}

// Notes says why there is more than one command.
func (s Series) Notes(scheduler model.Scheduler) []string {
	if len(s.Spans) < 2 {
		return nil
	}
	const several = "%s takes one range at a time, so this makes %d arrays."
	notes := []string{fmt.Sprintf(several, scheduler.Title(), len(s.Spans))}
	if s.InTurn {
		const format = "To keep to %d at a time, each waits for the one before, whose id takes the place of %s."
		notes = append(notes, fmt.Sprintf(format, s.Throttle, Previous))
	}
	return notes
}

// AddPrevious appends an argument that is a prefix and then the id of the submission before.
func (c *Command) AddPrevious(prefix string) {
	c.Follows = len(c.Args)
	c.Add(prefix + Previous)
}
