package scheduler

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
)

func TestWait(t *testing.T) {
	const running = "3_1 running; 3_2 running"
	for name, c := range map[string]struct {
		queue, ended string
		until        Until
		want         string
	}{
		"all complete":         {ended: "3_1 completed; 3_2 completed", want: "3_1 completed, 3_2 completed"},
		"one leaves no record": {ended: "3_1 completed", want: "3_1 completed, 3_2 unknown"},
		"one is errored":       {queue: "3_1 running; 3_2 errored", want: "3_1 running, 3_2 errored"},
		"they go on":           {queue: running, want: "3_1 running, 3_2 running: context deadline exceeded"},
		"until running":        {until: UntilRunning, want: "3_1 running, 3_2 running"},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := &fake{queue: described(running)}
			fleet := fleetOf(policy{}, f)
			jobs, _ := fleet.Find(t.Context(), []string{"3"})
			f.after(t, time.Minute, func() { f.down = errors.New("down") })
			f.after(t, 10*time.Minute, func() {
				f.queue = described(c.queue)
				f.ended = described(c.ended)
				f.down = nil
			})
			ctx, stop := context.WithTimeout(t.Context(), time.Hour)
			defer stop()
			parts, err := fleet.Wait(ctx, jobs, c.until, 0, func(Progress) {})
			same(t, name, strings.TrimSuffix(fmt.Sprint(rows(parts), ": ", err), ": <nil>"), c.want)
		})
	}
}

func TestWaitRemembersAFailedTaskThatTheSchedulerForgets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{queue: []*model.Job{job("3_1", model.Failed), job("3_2", model.Running)}, noHistory: true}
		fleet := fleetOf(policy{}, f)
		jobs, _ := fleet.Find(t.Context(), []string{"3"})
		f.after(t, time.Minute, func() { f.queue = described("3_2 completed") })
		parts, _ := fleet.Wait(t.Context(), jobs, UntilEnded, 0, func(Progress) {})
		same(t, "parts", rows(parts), "3_1 failed, 3_2 completed")
	})
}
