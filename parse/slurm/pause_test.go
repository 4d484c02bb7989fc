package slurm

import (
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
)

func TestThePauseAfterARequeueIsToldFromAStartTime(t *testing.T) {
	const shown = "JobId=2 JobName=a\n   JobState=PENDING Reason=BeginTime Dependency=(null)\n" +
		"   SubmitTime=2026-12-31T03:58:49 "
	for rest, isPause := range map[string]bool{
		"Restarts=1 EligibleTime=2026-12-31T04:00:50":                               true,
		"Restarts=0 EligibleTime=2026-12-31T04:00:50 StartTime=2026-12-31T04:00:50": false,
		"Restarts=1 EligibleTime=2026-12-31T09:00:00":                               false,
		`Restarts=1 EligibleTime=2026-12-31T04:00:00 CrontabSpec="@hourly"`:         false,
	} {
		var out model.Listing
		if err := ReadJobDetails(strings.NewReader(shown+rest+"\n   WorkDir=/home/a\n"), time.UTC, &out); err != nil {
			t.Fatal(err)
		}
		if job := out.Details[0].Job; job.Pausing != isPause || strings.Contains(job.Why, "requeue") != isPause {
			t.Errorf("%s: got %q", rest, job.Why)
		}
	}
	for gap, isPause := range map[model.Time]bool{120: false, 121: true, 3600: false} {
		listed := model.Job{Cause: model.StartsLater, Submitted: 1000, Estimated: 1000 + gap}
		notePause(&listed)
		if listed.Pausing != isPause {
			t.Errorf("a listed start %d s after submission: got %t", gap, listed.Pausing)
		}
	}
}
