package demo

import (
	"math/rand/v2"
	"slices"
	"time"

	"hpcq/parse/model"
)

// maxJobs is how many jobs a cluster remembers, ended ones included.
const maxJobs = 1500

// cluster is the state of a simulation. It is not safe for concurrent use.
type cluster struct {
	scheduler model.Scheduler
	habits    []habit // of the other users
	// random has a fixed seed, so the order of its draws decides every id, time and screen of the demo.
	random *rand.Rand
	now    model.Time
	nodes  []model.Node
	jobs   []*job
	lastID int

	reservations []model.Reservation
}

func newCluster(scheduler model.Scheduler, now time.Time, lastID int, habits []habit) *cluster {
	return &cluster{
		scheduler: scheduler,
		habits:    habits,
		random:    rand.New(rand.NewPCG(7, uint64(scheduler))),
		now:       model.TimeOf(now),
		lastID:    lastID,
	}
}

// draw picks a number from least up to, but not including, end.
func (c *cluster) draw(least, end int) int { return least + c.random.IntN(end-least) }

func seconds(span time.Duration) model.Time { return model.Time(span / time.Second) }

func (c *cluster) list(out *model.Listing, wanted func(*job) bool) error {
	for _, j := range c.jobs {
		if !wanted(j) {
			continue
		}
		snapshot := j.Job
		if err := out.Add(&snapshot); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) advanceTo(now model.Time) {
	c.now = now
	c.runJobs()
	c.schedule()
	c.forgetOldJobs()
}

// runJobs ends the jobs whose time has come. The other users submit a new job for each of theirs.
func (c *cluster) runJobs() {
	for _, j := range slices.Clone(c.jobs) {
		if j.State != model.Running {
			continue
		}
		j.Elapsed = c.now.Since(j.Started)
		if j.Elapsed.Or(0) < j.runTime {
			continue
		}
		c.end(j, j.fate, j.Started+seconds(j.runTime))
		if j.User != User && j.Shape == model.Single {
			c.submit(c.drawHabit(), 0)
		}
	}
}

func (c *cluster) schedule() {
	for _, j := range slices.Clone(c.jobs) {
		if j.Cause == model.WaitsForJob {
			c.dropMetDependencies(j)
		}
		if j.Cause == model.UsageLimit && !c.isQOSInUse(j.QOS) {
			c.putInLine(j)
		}
		keptBack := j.Cause == model.WaitsForJob || j.Cause == model.StartsLater || j.Cause == model.UsageLimit
		if j.State != model.Pending || keptBack || c.lacksLicences(j) {
			continue
		}
		if j.Shape == model.Unstarted {
			c.startTasks(j)
		} else {
			c.start(j, 0)
		}
	}
}

func (c *cluster) isLive(base string) bool {
	return slices.ContainsFunc(c.jobs, func(j *job) bool { return j.Base == base && j.Live() })
}

func (c *cluster) isQOSInUse(qos string) bool {
	return slices.ContainsFunc(c.jobs, func(j *job) bool { return j.QOS == qos && j.State.Active() })
}

func (c *cluster) forgetOldJobs() {
	for i := 0; len(c.jobs) > maxJobs && i < len(c.jobs); i++ {
		if c.jobs[i].State.Ended() {
			c.jobs = slices.Delete(c.jobs, i, i+1)
		}
	}
}
