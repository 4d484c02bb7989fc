package diagnose

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
)

func TestAJobThatIsLeavingHasNoTimeLeft(t *testing.T) {
	now := time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)
	job := newJob("1", model.Running, model.Leaving)
	job.Elapsed, job.Limit = model.Some(4*time.Second), model.Some(time.Hour)
	job.LeavingSince = model.TimeOf(now.Add(-time.Minute))
	wantSaid(t, Case{Job: job, Now: now}, "was ended 1m ago", "Nothing to do")
	if said := fmt.Sprint(Explain(&Case{Job: job, Now: now}).Evidence); strings.Contains(said, "left") {
		t.Errorf("got %s", said)
	}
	wantSaid(t, Case{Job: job, Now: now.Add(time.Hour)}, "stuck completing", "epilog")
}
