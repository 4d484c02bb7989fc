package part

import (
	"context"
	"fmt"
	"testing"
)

// fetches records which work ran, and which results were delivered.
type fetches struct {
	Serial
	started        []Task
	ran, delivered []string
}

func (f *fetches) ask(name string) {
	f.take(f.Fetch(func(context.Context) Finish {
		f.ran = append(f.ran, name)
		return func(State) Request {
			f.delivered = append(f.delivered, name)
			return nil
		}
	}))
}

func (f *fetches) take(request Request) {
	switch request := request.(type) {
	case Task:
		f.started = append(f.started, request)
	case Batch:
		for _, one := range request {
			f.take(one)
		}
	}
}

func (f *fetches) finish(t *testing.T, want string) {
	t.Helper()
	for len(f.started) > 0 {
		if len(f.started) > 1 {
			t.Fatalf("%d run at once", len(f.started))
		}
		task := f.started[0]
		f.started = nil
		f.take(task.Run(t.Context()).Deliver(State{}))
	}
	if got := fmt.Sprint("ran ", f.ran, ", delivered ", f.delivered); got != want || f.Busy() {
		t.Errorf("%s, and busy is %t; want %s", got, f.Busy(), want)
	}
}

func TestOneFetchRunsAndOneWaits(t *testing.T) {
	var f fetches
	for _, name := range []string{"a", "b", "c", "d"} {
		f.ask(name)
	}
	f.finish(t, "ran [a d], delivered [a d]")
}

func TestADroppedFetchStillKeepsTheNextWaiting(t *testing.T) {
	var f fetches
	f.ask("a")
	f.ask("b")
	f.Drop()
	f.ask("c")
	f.finish(t, "ran [a c], delivered [c]")
}

func TestADroppedFetchThatWaitedNeverRuns(t *testing.T) {
	var f fetches
	f.ask("a")
	f.ask("b")
	f.Drop()
	f.finish(t, "ran [a], delivered []")
}
