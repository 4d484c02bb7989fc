package scheduler

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// waitFake is a fake with the habits that matter to Wait.
type waitFake struct {
	*fake
	late           bool // like Grid Engine, it records every attempt, and late
	extent         backend.Extent
	extentErr      error
	historyErr     error
	damagedHistory int
}

func (w *waitFake) RecordsAttempts() bool { return w.late }

func (w *waitFake) HistoryLag() time.Duration {
	if w.late {
		return w.fake.HistoryLag()
	}
	return 0
}

func (w *waitFake) History(ctx context.Context, query backend.Query, out *model.Listing) error {
	err := w.fake.History(ctx, query, out)
	w.edit(func() {
		err = errors.Join(err, w.historyErr)
		out.Unreadable = w.damagedHistory
	})
	return err
}

func (w *waitFake) Extents(_ context.Context, arrays []*model.Job) (found map[string]backend.Extent, err error) {
	w.note("extents")
	w.edit(func() { found, err = map[string]backend.Extent{arrays[0].Base: w.extent}, w.extentErr })
	return found, err
}

func (w *waitFake) fleet() *Fleet {
	fleet := fleetOf(policy{}, w.fake)
	fleet.Cluster("c1").backend = w
	return fleet
}

// dates say when a job was submitted and ran, in minutes from the start of a test.
var dates = map[string]struct{ submitted, started int }{
	"":         {-60, -50},
	"again":    {-60, -20},
	"requeued": {-30, -20},
	"young":    {0, 0},
	"earlier":  {-600, -590},
	"old":      {-100_000, -99_990},
}

// story reads "3_1 failed nodefail again; 3_2 running". A row is dated by a word of dates, and may have a trait.
func story(text string) []*model.Job {
	start := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC) // that of a simulated clock
	at := func(minutes int) model.Time { return model.TimeOf(start.Add(time.Duration(minutes) * time.Minute)) }
	var jobs []*model.Job
	for entry := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' }) {
		words := strings.Fields(entry)
		j := described(words[0] + " " + words[1])[0]
		date := dates[""]
		for _, word := range words[2:] {
			if named, isDate := dates[word]; isDate {
				date = named
			}
		}
		j.Submitted = at(date.submitted)
		if j.Started.Known() {
			j.Started = at(date.started)
		}
		if j.Ended.Known() {
			j.Ended = at(date.started + 1)
		}
		if j.State == model.Failed {
			j.Cause = model.BadExit
		}
		for _, word := range words[2:] {
			switch _, isDate := dates[word]; {
			case word == "nodefail":
				j.Cause = model.NodeFailed
			case word == "undated":
				j.Submitted = 0
			case !isDate:
				traits[word](j)
			}
		}
		jobs = append(jobs, j)
	}
	return jobs
}

// timeline gives the queue and the records, with "|" between them, from each of some seconds on.
// In either, "down" is an outage and "damaged" an unreadable record.
type timeline map[int]string

func (w *waitFake) play(t *testing.T, moments timeline) {
	show := func(text string) {
		queue, records, _ := strings.Cut(text, "|")
		w.queue, w.unreadable, w.down = listingOf(queue)
		w.ended, w.damagedHistory, w.historyErr = listingOf(records)
	}
	show(moments[0])
	for second, text := range moments {
		if second > 0 {
			const neverDuringAPoll = time.Millisecond
			w.after(t, time.Duration(second)*time.Second+neverDuringAPoll, func() { show(text) })
		}
	}
}

func listingOf(text string) (jobs []*model.Job, unreadable int, err error) {
	text = strings.TrimSpace(text)
	if text == "down" {
		return nil, 0, errors.New("down")
	}
	if rest, damaged := strings.CutPrefix(text, "damaged"); damaged {
		return story(rest), 1, nil
	}
	return story(text), 0, nil
}

type waitCase struct {
	ids             string // "3" if empty
	moments         timeline
	late, noHistory bool
	extent          string // one that ends in "?" is not sure
	until           Until
	want            string
	why             string // a phrase in the reason of some part
}

const timedOut = ": context deadline exceeded"

func (c waitCase) start(t *testing.T) (context.Context, *waitFake) {
	w := &waitFake{fake: &fake{noHistory: c.noHistory}, late: c.late}
	tasks, unsure := strings.CutSuffix(c.extent, "?")
	w.extent.Tasks, _ = model.ParseTasks(tasks)
	w.extent.Sure = !unsure
	w.play(t, c.moments)
	ctx, stop := context.WithTimeout(t.Context(), time.Hour)
	t.Cleanup(stop)
	return ctx, w
}

func (c waitCase) check(t *testing.T, parts []*model.Job, err error) {
	t.Helper()
	same(t, "parts", strings.TrimSuffix(fmt.Sprint(rows(parts), ": ", err), ": <nil>"), c.want)
	saysWhy := func(part *model.Job) bool { return strings.Contains(part.Why, c.why) }
	if c.why != "" && !slices.ContainsFunc(parts, saysWhy) {
		t.Errorf("no part says %q", c.why)
	}
}

func waitFor(ctx context.Context, t *testing.T, fleet *Fleet, ids string, until Until) ([]*model.Job, error) {
	t.Helper()
	if ids == "" {
		ids = "3"
	}
	jobs, err := fleet.Find(ctx, strings.Fields(ids))
	if err != nil {
		t.Fatal(err)
	}
	return fleet.Wait(ctx, jobs, until, 0, func(Progress) {})
}

func checkWaits(t *testing.T, cases map[string]waitCase) {
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := cases[name]
				ctx, w := c.start(t)
				parts, err := waitFor(ctx, t, w.fleet(), c.ids, c.until)
				c.check(t, parts, err)
			})
		})
	}
}

const (
	twoRunning   = "3_1 running; 3_2 running"
	twoCompleted = "3_1 completed; 3_2 completed"
	bothComplete = "3_1 completed, 3_2 completed"
)

func TestWaitAccountsForEveryTask(t *testing.T) {
	checkWaits(t, map[string]waitCase{
		"all complete after an outage": {
			moments: timeline{0: twoRunning, 60: "down", 600: "|" + twoCompleted}, want: bothComplete,
		},
		"one leaves no record": {
			moments: timeline{0: twoRunning, 60: "| 3_1 completed"},
			want:    "3_1 completed, 3_2 unknown", why: "no record",
		},
		"one is errored": {
			moments: timeline{0: twoRunning, 60: "3_1 running; 3_2 errored"}, want: "3_1 running, 3_2 errored",
		},
		"they go on": {moments: timeline{0: twoRunning}, want: "3_1 running, 3_2 running" + timedOut},
		"waiting tasks are deleted while another runs": {
			moments: timeline{0: "3_1 running; 3_[2-5] pending", 20: "3_1 completed; 3_2 running", 40: twoCompleted},
			want:    bothComplete + ", 3_[3-5] unknown", why: "deleted before it ran",
		},
		"tasks come and go between two polls": {
			moments: timeline{0: "3_[1-3] pending", 21: "| " + twoCompleted + "; 3_3 failed"},
			want:    bothComplete + ", 3_3 failed",
		},
		"the scheduler forgets a failed task": {
			noHistory: true, moments: timeline{0: "3_1 failed; 3_2 running", 60: "3_2 completed"},
			want: "3_1 failed, 3_2 completed",
		},
		"the scheduler forgets how a task ended": {
			noHistory: true,
			moments:   timeline{0: "3_1 completed; 3_2 running", 60: "3_1 running vanished; 3_2 completed"},
			want:      bothComplete,
		},
		"the scheduler lists tasks as gone, and no more": {
			noHistory: true,
			moments:   timeline{0: "3_1 running; 3_2 held vanished; 3_[3-4] held vanished", 60: "3_1 completed"},
			want:      "3_1 completed, 3_2 unknown, 3_[3-4] unknown", why: "outcome unknown",
		},
		"the cancelled range is recorded as it first was": {
			moments: timeline{0: "3_1 running; 3_[2-5] pending", 20: "| 3_1 completed; 3_[1-5] cancelled"},
			want:    "3_1 completed, 3_[2-5] cancelled",
		},
		"the cancelled range is listed with no indexes": {
			noHistory: true, moments: timeline{0: "3_1 running; 3_[2-5] pending", 20: "3_1 completed; 3 cancelled"},
			want: "3_1 completed, 3_[2-5] cancelled",
		},
		"that row is what the id finds": {
			moments: timeline{0: "3_1 running; 3 cancelled", 20: "3_1 completed; 3 cancelled"},
			want:    "3 cancelled, 3_1 completed",
		},
		"only the named tasks count": {
			ids:     "3_1 3_[1-2]",
			moments: timeline{0: "3_[1-5] pending", 20: twoCompleted + "; 3_3 failed; 3_4 running; 3 cancelled"},
			want:    bothComplete,
		},
		"a typed range is not vouched for by one of its tasks": {
			ids: "3_[1-3]", moments: timeline{0: "| 3_1 completed; 3_2 failed"},
			want: "3_1 completed, 3_2 failed, 3_3 unknown",
		},
		"a range was cut short": {
			moments: timeline{0: "3_1 running; 3_[2-9,1... pending", 20: "|" + twoCompleted},
			want:    "3 unknown, " + bothComplete, why: "may have another task",
		},
		"a component fails": {
			moments: timeline{0: "3+0 running; 3+1 running", 20: "3+0 running; 3+1 failed", 90: "| 3+0 completed"},
			want:    "3+0 completed, 3+1 failed",
		},
		"a component leaves no record": {
			moments: timeline{0: "3+0 pending; 3+1 pending", 20: "| 3+0 completed"}, want: "3+0 completed, 3+1 unknown",
		},
		"one component is named": {
			ids: "3+1", moments: timeline{0: "3+0 running; 3+1 running", 20: "3+0 running; 3+1 completed"},
			want: "3+1 completed",
		},
	})
}

func TestWaitLooksForTasksThatWentBeforeItBegan(t *testing.T) {
	checkWaits(t, map[string]waitCase{
		"one had failed": {
			moments: timeline{0: "3_1 running | 3_2 failed", 20: "3_1 completed | 3_2 failed"},
			want:    "3_1 completed, 3_2 failed",
		},
		"the last were deleted": {
			extent: "1-4", moments: timeline{0: twoRunning, 20: twoCompleted}, want: bothComplete + ", 3_[3-4] unknown",
		},
		"the array had ended too": {
			extent: "1-3?", moments: timeline{0: "|" + twoCompleted}, want: bothComplete + ", 3_3 unknown",
		},
		"the extent was overruled": {
			extent: "2-9?", moments: timeline{0: twoRunning, 20: twoCompleted}, want: bothComplete,
		},
		"a gap is meant": {
			extent: "1,6", moments: timeline{0: "| 3_1 completed; 3_6 completed"}, want: "3_1 completed, 3_6 completed",
		},
		"nothing tells if a gap is meant": {
			moments: timeline{0: "| 3_1 completed; 3_6 completed"},
			want:    "3_1 completed, 3_[2-5] unknown, 3_6 completed", why: "name the other tasks",
		},
		"even steps are no gap": {
			moments: timeline{0: "| 3_10 completed; 3_15 completed; 3_20 completed"},
			want:    "3_10 completed, 3_15 completed, 3_20 completed",
		},
		"with no accounting the first may have been forgotten": {
			noHistory: true, moments: timeline{0: "3_4 running", 20: "3_4 completed"},
			want: "3_[1-3] unknown, 3_4 completed",
		},
		"unless it has only just been submitted": {
			noHistory: true, moments: timeline{0: "3_4 running young", 200: "3_4 completed young"},
			want: "3_4 completed",
		},
		"the last one's record is late": {
			late: true, moments: timeline{0: "| 3_1 completed", 14: "| 3_1 completed; 3_2 failed"},
			want: "3_1 completed, 3_2 failed",
		},
	})
}

func TestWaitGoesByTheLastAttemptOfTheRightJob(t *testing.T) {
	checkWaits(t, map[string]waitCase{
		"rescheduled before the wait": {
			late: true, want: "3 completed",
			moments: timeline{0: "3 pending | 3 failed nodefail", 9: "| 3 failed nodefail", 40: "| 3 completed again"},
		},
		"rescheduled, and gone before the wait": {
			late: true, moments: timeline{0: "| 3 failed nodefail", 30: "| 3 completed again"}, want: "3 completed",
		},
		"not run again after all": {
			late: true, moments: timeline{0: "3 running", 9: "| 3 failed nodefail"}, want: "3 failed",
		},
		"completed, requeued into its range, and deleted": {
			moments: timeline{0: "3_1 completed; 3_2 running", 20: "3_[1] pending", 40: "|" + twoCompleted},
			want:    "3_1 unknown, 3_2 completed",
		},
		"failed, requeued and completed": {
			moments: timeline{0: "3_1 failed; 3_2 running", 20: "3_1 pending requeued", 40: "|" + twoCompleted,
				60: "| 3_1 completed requeued; 3_2 completed"},
			want: bothComplete,
		},
		"completed, and failed in an unseen rerun": {
			extent:  "1-2",
			moments: timeline{0: "3_1 completed; 3_2 running", 20: "3_2 completed | 3_1 failed requeued"},
			want:    "3_1 failed, 3_2 completed",
		},
		"only a requeued task is still listed": {
			moments: timeline{0: "3_1 pending requeued", 20: "| 3_1 completed requeued; 3_2 failed"},
			want:    "3_1 completed, 3_2 failed",
		},
		"one had failed before another was rescheduled": {
			late: true, want: "3_1 failed, 3_2 completed",
			moments: timeline{0: "| 3_1 failed; 3_2 failed nodefail again; 3_2 completed requeued"},
		},
		"an old job had the number": {moments: timeline{0: "3 pending", 20: "| 3 completed old"}, want: "3 unknown"},
		"an old array had more tasks": {
			moments: timeline{0: twoRunning, 20: "| 3_3 failed old; 3_4 failed bobs; " + twoCompleted},
			want:    bothComplete,
		},
		"its waiting tasks are not the old array's": {
			moments: timeline{0: "3_[1-2] pending", 20: "| 3_1 completed; 3_2 completed earlier"},
			want:    "3_1 completed, 3_2 unknown",
		},
		"running rows have no time of submission": {
			late: true, want: "3_1 completed",
			moments: timeline{0: "3_1 running undated", 20: "| 3_2 failed earlier; 3_1 completed"},
		},
		"only the old job is recorded yet": {
			late: true, moments: timeline{0: "| 3 completed old", 14: "| 3 completed old; 3 failed"}, want: "3 failed",
		},
		"the old job was no array": {
			moments: timeline{0: "| 3 completed old; 3_1 completed; 3_2 failed"}, want: "3_1 completed, 3_2 failed",
		},
	})
}

func TestWaitWithBadAnswers(t *testing.T) {
	checkWaits(t, map[string]waitCase{
		"no accounting": {
			noHistory: true, moments: timeline{0: "3 running", 20: ""}, want: "3 unknown", why: "no accounting",
		},
		"accounting comes back, and then catches up": {
			moments: timeline{0: "3 running", 20: "| down", 1010: "", 1050: "| 3 completed"}, want: "3 completed",
		},
		"accounting stays down": {
			moments: timeline{0: "3 running", 20: "| down"}, want: "3 unknown", why: "could not be read: down",
		},
		"the queue tells all": {
			extent: "1-2", moments: timeline{0: twoRunning, 20: twoCompleted + "| down"}, want: bothComplete,
		},
		"accounting could tell of other tasks": {
			moments: timeline{0: twoRunning, 20: twoCompleted + "| down"}, want: "3 unknown, " + bothComplete,
		},
		"an unreadable record could be another task's": {
			moments: timeline{0: twoRunning, 20: "| damaged; " + twoCompleted}, want: "3 unknown, " + bothComplete,
		},
		"a job that a damaged listing lacks has not left": {
			moments: timeline{0: "3 running", 20: "damaged | 3 failed nodefail", 900: "3 completed again"},
			want:    "3 completed",
		},
		"damage elsewhere does not hide its end": {
			moments: timeline{0: "3 running", 20: "damaged | 3 completed"}, want: "3 completed",
		},
		"a damaged listing may hide a task": {
			moments: timeline{0: "damaged; 3_1 completed", 900: "3_1 completed; 3_2 failed"},
			want:    "3_1 completed, 3_2 failed",
		},
	})
}

func TestWaitUntilRunning(t *testing.T) {
	cases := map[string]waitCase{
		"one task is enough": {
			moments: timeline{0: "3_[1-9] pending", 20: "3_1 running; 3_[2-9] pending"},
			want:    "3_1 running, 3_[2-9] pending",
		},
		"each that is named must start": {
			ids:     "3_1 3_2",
			moments: timeline{0: "3_1 running; 3_2 pending", 20: "3_2 pending", 90: "3_2 running"},
			want:    "3_1 running, 3_2 running",
		},
		"one of those is deleted": {
			ids: "3_1 3_2", moments: timeline{0: "3_1 running; 3_2 pending", 20: "3_1 running"},
			want: "3_1 running, 3_2 unknown",
		},
		"it came and went":  {moments: timeline{0: "3 pending", 21: "| 3 completed"}, want: "3 completed"},
		"it is being ended": {moments: timeline{0: "3 running leaving", 20: "3 cancelled"}, want: "3 cancelled"},
		"it stays held":     {moments: timeline{0: "3 held"}, want: "3 held" + timedOut},
	}
	for name, c := range cases {
		c.until = UntilRunning
		cases[name] = c
	}
	checkWaits(t, cases)
}

func TestWaitAsksNoMoreThanItNeeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		moments := timeline{0: twoRunning + "; 4 running", 600: twoCompleted + "; 4 completed"}
		ctx, w := waitCase{extent: "1-2", moments: moments}.start(t)
		parts, err := waitFor(ctx, t, w.fleet(), "3 4", UntilEnded)
		waitCase{want: bothComplete + ", 4 completed"}.check(t, parts, err)
		same(t, "questions about the extent", w.count("extents"), 1)
		same(t, "questions to accounting", w.count("history"), 0)
	})
}

func TestWaitAsksAgainForAnExtent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, w := waitCase{moments: timeline{0: twoRunning, 600: "|" + twoCompleted}}.start(t)
		w.extentErr = errors.New("down")
		w.after(t, 590*time.Second, func() { same(t, "tries while it ran", len(w.calls["extents"]), maxExtentTries) })
		w.after(t, 665*time.Second, func() {
			w.extent = backend.Extent{Tasks: model.TaskSet{{First: 1, Last: 3, Step: 1}}, Sure: true}
			w.extentErr = nil
		})
		parts, err := waitFor(ctx, t, w.fleet(), "3", UntilEnded)
		waitCase{want: bothComplete + ", 3_3 unknown"}.check(t, parts, err)
	})
}

func TestAMissingProgramIsNoOutageOfAccounting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, w := waitCase{moments: timeline{0: "3 running"}}.start(t)
		w.after(t, 12*time.Second, func() {
			w.queue = nil
			w.historyErr = exec.ErrNotFound
		})
		parts, err := waitFor(ctx, t, w.fleet(), "3", UntilEnded)
		waitCase{want: "3 unknown", why: "no accounting"}.check(t, parts, err)
	})
}

// BenchmarkWait follows every other task of an array, each named by itself, from running to completed.
func BenchmarkWait(b *testing.B) {
	for _, tasks := range []int{1000, 10_000, 100_000} {
		b.Run(strconv.Itoa(tasks), func(b *testing.B) {
			var named []*model.Job
			w := &waitFake{fake: &fake{}}
			for index := range tasks {
				id := "3_" + strconv.Itoa(2*index)
				named = append(named, described(id + " running")[0])
				w.ended = append(w.ended, job(id, model.Completed))
			}
			for b.Loop() {
				parts, _ := w.fleet().Wait(b.Context(), named, UntilEnded, 0, func(Progress) {})
				if counts := countStates(parts); counts[model.Completed] != tasks {
					b.Fatal(counts.String())
				}
			}
		})
	}
}
