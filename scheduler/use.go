package scheduler

import (
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// UseOf is what is known of a running job's use, newest last. It is empty for any other job.
func (s Snapshot) UseOf(job *model.Job) model.Trend {
	if job.State != model.Running {
		return nil
	}
	return s.Use[job.Key()]
}

// trends gives the use of the user's running jobs.
func (p *poller) trends() map[model.Key]model.Trend {
	keeper, isKeeper := p.tracker.cluster.backend.(backend.TrendKeeper)
	if !isKeeper {
		return nil
	}
	trends := map[model.Key]model.Trend{}
	for _, job := range p.tracker.listed {
		if job.State == model.Running && p.tracker.isOwn(job) {
			trends[job.Key()] = keeper.Trend(job)
		}
	}
	return trends
}
