package scheduler

import (
	"testing"

	"hpcq/parse/model"
)

func TestALicencesJobsAreItsHoldersAndWaiters(t *testing.T) {
	answers := recordings(t, "gridengine-cell", cellRuleFiles+" jobs.xml")
	cell, _ := answeringCluster(model.GridEngine, "alice", answers...)
	jobs, err := cell.JobsNeeding(t.Context(), "matlab unit")
	same(t, "error", err, nil)
	var counts model.Counts
	for _, job := range jobs {
		counts.Add(job)
	}
	if counts[model.Running] == 0 || counts[model.Pending] == 0 {
		t.Errorf("the licence has %s", &counts)
	}
}
