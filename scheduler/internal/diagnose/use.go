package diagnose

import (
	"context"

	"hpcq/parse/model"
)

func (g gatherer) fetchUse(ctx context.Context) {
	if g.Job.State != model.Running {
		return
	}
	trend, err := g.source.Use(ctx, g.Job)
	g.noteGap("what it uses", err)
	g.Use = trend
}
