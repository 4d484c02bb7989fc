package demo

import (
	"strconv"
	"time"

	"hpcq/parse/model"
)

// job is a model.Job with its future.
type job struct {
	model.Job
	runTime  time.Duration
	fate     fate
	throttle int           // how many of an array's tasks may run at once
	indexes  model.TaskSet // that its array was submitted with
	licences int64         // of matlab
}

// habit is the kind of job that someone submits.
type habit struct {
	user, name, queue string
	cpus, gpus, gigs  int
	nodes             int // one, unless set
	limit             time.Duration
}

// submit adds a waiting job, as if that had happened some time ago.
func (c *cluster) submit(h habit, ago time.Duration) *job {
	c.lastID += c.draw(1, 4)
	id := strconv.Itoa(c.lastID)
	runTime := percentOf(h.limit, c.draw(5, 90))
	priority := c.draw(1000, 10_000)
	j := &job{
		Job: model.Job{
			ID:        id,
			Base:      id,
			Name:      h.name,
			User:      h.user,
			Account:   accountOf(h),
			Queue:     h.queue,
			WorkDir:   "/scratch/" + h.user + "/" + h.name,
			Tasks:     model.Some(1),
			CPUs:      model.Some(h.cpus),
			GPUs:      model.Some(h.gpus),
			Nodes:     model.Some(max(1, h.nodes)),
			Memory:    model.Some(model.Bytes(h.gigs) * model.GiB),
			Limit:     model.Some(h.limit),
			Submitted: c.now - seconds(ago),
			Priority:  float64(priority),
		},
		runTime: runTime,
		fate:    succeeds,
	}
	c.putInLine(j)
	c.jobs = append(c.jobs, j)
	return j
}

func percentOf(span time.Duration, percent int) time.Duration {
	return span * time.Duration(percent) / 100
}

func (c *cluster) putInLine(j *job) {
	j.Path = ""
	j.Estimated = c.now + model.Time(c.draw(600, 14_600))
	switch {
	case j.Shape == model.Unstarted:
		c.setStatus(j, throttledTo(j.throttle))
	case j.GPUs.Or(0) > 1 || j.Nodes.Or(1) > 1:
		c.setStatus(j, lacksRoom)
	default:
		c.setStatus(j, behindOthers)
	}
}

// start places a job, as if that had happened some time ago. It reports whether there was room.
func (c *cluster) start(j *job, ago time.Duration) bool {
	names, found := c.findRoom(j)
	if !found {
		return false
	}
	j.Hosts = model.JoinHosts(names)
	j.Started = c.now - seconds(ago)
	j.Submitted = min(j.Submitted, j.Started-20)
	j.Estimated = 0
	j.Elapsed = model.Some(ago)
	c.setStatus(j, status{state: model.Running})
	c.occupy(j)
	return true
}

func (c *cluster) end(j *job, how fate, at model.Time) {
	j.fate = how
	j.Ended = at
	j.ExitCode = how.exit
	if j.State.Active() {
		c.vacate(j)
		c.recordUsage(j)
	}
	if j.Shape == model.Unstarted {
		j.Shape = model.Subrange
	}
	c.setStatus(j, how.status)
}

// recordUsage makes up what a job has used by its end.
func (c *cluster) recordUsage(j *job) {
	cpuPercent := c.draw(15, 100)
	memoryPercent := c.draw(5, 85)
	j.Elapsed = j.Ended.Since(j.Started)
	j.CPUTime = model.Some(percentOf(j.Elapsed.Or(0), j.CPUs.Or(1)*cpuPercent))
	j.PeakMemory = model.Some(j.Memory.Or(0) / 100 * model.Bytes(memoryPercent))
	if j.fate.cause == model.OutOfMemory {
		j.PeakMemory = j.Memory
	}
}
