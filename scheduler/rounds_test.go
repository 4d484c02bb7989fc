package scheduler

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

// door is the login of some fakes. As a real link does, it repeats a refusal until it is asked to try again.
type door struct {
	shell.Shell
	behind  []*fake
	refusal error
	opensAt int // the number of the try that works, if any does
	tries   []time.Time
}

func (d *door) Retry() {
	d.tries = append(d.tries, time.Now())
	if len(d.tries) == d.opensAt {
		d.refusal = nil
	}
	for _, f := range d.behind {
		f.edit(func() { f.down = d.refusal })
	}
}

// waitBehind waits, at a brisk pace, for a job on each of two clusters whose login has just been refused.
func waitBehind(t *testing.T, d *door) string {
	var jobs []*model.Job
	for _, cluster := range []string{"c1", "c2"} {
		d.behind = append(d.behind, &fake{queue: described("3 completed"), down: d.refusal})
		running := job("3", model.Running)
		running.Cluster = cluster
		jobs = append(jobs, running)
	}
	fleet := fleetOf(policy{}, d.behind...)
	fleet.Cluster("c1").shell = d
	fleet.Cluster("c2").shell = d
	d.tries = []time.Time{time.Now()}
	parts, err := fleet.Wait(t.Context(), jobs, UntilEnded, time.Second, func(Progress) {})
	return fmt.Sprint(rows(parts), ": ", err)
}

func TestWaitLogsInAgainOnlyWhereThatIsSafe(t *testing.T) {
	const gaveUp = "3 running, 3 running: c1: refused\ngave up after %s; nothing was cancelled, " +
		"so wait again once ssh works"
	for name, c := range map[string]struct {
		mayPass        bool
		opensAt, tries int
		want           string
	}{
		"the refusal passes": {mayPass: true, opensAt: 3, tries: 3, want: "3 completed, 3 completed: <nil>"},
		"it stays":           {mayPass: true, tries: 5, want: fmt.Sprintf(gaveUp, "5 failed logins")},
		"it cannot pass":     {opensAt: 2, tries: 1, want: fmt.Sprintf(gaveUp, "1 failed login")},
	} {
		synctest.Test(t, func(t *testing.T) {
			refusal := &shell.LinkError{Err: errors.New("refused"), Final: true, MayPass: c.mayPass}
			d := &door{refusal: refusal, opensAt: c.opensAt}
			same(t, name, waitBehind(t, d), c.want)
			same(t, name+": logins", len(d.tries), c.tries)
			for i := 3; i < len(d.tries); i++ {
				same(t, name+": four within ten minutes", d.tries[i].Sub(d.tries[i-3]) <= 10*time.Minute, false)
			}
		})
	}
}
