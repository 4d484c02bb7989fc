package demo

import (
	"context"
	"errors"
	"time"

	"hpcq/parse/model"
)

// addStuckCompleting adds a job that was ended a while ago, and that its node does not let go of.
func addStuckCompleting(c *cluster) {
	const idsBack = 60
	c.addApart(idsBack, func() {
		h := habit{user: "dave", name: "copy_results", queue: "bigmem", cpus: 2, gigs: 4, limit: 4 * time.Hour}
		stuck := c.addRunning(h, 2*time.Hour, day)
		c.setStatus(stuck, status{state: model.Running, cause: model.Leaving, why: "finishing"})
		stuck.RawState = "COMPLETING"
		stuck.LeavingSince = c.now - seconds(47*time.Minute)
	})
}

// addFailingNode adds jobs of several users that all failed at once on one node, whose scratch disk is full.
func addFailingNode(c *cluster, node string) {
	const idsBack, failures = 200, 7
	lacksScratch := exitsWith(1, "mkdir: cannot create directory '/local/scratch': No space left on device\n")
	c.addApart(idsBack, func() {
		for i := range failures {
			run := pastRun{took: 2 * time.Second, endedAgo: time.Duration(20-2*i) * time.Minute, fate: lacksScratch}
			c.addEnded(c.drawNumberedHabit(), run).Hosts = model.HostList(node)
		}
	})
}

// An outage of accounting takes the History view with it, so there is one, and it is short. These are in seconds.
const outageBegins, outageLasts = 3 * 60, 90

var errDaemonDown = errors.New("sacct: error: Problem talking to the database: Connection refused")

// BeginOutage brings the outage forward to now, if the cluster has one. It must be called before any other method.
func (b *Backend) BeginOutage() {
	if b.outageFrom.Known() {
		b.outageFrom = b.now()
	}
}

func (b *Backend) isInOutage() bool {
	now := b.now()
	return b.outageFrom.Known() && b.outageFrom <= now && now < b.outageFrom+outageLasts
}

// DaemonDown implements backend.AccountingDaemon.
func (*Backend) DaemonDown(_ context.Context, failure error) (name string, isDown bool) {
	return "slurmdbd", errors.Is(failure, errDaemonDown)
}
