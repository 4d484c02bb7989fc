package detail

import (
	"context"

	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/part"
)

// script is the job's batch script, which is fetched once.
type script struct {
	asked, loaded bool
	text          string
	err           error
}

func (p *Pane) fetchScript() part.Request {
	p.script.asked = true
	cluster, detail := p.cluster, p.detail
	return part.Do(func(ctx context.Context) part.Finish {
		text, err := cluster.Script(ctx, detail)
		return func(part.State) part.Request {
			p.script = script{asked: true, loaded: true, text: text, err: err}
			p.texts[Script].Outdate()
			return nil
		}
	})
}

func (s *script) lines(width int) []string {
	switch {
	case !s.loaded:
		return paragraph(asking, width)
	case s.err != nil:
		return paragraph(s.err.Error(), width)
	}
	return listing.LogLines(s.text, width)
}
