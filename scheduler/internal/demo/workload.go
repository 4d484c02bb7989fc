package demo

import (
	"strconv"
	"time"

	"hpcq/parse/model"
)

const day = 24 * time.Hour

// timedQueue is a queue with a time limit, and perhaps others.
func timedQueue(name string, most time.Duration, others ...model.Limit) model.Queue {
	limits := []model.Limit{{Resource: model.WallTime, Per: model.PerJob, Value: int64(most / time.Second)}}
	limits = append(limits, others...)
	for i := range limits {
		limits[i].Owner = "queue " + name
		limits[i].Queue = name
	}
	return model.Queue{Name: name, Limits: limits}
}

// addRunning submits a job that started some time ago and has some left.
func (c *cluster) addRunning(h habit, ago, left time.Duration) *job {
	waited := time.Duration(c.draw(0, 1800)) * time.Second
	j := c.submit(h, ago+waited)
	j.runTime = ago + left
	c.start(j, ago)
	return j
}

// addStuck submits a job that is kept out of the line, and so has no estimate.
func (c *cluster) addStuck(h habit, ago time.Duration, s status) *job {
	j := c.submit(h, ago)
	j.Estimated = 0
	c.setStatus(j, s)
	return j
}

// pastRun is a run that is over when the demo begins.
type pastRun struct {
	took, endedAgo time.Duration
	fate           fate
}

// finish gives a waiting job a past.
func (c *cluster) finish(j *job, run pastRun) {
	c.start(j, run.took+run.endedAgo)
	c.end(j, run.fate, c.now-seconds(run.endedAgo))
}

func (c *cluster) addEnded(h habit, run pastRun) *job {
	j := c.submit(h, 0)
	c.finish(j, run)
	return j
}

// addCrowd adds other people's jobs: some over, most running, and the rest in line.
func (c *cluster) addCrowd(ended, live int) {
	fates := []fate{succeeds, succeeds, succeeds, crashes, succeeds, cancelled, exceedsMemory}
	for i := range ended {
		j := c.submit(c.drawNumberedHabit(), 0)
		c.finish(j, pastRun{took: j.runTime, endedAgo: time.Duration(1+i*9) * time.Minute, fate: fates[i%len(fates)]})
	}
	for range live {
		h := c.drawNumberedHabit()
		ago := percentOf(h.limit, c.draw(1, 61))
		left := h.limit * time.Duration(c.draw(0, 400)) / 1000
		c.addRunning(h, ago, left)
	}
}

func (c *cluster) drawHabit() habit { return c.habits[c.draw(0, len(c.habits))] }

func (c *cluster) drawNumberedHabit() habit {
	h := c.drawHabit()
	h.name += "_" + strconv.Itoa(c.draw(1, 97))
	return h
}
