package demo

import (
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
)

// addPipeline adds the jobs that follow a training, of which the last needs two of the others.
func addPipeline(c *cluster, training *job) {
	add := func(name, depends string) *job {
		j := c.submit(habit{user: User, name: name, queue: "cpu", cpus: 2, gigs: 8, limit: time.Hour}, 39*time.Minute)
		c.setDepends(j, model.Depends(depends))
		return j
	}
	const idsBack = 50
	c.addApart(idsBack, func() {
		score := add("score_runs", "afterok:"+training.ID)
		pool := add("pool_runs", "afterany:"+score.ID)
		rank := add("rank_runs", "afterok:"+pool.ID)
		add("write_up", "afterok:"+pool.ID+",afterok:"+rank.ID)
	})
}

func (c *cluster) setDepends(j *job, depends model.Depends) {
	j.Depends = depends
	j.Estimated = 0
	c.setStatus(j, status{state: model.Pending, cause: model.WaitsForJob, reason: "Dependency", why: depends.Phrase()})
}

// dropMetDependencies takes any end for one that meets them, and puts the job in line once none is left.
func (c *cluster) dropMetDependencies(j *job) {
	all := j.Depends.List()
	open := slices.DeleteFunc(slices.Clone(all), func(dep model.Dependency) bool { return !c.isLive(dep.ID) })
	var specs []string
	for _, dep := range open {
		specs = append(specs, dep.Spec)
	}
	switch {
	case len(open) == 0:
		j.Depends = ""
		c.putInLine(j)
	case len(open) < len(all):
		c.setDepends(j, model.Depends(strings.Join(specs, ",")))
	}
}
