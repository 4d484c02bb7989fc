package demo

import (
	"time"

	"hpcq/parse/model"
)

// addIdleRoom adds small queues in which jobs wait beside idle nodes, each for a reason of its own.
func addIdleRoom(c *cluster, licenceHolder *job) []model.Queue {
	const idsBack = 2000
	var queues []model.Queue
	c.addApart(idsBack, func() {
		queues = []model.Queue{addLargeJob(c), addJobsIntoMaintenance(c), addLicenceUsers(c, licenceHolder)}
	})
	return queues
}

// addLargeJob has a job wait for every node of a queue, of which one is still busy.
func addLargeJob(c *cluster) model.Queue {
	c.addNodes(rack{queue: "mpi", prefix: "mpi", nodes: 4, cpus: 64, gigs: 256, features: []string{"ib"}})
	small := habit{user: "dave", name: "melt", queue: "mpi", cpus: 64, gigs: 64, limit: day}
	c.addRunning(small, 19*time.Hour, 4*time.Hour)
	large := habit{user: "carol", name: "ocean", queue: "mpi", cpus: 256, nodes: 4, gigs: 800, limit: day}
	c.submit(large, 6*time.Hour)
	return timedQueue("mpi", 2*day)
}

var intoMaintenance = status{
	state: model.Pending, cause: model.NodesDown,
	reason: "ReqNodeNotAvail, Reserved for maintenance", why: "would run into a maintenance window",
}

// addJobsIntoMaintenance has jobs wait that would not end before the upgrade of their queue's nodes.
func addJobsIntoMaintenance(c *cluster) model.Queue {
	c.addNodes(rack{queue: "long", prefix: "fat", nodes: 2, cpus: 48, gigs: 512})
	for i, user := range []string{"bob", "erin", "bob", "frank", "bob", "erin"} {
		h := habit{user: user, name: "mcmc", queue: "long", cpus: 16, gigs: 64, limit: 5 * day}
		c.addStuck(h, time.Duration(9-i)*time.Hour, intoMaintenance)
	}
	return timedQueue("long", 14*day)
}
