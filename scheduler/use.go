package scheduler

import (
	"context"
	"time"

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

func (c *Cluster) maySample(job *model.Job) bool {
	sampling := backend.SamplingOf(c.backend)
	isAllowed := !sampling.OwnOnly || job.User == c.User || c.User == "root"
	return sampling.AtOnce > 0 && isAllowed && job.IsOneRun()
}

// sample asks what jobs use that were listed at that time, and counts the requests that this took.
func (c *Cluster) sample(
	ctx context.Context, jobs []*model.Job, listed model.Time,
) (map[model.Key]model.Reading, int, error) {
	asked := c.Now()
	readings, requests, err := backend.Sample(ctx, c.backend, jobs)
	if err == nil {
		c.record(jobs, readings, listed, asked)
	}
	return readings, requests, err
}

func (c *Cluster) record(jobs []*model.Job, readings map[model.Key]model.Reading, listed, now model.Time) {
	for _, job := range jobs {
		reading, isRead := readings[job.Key()]
		if isRead && job.Elapsed.Known() {
			c.meter.Record(job, reading, job.Elapsed.Or(0)+now.Since(listed).Or(0), now)
		}
	}
}

func (c *Cluster) trend(job *model.Job) model.Trend {
	if keeper, isKeeper := c.backend.(backend.TrendKeeper); isKeeper {
		return keeper.Trend(job)
	}
	return c.meter.Trend(job)
}

// Use implements diagnose.Source. It asks nothing if the job has just been sampled.
func (f *facts) Use(ctx context.Context, job *model.Job) (model.Trend, error) {
	c := f.cluster
	age := c.Now().Since(c.trend(job).LastWith(model.Use.HasMemory).Sampled).Or(time.Hour)
	if age < focusEvery || !c.maySample(job) {
		return c.trend(job), nil
	}
	_, _, err := c.sample(ctx, []*model.Job{job}, c.Now())
	return c.trend(job), err
}
