package part

import "context"

// Serial is a series of fetches of one thing, of which at most one runs and one waits, however often it is asked for.
// The zero Serial is ready for use.
type Serial struct {
	running bool
	dropped bool // the result of the one that runs is not wanted
	waiting Work
}

// Fetch starts the work or, if some is running, has it follow that, in place of any that was waiting.
// The result of the running work is still delivered.
func (f *Serial) Fetch(work Work) Request {
	if f.running {
		f.waiting = work
		return nil
	}
	f.running, f.dropped = true, false
	return Do(func(ctx context.Context) Finish {
		finish := work(ctx)
		return func(s State) Request { return f.end(s, finish) }
	})
}

func (f *Serial) end(s State, finish Finish) Request {
	var requests Batch
	if finish != nil && !f.dropped {
		requests = append(requests, finish(s))
	}
	next := f.waiting
	f.running, f.waiting = false, nil
	if next != nil {
		requests = append(requests, f.Fetch(next))
	}
	return requests
}

// Drop gives up the waiting work, and the result of the running work, which still runs to its end.
func (f *Serial) Drop() {
	f.dropped = true
	f.waiting = nil
}

// Busy reports whether work is running.
func (f *Serial) Busy() bool { return f.running }
