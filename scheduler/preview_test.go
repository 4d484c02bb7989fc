package scheduler

import (
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
)

func TestAPreviewAdvisesARerunOfOnlyTheUsersOwnTasks(t *testing.T) {
	cluster := fleetOf(policy{}, &fake{}).Cluster("c1")
	cluster.backend = &submitter{fake: &fake{}}
	for user, want := range map[string]string{cluster.User: "rerun 5", "bob": "submit with --array=1-2"} {
		parts := []*model.Job{job("5_1", model.Failed), job("5_2", model.Failed)}
		for _, part := range parts {
			part.User, part.Scheduler = user, model.Slurm
		}
		next := strings.Join(cluster.Preview(parts[0].Whole(), parts, nil, time.Time{}).Next, " ")
		if !strings.Contains(next, want) {
			t.Errorf("the advice for %s's tasks is %q, and lacks %q", user, next, want)
		}
	}
}
