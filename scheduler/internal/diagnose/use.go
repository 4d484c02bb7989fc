package diagnose

import "hpcq/scheduler/internal/backend"

func (g gatherer) fetchUse() {
	if keeper, isKeeper := g.backend.(backend.TrendKeeper); isKeeper {
		g.Use = keeper.Trend(g.Job)
	}
}
