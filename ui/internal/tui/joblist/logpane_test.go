package joblist

import (
	"strconv"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/config"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/part"
)

// tasksIn tells the waits in a request from its work, which is the only way that a part can run or read anything.
func tasksIn(request part.Request) (waits, work []part.Task) {
	switch request := request.(type) {
	case part.Batch:
		for _, one := range request {
			moreWaits, moreWork := tasksIn(one)
			waits, work = append(waits, moreWaits...), append(work, moreWork...)
		}
	case part.Task:
		if request.Delay > 0 {
			return []part.Task{request}, nil
		}
		return nil, []part.Task{request}
	}
	return waits, work
}

// holdDown goes through 200 running jobs as a held key does, and then lets go. It counts the work that was started.
func holdDown(t *testing.T, prepare func(*List, *part.State)) (whileHeld, afterwards int) {
	const rows, firstRepeat, repeat = 201, 600 * time.Millisecond, 30 * time.Millisecond
	l := New(Options{InQueue: true})
	for i := range rows {
		id := strconv.Itoa(i)
		l.rows = append(l.rows, listing.Row{Job: &model.Job{ID: id, Base: id, State: model.Running}})
	}
	s := part.State{Now: time.Now(), Attended: true, Snapshots: []scheduler.Snapshot{{Cluster: &scheduler.Cluster{}}}}
	prepare(l, &s)
	timers := map[*part.Task]time.Time{}
	started := 0
	attend := func() {
		waits, work := tasksIn(l.Attend(s, true))
		started += len(work)
		for _, wait := range waits {
			timers[&wait] = s.Now.Add(wait.Delay)
		}
	}
	pass := func(span time.Duration) {
		s.Now = s.Now.Add(span)
		for timer, due := range timers {
			if !due.After(s.Now) {
				delete(timers, timer)
				timer.Run(t.Context()).Deliver(s)
				attend()
			}
		}
	}
	for pause := firstRepeat; l.cursor.At < rows-1; pause = repeat {
		l.Move(1)
		attend()
		pass(pause)
	}
	whileHeld = started
	pass(time.Second)
	return whileHeld, started - whileHeld
}

func TestHoldingAKeyThrough200RowsRunsAndReadsNothing(t *testing.T) {
	whileHeld, afterwards := holdDown(t, func(*List, *part.State) {})
	if whileHeld != 0 || afterwards != 1 {
		t.Errorf("%d tasks while the key was held and %d after, want 0 and 1", whileHeld, afterwards)
	}
}

func TestALogIsNotLookedUpUnseenOrAgainstTheBudget(t *testing.T) {
	for name, prepare := range map[string]func(*List, *part.State){
		"hidden":              func(_ *List, s *part.State) { s.LogPane = config.LogHidden },
		"no room":             func(l *List, _ *part.State) { l.log.crowdedOut = true },
		"in History":          func(l *List, _ *part.State) { l.inQueue = false },
		"saved output":        func(_ *List, s *part.State) { s.Saved = true },
		"no request to spare": func(_ *List, s *part.State) { s.Attended = false },
	} {
		if _, afterwards := holdDown(t, prepare); afterwards != 0 {
			t.Errorf("%s: it was looked up", name)
		}
	}
}
