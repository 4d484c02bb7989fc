package demo

import "time"

// addPastWeeks gives the user jobs that only a longer history shows.
func addPastWeeks(c *cluster) {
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
		c.addApart(jobsADay*int(past.run.endedAgo/day), func() { c.addEnded(past.habit, past.run).QOS = past.qos })
	}
}
