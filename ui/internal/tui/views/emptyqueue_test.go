package views

import (
	"testing"

	"hpcq/scheduler"
)

func TestAnEmptyListNamesItsQueue(t *testing.T) {
	for scope, want := range map[scheduler.Scope]string{
		{}:                            "You have no jobs in the queue.",
		{Queue: "low.q"}:              "You have no jobs in low.q.",
		{User: "bob", Queue: "low.q"}: "bob has no jobs in low.q.",
		{All: true, Queue: "low.q"}:   "There are no jobs in low.q.",
		{All: true}:                   "The queue is empty.",
	} {
		if got := noJobsIn(scope); got != want {
			t.Errorf("%+v gives %q, want %q", scope, got, want)
		}
	}
}
