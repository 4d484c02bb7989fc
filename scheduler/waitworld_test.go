package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/internal/sleep"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// world is one job, whose tasks start, end, fail, are requeued and are deleted at any moment. It is all decided
// beforehand, in seconds from the submission, and the scheduler's answers are read off it.
type world struct {
	*fake
	random    *rand.Rand
	submitted time.Time

	likeGridEngine bool // it lists no ended task and records every attempt; otherwise it is like Slurm
	isArray        bool
	tellsExtent    bool
	hasHistory     bool
	lag            int // how late a record is
	listedFor      int // how long an ended task stays in the queue
	outageAt       int

	lives     [][]attempt // for each task
	lostTasks map[int]bool
	oldJob    []*model.Job // the records of another with its number
}

// attempt is one stay in the queue. A task that was deleted while it waited has no start.
type attempt struct {
	queued, started, ended int
	state                  model.State
	cause                  model.Cause
}

const (
	outageLasts  = 40
	requeueDelay = 150 // Slurm keeps a requeued job from starting for two minutes
)

func newWorld(seed uint64) *world {
	random := rand.New(rand.NewPCG(seed, 0))
	w := &world{fake: &fake{}, random: random, submitted: time.Now(), lostTasks: map[int]bool{}}
	w.likeGridEngine = w.oneIn(2)
	w.isArray = !w.oneIn(4)
	w.tellsExtent = !w.oneIn(3)
	w.hasHistory = !w.oneIn(6)
	w.lag = w.anyOf(0, 3, 15, 15, 40, 400)
	w.outageAt = random.IntN(400)
	if !w.likeGridEngine {
		w.listedFor = w.anyOf(2, 30, 300)
	}
	tasks := 1
	if w.isArray {
		tasks += random.IntN(7)
	}
	for task := range tasks {
		w.lives = append(w.lives, w.newLife())
		w.lostTasks[task] = w.oneIn(30)
	}
	if w.oneIn(3) {
		const longAgo = -100 * 24 * 3600
		for task := range 1 + random.IntN(9) {
			state := []model.State{model.Completed, model.Completed, model.Failed}[random.IntN(3)]
			record := w.row(task, attempt{longAgo, longAgo + 1, longAgo + 2, state, model.NoCause}, 0)
			record.Submitted = w.at(longAgo)
			w.oldJob = append(w.oldJob, record)
		}
	}
	return w
}

func (w *world) oneIn(n int) bool        { return w.random.IntN(n) == 0 }
func (w *world) anyOf(some ...int) int   { return some[w.random.IntN(len(some))] }
func (w *world) at(after int) model.Time { return model.TimeOf(w.submitted) + model.Time(after) }
func (w *world) second() int             { return int(time.Since(w.submitted) / time.Second) }

func (w *world) newLife() []attempt {
	var life []attempt
	queued, delay := 0, 0
	for {
		a := attempt{queued: queued, started: queued + delay + 1 + w.random.IntN(100), state: model.Failed}
		a.ended = a.started + w.anyOf(1, 2, 20, 90)
		delay = 0
		switch fate := w.random.IntN(24); {
		case fate == 0:
			return append(life, attempt{queued: queued, ended: a.started, state: model.Cancelled})
		case fate == 1:
			a.state = model.Cancelled
			return append(life, a)
		case fate == 2:
			a.cause = model.BadExit
			return append(life, a)
		case fate == 3 && !w.likeGridEngine: // its owner requeues it, at once
			a.cause = model.BadExit
			queued = a.ended + 1
			delay = requeueDelay
		case fate < 8:
			a.cause = model.Preempted
			queued = a.ended
		default:
			a.state = model.Completed
			return append(life, a)
		}
		life = append(life, a)
	}
}

// row is an attempt as it was at some second.
func (w *world) row(task int, a attempt, now int) *model.Job {
	id := "7"
	if w.isArray {
		id += "_" + strconv.Itoa(task+1)
	}
	row := job(id, model.Pending)
	row.Submitted = w.at(a.queued)
	if w.likeGridEngine {
		row.Submitted = w.at(w.lastRequeue(min(now, cmp.Or(a.started, now))))
	}
	if a.started != 0 && a.started <= now {
		row.State = model.Running
		row.Started = w.at(a.started)
	}
	if a.ended <= now {
		row.State = a.state
		row.Cause = a.cause
		row.Ended = w.at(a.ended)
	}
	if w.likeGridEngine && row.State == model.Running {
		row.Submitted = 0
	}
	return row
}

// lastRequeue is the latest second, up to a given one, at which any task was queued.
func (w *world) lastRequeue(now int) int {
	last := 0
	for task := range w.lives {
		last = max(last, w.current(task, now).queued)
	}
	return last
}

// current is the attempt that a task was in at some second.
func (w *world) current(task, now int) attempt {
	for _, a := range slices.Backward(w.lives[task]) {
		if a.queued <= now {
			return a
		}
	}
	return w.lives[task][0]
}

func (w *world) RecordsAttempts() bool { return w.likeGridEngine }

func (w *world) HistoryLag() time.Duration {
	if w.likeGridEngine {
		return w.fake.HistoryLag()
	}
	return 0
}

func (w *world) outage() error {
	if now := w.second(); w.outageAt < now && now < w.outageAt+outageLasts {
		return errors.New("down")
	}
	return nil
}

func (w *world) Jobs(_ context.Context, _ backend.Query, out *model.Listing) error {
	now := w.second()
	var listed []*model.Job
	var waiting model.TaskSet
	for task := range w.lives {
		a := w.current(task, now)
		row := w.row(task, a, now)
		isInRange := w.isArray && (a.queued == 0 || w.likeGridEngine)
		switch {
		case isInRange && row.State == model.Pending:
			waiting = waiting.Append(task + 1)
		case isInRange && a.started == 0: // deleted without a trace
		case row.Live() || now < a.ended+w.listedFor:
			listed = append(listed, row)
		}
	}
	if len(waiting) > 0 {
		row := job("7_["+waiting.String()+"]", model.Pending)
		row.Submitted = w.at(0)
		if w.likeGridEngine {
			row.Submitted = w.at(w.lastRequeue(now))
		}
		listed = append(listed, row)
	}
	return errors.Join(addAll(out, listed), w.outage())
}

func (w *world) History(_ context.Context, _ backend.Query, out *model.Listing) error {
	if !w.hasHistory {
		return ErrNoHistory
	}
	written := w.second() - w.lag
	records := slices.Clone(w.oldJob)
	for task, life := range w.lives {
		for _, a := range slices.Backward(life) {
			isLost := w.lostTasks[task] && a == life[len(life)-1]
			if a.started == 0 || a.ended > written || isLost {
				continue
			}
			records = append(records, w.row(task, a, written))
			if !w.likeGridEngine {
				break
			}
		}
	}
	return errors.Join(addAll(out, records), w.outage())
}

func (w *world) Extents(context.Context, []*model.Job) (map[string]backend.Extent, error) {
	if !w.tellsExtent {
		return nil, nil
	}
	all := model.TaskSet{{First: 1, Last: len(w.lives), Step: 1}}
	return map[string]backend.Extent{"7": {Tasks: all, Sure: true}}, nil
}

func addAll(out *model.Listing, jobs []*model.Job) (err error) {
	for _, job := range jobs {
		err = errors.Join(err, out.Add(job))
	}
	return err
}

func (w *world) allCompleted() bool {
	for task := range w.lives {
		if now := w.second(); w.row(task, w.current(task, now), now).State != model.Completed {
			return false
		}
	}
	return true
}

func (w *world) recordsInTime() bool {
	for _, isLost := range w.lostTasks {
		if isLost {
			return false
		}
	}
	return w.hasHistory && w.lag <= 15
}

// couldBeKnownAt reports whether a wait that starts at some second can learn of every task: by the queue, the extent
// or records that come as the scheduler promises. One that leaves no trace anywhere is beyond any program.
func (w *world) couldBeKnownAt(start int) bool {
	left, deleted := 0, 0
	for _, life := range w.lives {
		if last := life[len(life)-1]; last.ended <= start {
			left++
			if last.started == 0 {
				deleted++
			}
		}
	}
	isListed := left < len(w.lives)
	recordsTell := deleted == 0 && w.recordsInTime() && (w.likeGridEngine || w.lag < w.listedFor)
	return left == 0 || isListed && w.tellsExtent || recordsTell
}

// waitIn reports whether Wait gave success, and whether it was tried at all.
func waitIn(t *testing.T, w *world) (succeeded, tried bool) {
	start := w.anyOf(0, w.random.IntN(60), w.random.IntN(300))
	if !w.couldBeKnownAt(start) {
		return false, false
	}
	sleep.For(t.Context(), time.Duration(start)*time.Second)
	fleet := fleetOf(policy{}, w.fake)
	fleet.Cluster("c1").backend = w
	jobs, err := fleet.Find(t.Context(), []string{"7"})
	if err != nil {
		return false, false
	}
	interval := time.Duration(w.anyOf(0, 1, 7, 60)) * time.Second
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Hour)
	defer stop()
	parts, err := fleet.Wait(ctx, jobs, UntilEnded, interval, func(Progress) {})
	counts := countStates(parts)
	succeeded = counts[model.Completed] == counts.Total()
	falseSuccess := succeeded && (!w.allCompleted() || counts.Total() != len(w.lives))
	falseFailure := !succeeded && w.allCompleted() && w.recordsInTime()
	if err != nil || falseSuccess || falseFailure {
		t.Errorf("from second %d to %d, every %s, it gave %s, %v, in\n%+v",
			start, w.second(), interval, rows(parts), err, *w)
	}
	return succeeded, true
}

func TestWaitSucceedsExactlyWhenEveryTaskIsKnownToHaveCompleted(t *testing.T) {
	outcomes := map[string]int{}
	for seed := range uint64(1500) {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(seed)
			if succeeded, tried := waitIn(t, w); tried {
				outcomes[fmt.Sprint(w.likeGridEngine, w.isArray, succeeded)]++
			}
		})
		if t.Failed() {
			t.Fatal("the seed is", seed)
		}
	}
	same(t, "kinds of world and outcome that were met", len(outcomes), 8)
}
