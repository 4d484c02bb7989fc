package acting

import (
	"context"

	"hpcq/ui/internal/tui/part"
)

// step is the work between a key and the question that follows it. That of a rerun takes a dozen commands,
// so it is named for as long as it lasts, and can be given up.
type step struct {
	doing string // empty if there is none
	task  part.Latest
}

func (s *step) start(doing string, work part.Work) part.Request {
	s.doing = doing
	return s.task.Fetch(func(ctx context.Context) part.Finish {
		finish := work(ctx)
		return func(state part.State) part.Request {
			s.doing = ""
			return finish(state)
		}
	})
}

// PreparingRerun reports whether a question about a rerun is on its way.
func (c *Changes) PreparingRerun() bool { return c.rerunStep.doing != "" }

// DropRerun gives that question up.
func (c *Changes) DropRerun() part.Request {
	c.rerunStep.task.Drop()
	c.rerunStep.doing = ""
	return part.Inform("nothing was changed")
}
