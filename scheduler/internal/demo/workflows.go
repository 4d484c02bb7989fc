package demo

import (
	"fmt"
	"time"

	"hpcq/parse/model"
)

// Each workflow has a QOS of its own, which lets one of its jobs run at a time.
const nextflowQOS, snakemakeQOS = "pipeline", "batch"

var atJobLimit = status{
	state: model.Pending, cause: model.UsageLimit,
	reason: "QOSMaxJobsPerUserLimit", why: "at the limit on running jobs per user",
}

// addWorkflows gives the user one step of a Nextflow run, and a rule of a Snakemake run.
func addWorkflows(c *cluster) {
	const samples, regions = 48, 24
	for sample := 1; sample <= samples; sample++ {
		name := fmt.Sprintf("nf-NFCORE_RNASEQ_STAR_ALIGN_(sample%d)", sample)
		h := habit{user: User, name: name, queue: "bigmem", cpus: 4, gigs: 64, limit: time.Hour}
		c.addWorkflowJob(h, sample == 1).QOS = nextflowQOS
	}
	for region := 1; region <= regions; region++ {
		const runID = "3f2b8c1e-7d4a-4e69-b0c5-91a6e2d7f8b3"
		h := habit{user: User, name: runID, queue: "bigmem", cpus: 1, gigs: 32, limit: time.Hour}
		j := c.addWorkflowJob(h, region == 1)
		j.QOS = snakemakeQOS
		j.Comment = fmt.Sprintf("rule_call_peaks_wildcards_chr%d", region)
	}
}

func (c *cluster) addWorkflowJob(h habit, runs bool) *job {
	if runs {
		return c.addRunning(h, 3*time.Minute, 20*time.Minute)
	}
	return c.addStuck(h, 4*time.Minute, atJobLimit)
}
