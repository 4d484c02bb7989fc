package scheduler

import (
	"errors"
	"testing"
	"time"

	"hpcq/parse/model"
)

func TestAReasonThatMovesBetweenQueuesIsNoRecovery(t *testing.T) {
	for _, c := range []struct {
		action    model.Action
		queue     string
		limitNow  time.Duration
		recovered bool
	}{
		{model.LowerTime, "narrow,batch", 10 * time.Hour, false},
		{model.LowerTime, "narrow,batch", time.Hour, true},
		{model.LowerTime, "narrow", 10 * time.Hour, true},
		{model.Cancel, "narrow,batch", 10 * time.Hour, true},
	} {
		seen := &model.Job{State: model.Errored, Queue: c.queue, Limit: model.Some(10 * time.Hour)}
		current := &model.Job{State: model.Pending, Queue: c.queue, Limit: model.Some(c.limitNow)}
		r := recheck{change: model.Change{Action: c.action}}
		if err := r.reasonToSpare(seen, current, true, nil); errors.Is(err, errRecovered) != c.recovered {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestAListedSizeThatMovesBetweenQueuesIsLeftToTheRecords(t *testing.T) {
	seen := &model.Job{State: model.Errored, Queue: "gpu,batch", Nodes: model.Some(1)}
	current := &model.Job{State: model.Pending, Queue: "gpu,batch", Nodes: model.Some(4)}
	r := recheck{change: model.Change{Action: model.AddGPUs, GPUs: 1, To: model.Amendment{GPUs: model.Some(1)}}}
	same(t, "the reason to spare it", r.reasonToSpare(seen, current, true, nil), nil)
}
