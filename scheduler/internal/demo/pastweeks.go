package demo

import (
	"math/rand/v2"
	"time"
)

// addPastWeeks gives the user jobs that only a longer history shows. It comes before all other jobs, and has ids and
// draws of its own, so that it changes none of them.
func addPastWeeks(c *cluster) {
	random, lastID := c.random, c.lastID
	defer func() { c.random, c.lastID = random, lastID }()
	c.random = rand.New(rand.NewPCG(8, 0))

	integrate := habit{user: User, name: "integrate", queue: "cpu", cpus: 8, gigs: 32, limit: 2 * time.Hour}
	training := habit{user: User, name: "train_unet", queue: "gpu", cpus: 16, gpus: 2, gigs: 48, limit: 8 * time.Hour}
	pilot := habit{user: User, name: "pilot", queue: "cpu", cpus: 2, gigs: 8, limit: time.Hour}
	for _, past := range []struct {
		habit habit
		qos   string
		run   pastRun
	}{
		{pilot, "", pastRun{took: 35 * time.Minute, endedAgo: 45 * day, fate: succeeds}},
		{training, oneJobQOS, pastRun{took: 8 * time.Hour, endedAgo: 19 * day, fate: timesOut}},
		{integrate, "", pastRun{took: 85 * time.Minute, endedAgo: 12 * day, fate: succeeds}},
		{training, oneJobQOS, pastRun{took: 50 * time.Minute, endedAgo: 4 * day, fate: exceedsMemory}},
		{integrate, "", pastRun{took: 110 * time.Minute, endedAgo: 2 * day, fate: succeeds}},
	} {
		const jobsADay = 150
		c.lastID = lastID - jobsADay*int(past.run.endedAgo/day)
		c.addEnded(past.habit, past.run).QOS = past.qos
	}
}
