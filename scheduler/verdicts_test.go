package scheduler

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

var traits = map[string]func(*model.Job){
	"leaving":      func(j *model.Job) { j.Cause = model.Leaving },
	"launchfailed": func(j *model.Job) { j.Cause = model.LaunchFailed },
	"vanished":     func(j *model.Job) { *j = *j.Vanished() },
	"restarted":    func(j *model.Job) { j.Started += 50 },
	"newletters":   func(j *model.Job) { j.RawState = "Ehqw" },
	"1h":           func(j *model.Job) { j.Limit = model.Some(time.Hour) },
	"1gpu":         func(j *model.Job) { j.GPUs = model.Some(1) },
	"2gpus":        func(j *model.Job) { j.GPUs = model.Some(2) },
	"dead":         func(j *model.Job) { j.Depends = "afterok:9(failed)" },
	"alive":        func(j *model.Job) { j.Depends = "afterany:8(unfulfilled)" },
	"bobs":         func(j *model.Job) { j.User = "bob" },
	"whole":        func(j *model.Job) { *j = *j.Whole() },
}

// described reads jobs of cluster c1 from "1 running leaving; 3_[4-9] pending": an id, a state and any traits.
func described(text string) []*model.Job {
	var jobs []*model.Job
	for entry := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' }) {
		words := strings.Fields(entry)
		state, _ := model.ParseState(words[1])
		j := job(words[0], state)
		j.Cluster = "c1"
		for _, trait := range words[2:] {
			traits[trait](j)
		}
		jobs = append(jobs, j)
	}
	return jobs
}

var (
	cancelIt   = model.Change{Action: model.Cancel}
	holdIt     = model.Change{Action: model.Hold}
	releaseIt  = model.Change{Action: model.Release}
	requeueIt  = model.Change{Action: model.Requeue}
	suspendIt  = model.Change{Action: model.Suspend}
	resumeIt   = model.Change{Action: model.Resume}
	clearError = model.Change{Action: model.ClearError}
	lowerTime  = model.Change{Action: model.LowerTime, Limit: time.Hour}
	addGPUs    = model.Change{Action: model.AddGPUs, GPUs: 2}
	dropDead   = model.Change{Action: model.DropDependency}
)

// applied makes a change to the jobs of the first cluster, and tells each outcome.
func applied(t *testing.T, fleet *Fleet, change model.Change, jobs []*model.Job) string {
	plan := &Plan{}
	for _, job := range jobs {
		plan.Add(fleet.Cluster("c1"), change, job)
	}
	var told []string
	for _, outcome := range plan.Apply(t.Context(), func(int) {})[0].Outcomes {
		told = append(told, fmt.Sprintf("%s: %s", outcome.Result, Describe(outcome)))
	}
	return strings.Join(told, "; ")
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		change                   model.Change
		before, after, complaint string
		want                     string
	}{
		{cancelIt, "1 running", "", "", "done: 1 cancelled"},
		{cancelIt, "1 running", "1 cancelled", "", "done: 1 cancelled"},
		{cancelIt, "1 running", "1 running leaving", "", "done: 1 cancelled"},
		{cancelIt, "1 running", "1 running", "", "no effect: 1 not cancelled: it is still running"},
		{cancelIt, "1 pending", "1 running", "", "no effect: 1 not cancelled: it is still running"},
		{cancelIt, "1 running", "1 failed", "", "no effect: 1 not cancelled: it had already ended (failed)"},
		{cancelIt, "1 running", "1 failed", "too late", "refused: 1 not cancelled: too late"},
		{cancelIt, "1 running", "", "job 1: unknown", "refused: 1 not cancelled: job 1: unknown"},
		{cancelIt, "1 running", "1 cancelled", "busy", "done: 1 cancelled"},
		{cancelIt, "3_1 running", "3_1 cancelled", "job 3_2: denied", "done: 3_1 cancelled"},
		{cancelIt, "3_[4-9] pending", "3_4 running; 3_[5-9] cancelled", "",
			"done: 3_[5-9] cancelled; no effect: 3_4 not cancelled: it has started since it was chosen"},
		{cancelIt, "3_[4-5] pending", "3_4 completed; 3_5 running", "",
			"no effect: 3_[4-5] not cancelled: it has started since it was chosen"},
		{cancelIt, "3_[4-5] pending", "3_4 running leaving", "", "done: 3_[4-5] cancelled"},
		{cancelIt, "3_[4-9] pending", "3_[5-9] pending", "", "no effect: 3_[4-9] not cancelled: it is still pending"},
		{cancelIt, "3_1 running whole", "3_1 completed; 3_2 cancelled", "", "done: 3 cancelled"},
		{cancelIt, "3_1 running whole", "3_1 cancelled; 3_2 running", "",
			"no effect: 3 not cancelled: it is still running"},

		{holdIt, "1 pending", "1 held", "", "done: 1 held"},
		{holdIt, "1 pending", "1 pending", "", "no effect: 1 not held: it is still pending"},
		{holdIt, "1 pending", "1 pending", "job 1: denied", "refused: 1 not held: job 1: denied"},
		{holdIt, "1 pending", "1 running", "", "no effect: 1 not held: it has started"},
		{holdIt, "1 pending", "", "", "no effect: 1 not held: it has left the queue"},
		{holdIt, "1 pending", "1 failed", "busy", "refused: 1 not held: busy"},
		{holdIt, "1 errored", "1 errored newletters", "", "done: 1 held"},
		{holdIt, "1 errored", "1 errored", "", "no effect: 1 not held: it is still errored"},
		{holdIt, "3_[4-9] pending", "3_4 running; 3_[5-9] held", "",
			"done: 3_[5-9] held; no effect: 3_4 not held: it has started since it was chosen"},

		{suspendIt, "1 running", "1 suspended", "", "done: 1 suspended"},
		{suspendIt, "1 running", "1 running", "", "no effect: 1 not suspended: it is still running"},
		{suspendIt, "1 running", "1 running", "job 1: denied", "refused: 1 not suspended: job 1: denied"},
		{suspendIt, "1 running", "", "", "no effect: 1 not suspended: it has left the queue"},
		{resumeIt, "1 suspended", "1 running", "", "done: 1 resumed"},
		{resumeIt, "1 suspended", "1 suspended", "", "no effect: 1 not resumed: it is still suspended; " +
			"it may be waiting for room, for a limit, or for its queue to be resumed"},

		{releaseIt, "1 held", "1 pending", "", "done: 1 released"},
		{releaseIt, "1 held", "", "", "done: 1 released"},
		{releaseIt, "1 held", "1 held", "", "no effect: 1 not released: it is still held"},
		{releaseIt, "1 errored launchfailed", "1 pending", "", "done: 1 released"},
		{releaseIt, "1 errored launchfailed", "1 errored launchfailed", "",
			"no effect: 1 not released: it is still errored"},

		{requeueIt, "1 running", "1 pending", "", "done: 1 requeued"},
		{requeueIt, "1 running", "1 running leaving", "", "done: 1 requeued"},
		{requeueIt, "1 running", "1 running restarted", "", "done: 1 requeued"},
		{requeueIt, "1 running", "1 running", "", "no effect: 1 not requeued: it is still running"},
		{requeueIt, "1 running", "1 completed", "", "no effect: 1 not requeued: it has left the queue"},

		{clearError, "1 errored", "1 pending", "", "done: 1 fixed"},
		{clearError, "1 errored", "1 errored", "", "no effect: 1 not fixed: it is still errored"},
		{lowerTime, "1 errored", "1 errored 1h", "", "done: 1 fixed"},
		{lowerTime, "1 errored", "1 running", "", "done: 1 fixed"},
		{lowerTime, "1 errored", "1 pending", "", "no effect: 1 not fixed: it is still pending"},
		{addGPUs, "1 errored", "1 errored 2gpus", "", "done: 1 fixed"},
		{addGPUs, "1 errored", "1 pending 1gpu", "", "no effect: 1 not fixed: it is still pending"},
		{dropDead, "1 errored dead", "1 pending alive", "", "done: 1 fixed"},
		{dropDead, "1 errored dead", "1 errored dead", "", "no effect: 1 not fixed: it is still errored"},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := &fake{queue: described(c.before)}
			f.do = func(backend.Step) ([]string, error) {
				f.queue = described(c.after)
				return backend.Lines(c.complaint), nil
			}
			same(t, c.before+" → "+c.after, applied(t, fleetOf(policy{}, f), c.change, described(c.before)), c.want)
			same(t, "commands", f.count("do"), 1)
		})
	}
}

func TestVerdictsWhenTheSchedulerCannotBeAskedAgain(t *testing.T) {
	for _, c := range []struct {
		complaint string
		err       error
		want      string
	}{
		{"", nil, "outcome unknown: cancel 1: outcome unknown (it was sent, and could not be checked: down)"},
		{"denied", nil, "refused: 1 not cancelled: denied"},
		{"", errors.New("no scancel"), "refused: 1 not cancelled: no scancel"},
		{"", shell.ErrInterrupted, "outcome unknown: cancel 1: outcome unknown (interrupted)"},
	} {
		f := &fake{queue: described("1 running")}
		f.do = func(backend.Step) ([]string, error) {
			f.down = errors.New("down")
			return backend.Lines(c.complaint), c.err
		}
		same(t, "outcome", applied(t, fleetOf(policy{}, f), cancelIt, described("1 running")), c.want)
	}
}

func TestAChangeThatShowsLateIsLookedForAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{queue: described("1 pending")}
		f.do = func(backend.Step) ([]string, error) {
			time.AfterFunc(2*time.Second, func() { f.edit(func() { f.queue = described("1 held") }) })
			return nil, nil
		}
		same(t, "outcome", applied(t, fleetOf(policy{}, f), holdIt, described("1 pending")), "done: 1 held")
	})
}

func TestObjections(t *testing.T) {
	const (
		started    = "it has started, and a hold only keeps a job from starting"
		notStarted = "it has not started"
		noFix      = "it has started, so it needs no fix"
		ended      = "it has already ended (failed)"
		left       = "it has left the queue"
	)
	actions := []model.Action{model.Cancel, model.Hold, model.Release, model.Requeue, model.LowerTime}
	for text, want := range map[string][5]string{
		"1 running":              {"", started, "it is running, not held", "", noFix},
		"1 running leaving":      {"", started, "it is running, not held", "it is already ending", noFix},
		"1 suspended":            {"", started, "it is suspended, not held", "", noFix},
		"1 pending":              {"", "", "it is pending, not held", notStarted, ""},
		"1 held":                 {"", "", "", notStarted, ""},
		"1 errored":              {"", "", "it is errored, not held", notStarted, ""},
		"1 errored launchfailed": {"", "", "", notStarted, ""},
		"1 failed":               {ended, ended, ended, ended, ended},
		"1 running vanished":     {left, left, left, left, left},
	} {
		for i, action := range actions {
			got := ""
			if err := Objection(action, described(text)[0]); err != nil {
				got = err.Error()
			}
			same(t, fmt.Sprint("action ", action, " on ", text), got, want[i])
		}
	}
}

func TestWhatGoesWithoutAQuestion(t *testing.T) {
	for _, c := range []struct {
		change model.Change
		jobs   string
		want   bool
	}{
		{cancelIt, "1 running", true}, {holdIt, "1 pending", true}, {releaseIt, "3_4 held", true},
		{requeueIt, "1 running", false}, {clearError, "1 errored", false}, {lowerTime, "1 errored", false},
		{cancelIt, "1 running bobs", false}, {cancelIt, "3_[4-5] pending", false}, {cancelIt, "8+0 running", false},
		{cancelIt, "1 running; 2 running", false},
	} {
		plan, cluster := &Plan{}, fleetOf(policy{}, &fake{}).Cluster("c1")
		for _, job := range described(c.jobs) {
			plan.Add(cluster, c.change, job)
		}
		same(t, fmt.Sprint("action ", c.change.Action, " on ", c.jobs), plan.Routine(), c.want)
	}
}
