package joblist

import (
	"hpcq/internal/pick"
	"hpcq/ui/internal/config"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/logtail"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// logView is the pane with the log of the current job.
type logView struct {
	follower   logtail.Follower
	chosen     config.LogPane // with a key; empty until then
	crowdedOut bool           // the last frame had no room for it
}

// logChoice hides the log of a list of ended jobs until it is asked for, since finding one takes the accounting.
func (l *List) logChoice(s part.State) config.LogPane {
	switch {
	case l.log.chosen != "":
		return l.log.chosen
	case l.inQueue:
		return s.LogPane
	}
	return config.LogHidden
}

// logSize is how much room the log of the current job asks for. An enlarged one keeps it, so that the rows stay put.
func (l *List) logSize(f part.Frame) widget.LogSize {
	row, _ := l.Current()
	switch choice := l.logChoice(f.State); {
	case choice.Is(config.LogLarge):
		return widget.LogEnlarged
	case choice.Is(config.LogHidden) || !l.log.follower.HasLog(f.State, row):
		return widget.LogHidden
	}
	return widget.LogNormal
}

// logPane fills a box that is shown.
func (l *List) logPane(f part.Frame, box widget.Box) widget.Pane {
	row, _ := l.Current()
	return l.log.follower.Pane(f.State, row, box)
}

// followLog reads only a log that is on the screen, and that the cursor has rested on.
func (l *List) followLog(s part.State) part.Request {
	row, isResting := l.Resting()
	if !isResting || l.log.crowdedOut || l.logChoice(s).Is(config.LogHidden) {
		return nil
	}
	return l.log.follower.Follow(s, row)
}

func (l *List) logBindings(s part.State) []part.Binding {
	return []part.Binding{
		{Action: keys.LogSize, Hint: l.logHint(s), Run: l.toggleLog(config.LogLarge)},
		{Action: keys.LogHide, Run: l.toggleLog(config.LogHidden)},
		{Action: keys.LogStream, Run: l.switchLogStream},
	}
}

func (l *List) logHint(s part.State) string {
	row, hasRow := l.Current()
	switch {
	case l.logChoice(s).Is(config.LogLarge):
		return "smaller log"
	case hasRow && l.log.follower.HasLog(s, row):
		return "big log"
	}
	return ""
}

// toggleLog goes between a size and the normal one.
func (l *List) toggleLog(size config.LogPane) func(part.State) part.Request {
	return func(s part.State) part.Request {
		l.log.chosen = pick.If(l.logChoice(s).Is(size), config.LogNormal, size)
		return nil
	}
}

func (l *List) switchLogStream(s part.State) part.Request {
	row, hasRow := l.Current()
	if !hasRow || l.logChoice(s).Is(config.LogHidden) {
		return nil
	}
	return l.log.follower.SwitchStream(s, row)
}
