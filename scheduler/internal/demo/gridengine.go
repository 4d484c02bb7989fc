package demo

import (
	"strconv"
	"time"

	"hpcq/parse/model"
)

var gridEngineHabits = []habit{
	{user: "erin", name: "recon", queue: "all.q", cpus: 1, gigs: 6, limit: 10 * time.Hour},
	{user: "frank", name: "bedpostx", queue: "all.q", cpus: 4, gigs: 8, limit: 3 * time.Hour},
}

// newGridEngine is a small cluster, whose nodes lack a file system that many jobs need.
func newGridEngine(clock func() time.Time) *Backend {
	c := newCluster(model.GridEngine, clock(), 7300, gridEngineHabits)
	c.addNodes(rack{queue: "all.q", prefix: "node", nodes: 8, cpus: 16, gigs: 128})
	c.takeOutOfService("node08", model.NodeDown, "all.q in error", 2*time.Hour)
	addFailingNode(c, "node07")

	preprocessing := addInUnseenFolder(c, User, "fmri_preproc", "study4")
	depends := model.Depends("afterany:" + preprocessing.ID)
	stats := c.addStuck(
		habit{user: User, name: "fmri_stats", queue: "all.q", cpus: 2, gigs: 8, limit: time.Hour},
		49*time.Minute,
		status{state: model.Held, cause: model.WaitsForJob, why: depends.Phrase()})
	stats.Depends = depends
	others := []string{"bob", "erin", "frank"}
	for i := range 11 {
		addInUnseenFolder(c, others[i%len(others)], "recon_"+strconv.Itoa(i+1), "scans")
	}
	c.addRunning(
		habit{user: User, name: "tractography", queue: "all.q", cpus: 4, gigs: 16, limit: 6 * time.Hour},
		95*time.Minute, 2*time.Hour)
	c.addCrowd(10, 30)

	queues := []model.Queue{timedQueue("all.q", 3*day)}
	return &Backend{Scheduler: model.GridEngine, clock: clock, queues: queues, cluster: c}
}

// addInUnseenFolder adds a job that is errored, since the nodes lack its working directory.
func addInUnseenFolder(c *cluster, user, name, project string) *job {
	folder := unmounted + "/" + user + "/" + project
	why := "can't chdir to " + folder
	j := c.addStuck(
		habit{user: user, name: name, queue: "all.q", cpus: 1, gigs: 4, limit: 2 * time.Hour},
		50*time.Minute,
		status{state: model.Errored, cause: model.BadWorkDir, reason: why + ": No such file or directory", why: why})
	j.WorkDir = folder
	j.Path = folder
	return j
}
