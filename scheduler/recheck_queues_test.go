package scheduler

import (
	"context"
	"errors"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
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
		{model.Cancel, "narrow,batch", 10 * time.Hour, true},
	} {
		seen := &model.Job{State: model.Errored, Queue: c.queue, Limit: model.Some(10 * time.Hour)}
		current := &model.Job{State: model.Pending, Queue: c.queue, Limit: model.Some(c.limitNow)}
		r := recheckAll(model.Change{Action: c.action}, nil, nil, backend.Parts{})
		if err := r.reasonToSpare(seen, current, true, nil); errors.Is(err, errRecovered) != c.recovered {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestAListedSizeThatMovesBetweenQueuesIsLeftToTheRecords(t *testing.T) {
	seen := &model.Job{State: model.Errored, Queue: "gpu,batch", Nodes: model.Some(1)}
	current := &model.Job{State: model.Pending, Queue: "gpu,batch", Nodes: model.Some(4)}
	change := model.Change{Action: model.AddGPUs, GPUs: 1, To: model.Amendment{GPUs: model.Some(1)}}
	r := recheckAll(change, nil, nil, backend.Parts{})
	same(t, "the reason to spare it", r.reasonToSpare(seen, current, true, nil), nil)
}

// roomy is an editable whose queue has had its limit lifted.
type roomy struct{ editable }

func (r roomy) Book(ctx context.Context, user string) (rules.Book, error) {
	return r.fake.Book(ctx, user)
}

func TestAFixForAnErrorThatHasGoneIsMadeOnlyIfTheJobIsStillStuck(t *testing.T) {
	for want, limitIsLifted := range map[string]bool{"1 fixed": false, "1 not fixed: it is no longer errored": true} {
		withEditable(t, 1, func(t *testing.T, e editable, fleet *Fleet, choices []Choice) {
			choices[0].Job.State = model.Errored
			choices[0].Job.Cause = model.RequestLimit
			proposal, err := fleet.FindFixes(t.Context(), choices).Propose()
			same(t, "error", err, nil)
			if limitIsLifted {
				fleet.Cluster("c1").backend = roomy{e}
			}
			same(t, "outcome", toldOf(proposal), want)
		})
	}
}
