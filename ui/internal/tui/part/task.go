package part

import (
	"context"
	"time"
)

// Work runs off the screen's goroutine, so it must not touch its part. It leaves that to the Finish that it returns.
type Work func(context.Context) Finish

// Finish takes the result of some work into its part, on the screen's goroutine.
type Finish func(State) Request

// Task is a request to do work in the background.
type Task struct {
	Delay  time.Duration
	work   Work
	wanted context.Context // ends when the result is no longer wanted
}

// Do is a task whose result is always wanted.
func Do(work Work) Task { return Task{work: work, wanted: context.Background()} }

// After is a task that only waits.
func After(delay time.Duration, finish Finish) Task {
	task := Do(func(context.Context) Finish { return finish })
	task.Delay = delay
	return task
}

// Run does the work.
func (t Task) Run(ctx context.Context) Result { return Result{finish: t.work(ctx), wanted: t.wanted} }

// Result is a task's work, on its way back to the screen's goroutine.
type Result struct {
	finish Finish
	wanted context.Context
}

// Deliver finishes the task. This is the one place where a stale result is dropped.
func (r Result) Deliver(s State) Request {
	if r.finish == nil || r.wanted.Err() != nil {
		return nil
	}
	return r.finish(s)
}

// Latest is a series of tasks of which only the last is wanted, so that a slow answer cannot replace a newer one.
// The zero Latest is ready for use.
type Latest struct{ drop context.CancelFunc }

// Drop gives up the result of the last task.
func (l *Latest) Drop() {
	if l.drop != nil {
		l.drop()
	}
}

func (l *Latest) replaceWith(task Task) Task {
	l.Drop()
	task.wanted, l.drop = context.WithCancel(context.Background())
	return task
}

// Fetch is for work that asks a cluster. It runs to its end, even if its result is dropped.
func (l *Latest) Fetch(work Work) Task { return l.replaceWith(Do(work)) }

// Compute is for work that only calculates. Its context ends when its result is dropped.
func (l *Latest) Compute(work Work) Task {
	task := l.replaceWith(Task{})
	wanted := task.wanted
	task.work = func(context.Context) Finish { return work(wanted) }
	return task
}

// After is a wait that can be dropped.
func (l *Latest) After(delay time.Duration, finish Finish) Task {
	return l.replaceWith(After(delay, finish))
}
