package part

import (
	"context"
	"testing"
)

func TestOnlyTheLatestResultIsDelivered(t *testing.T) {
	var latest Latest
	answer := func(text string) Work {
		return func(context.Context) Finish { return Always(Inform(text)) }
	}
	slow := latest.Fetch(answer("slow")).Run(t.Context())
	quick := latest.Compute(answer("quick")).Run(t.Context())
	if got := quick.Deliver(State{}); got != Inform("quick") {
		t.Errorf("the latest gave %v", got)
	}
	if got := slow.Deliver(State{}); got != nil {
		t.Errorf("a replaced one gave %v", got)
	}
	dropped := latest.Fetch(answer("dropped")).Run(t.Context())
	latest.Drop()
	if got := dropped.Deliver(State{}); got != nil {
		t.Errorf("a dropped one gave %v", got)
	}
}

func TestDroppingStopsACalculationButNotACommand(t *testing.T) {
	var latest Latest
	stopped := false
	work := func(ctx context.Context) Finish {
		stopped = ctx.Err() != nil
		return nil
	}
	calculation, command := latest.Compute(work), latest.Fetch(work)
	latest.Drop()
	calculation.Run(t.Context())
	if !stopped {
		t.Error("the calculation went on")
	}
	command.Run(t.Context())
	if stopped {
		t.Error("the command was stopped")
	}
}
