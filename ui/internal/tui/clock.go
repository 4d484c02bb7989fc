package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/ui/internal/tui/part"
)

// While someone is at the keys, ages count in seconds. After this they are shown as times of day, and nothing ticks.
const attentionSpan = 30 * time.Second

// clock has the screen drawn every second, but only while something on it counts seconds.
type clock struct {
	lastKey time.Time
	ticking bool
}

type tickMsg struct{}

func (c *clock) attended(now time.Time) bool { return now.Sub(c.lastKey) < attentionSpan }

func (c *clock) tick(somethingIsTimed bool) tea.Cmd {
	needed := somethingIsTimed || c.attended(time.Now())
	if c.ticking || !needed {
		return nil
	}
	c.ticking = true
	return tea.Tick(time.Second, func(time.Time) tea.Msg { return tickMsg{} })
}

// ago reads "5s ago", or gives the time of day if the screen is not being drawn every second.
func ago(s part.State, then time.Time) string {
	if s.Attended {
		return model.Span(max(0, s.Now.Sub(then))) + " ago"
	}
	if then.YearDay() != s.Now.YearDay() {
		return model.Moment(model.TimeOf(then), s.Now)
	}
	return then.Format(time.TimeOnly)
}
