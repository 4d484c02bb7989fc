package tui

import (
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/part"
)

// useIn goes on counting the clusters' time between polls, so that samples age even while no poll succeeds.
func useIn(snapshots []scheduler.Snapshot) listing.UseSource {
	return func(job *model.Job) (model.Trend, model.Time) {
		for i := range snapshots {
			if s := &snapshots[i]; s.Name == job.Cluster && s.AsOf.Known() {
				return s.UseOf(job), s.AsOf + model.Time(time.Since(s.Polled)/time.Second)
			}
		}
		return nil, 0
	}
}

// focus is the running job that the user looks at, or nil.
func (st *stage) focus() *model.Job {
	if focused, hasFocus := st.front().(part.Focused); hasFocus {
		return focused.Focus()
	}
	return nil
}
