package backend

import "hpcq/parse/model"

// TrendKeeper is a backend that has the past use of its jobs at hand.
type TrendKeeper interface {
	// Trend runs no command.
	Trend(job *model.Job) model.Trend
}
