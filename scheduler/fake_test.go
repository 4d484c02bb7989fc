package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"hpcq/internal/sleep"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// fake is a scheduler in memory, for tests of timing and bookkeeping. It proves nothing about a real one.
type fake struct {
	backend.Backend

	mu           sync.Mutex
	queue, ended []*model.Job
	down         error
	unreadable   int
	noHistory    bool
	takes        time.Duration
	do           func(backend.Step) ([]string, error) // called with the lock held
	calls        map[string][]time.Time
}

func job(id string, state model.State) *model.Job {
	j := &model.Job{User: "alice", Name: "job" + id, State: state, Submitted: 100}
	slurm.SplitID(id, j)
	if !state.Waiting() {
		j.Started = 200
	}
	if state.Ended() {
		j.Ended = 300
	}
	return j
}

func (f *fake) edit(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

// after makes a change when that much of the test's simulated time has passed.
func (f *fake) after(t *testing.T, d time.Duration, change func()) {
	timer := time.AfterFunc(d, func() { f.edit(change) })
	t.Cleanup(func() { timer.Stop() })
}

func (f *fake) note(call string) {
	f.edit(func() { f.calls[call] = append(f.calls[call], time.Now()) })
}

func (f *fake) count(call string) (n int) {
	f.edit(func() { n = len(f.calls[call]) })
	return n
}

func (f *fake) HistoryLag() time.Duration { return 20 * time.Second }
func (f *fake) Secrets(context.Context, string, model.Subject) (backend.Secrets, error) {
	return backend.Secrets{model.OthersJobs: true}, nil
}

func (f *fake) Jobs(ctx context.Context, _ backend.Query, out *model.Listing) (err error) {
	f.note("jobs")
	var takes time.Duration
	f.edit(func() {
		for _, job := range f.queue {
			err = out.Add(new(*job))
		}
		err = errors.Join(err, f.down)
		takes = f.takes
		out.Unreadable = f.unreadable
	})
	sleep.For(ctx, takes)
	return err
}

func (f *fake) Causes(_ context.Context, jobs []*model.Job) (explained []*model.Job, _ error) {
	f.note("causes")
	for _, job := range jobs {
		cause := &model.Job{Base: job.Base, State: model.Errored, Cause: model.BadWorkDir, Why: "can't chdir"}
		explained = append(explained, cause)
	}
	return explained, nil
}

func (f *fake) History(_ context.Context, _ backend.Query, out *model.Listing) (err error) {
	f.note("history")
	f.edit(func() {
		for _, job := range f.ended {
			err = out.Add(new(*job))
		}
		if f.noHistory {
			err = ErrNoHistory
		}
	})
	return err
}

func (f *fake) Nodes(context.Context, *model.Listing) error {
	f.note("nodes")
	return nil
}

func (f *fake) Detail(context.Context, *model.Job) (model.Detail, error) {
	f.note("detail")
	return model.Detail{}, backend.ErrGone
}

// Book has one queue, on one node that takes any job.
func (f *fake) Book(context.Context, string) (rules.Book, error) {
	f.note("book")
	node := model.Node{Name: "n1", State: model.NodeIdle, CPUs: model.Some(64)}
	return rules.Plain{QueueList: []model.Queue{{Name: "cpu"}}, Nodes: []model.Node{node}}, nil
}

func (f *fake) Entries(context.Context, backend.Query) (entries []rules.Entry, _ error) {
	f.note("entries")
	f.edit(func() {
		for _, job := range f.queue {
			entries = append(entries, rules.EntryOf(new(*job)))
		}
	})
	return entries, nil
}

func (f *fake) Plan(change model.Change, jobs []*model.Job) ([]backend.Step, error) {
	return []backend.Step{{Args: append([]string{WordsOf(change.Action).Verb}, ids(jobs)...), Jobs: jobs}}, nil
}

func (f *fake) Do(_ context.Context, step backend.Step) (complaints []string, err error) {
	f.note("do")
	f.edit(func() { complaints, err = f.do(step) })
	return complaints, err
}

func (f *fake) remove(step backend.Step) ([]string, error) {
	isNamed := func(job *model.Job) bool { return slices.ContainsFunc(step.Jobs, job.Overlaps) }
	f.queue = slices.DeleteFunc(f.queue, isNamed)
	return nil, nil
}

// fleetOf makes each fake a cluster, named c1, c2 and so on.
func fleetOf(site policy, fakes ...*fake) *Fleet {
	fleet := &Fleet{}
	for i, f := range fakes {
		f.calls = map[string][]time.Time{}
		c := &Cluster{
			Name: fmt.Sprint("c", i+1), Scheduler: model.Slurm, User: "alice", backend: f, policy: site, now: time.Now,
		}
		fleet.hosts = append(fleet.hosts, &host{name: c.Name, shell: &shell.Local{}, clusters: []*Cluster{c}})
	}
	return fleet
}

func ids(jobs []*model.Job) []string {
	var all []string
	for _, job := range jobs {
		all = append(all, job.ID)
	}
	return all
}

// rows reads "1 running, 2 failed".
func rows(jobs []*model.Job) string {
	var all []string
	for _, job := range slices.SortedFunc(slices.Values(jobs), model.CompareIDs) {
		all = append(all, job.ID+" "+job.State.String())
	}
	return strings.Join(all, ", ")
}

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func cancel(t *testing.T, fleet *Fleet, jobs ...*model.Job) Report {
	plan := &Plan{}
	for _, job := range jobs {
		job.Cluster = "c1"
		plan.Add(fleet.Cluster("c1"), model.Change{Action: model.Cancel}, job)
	}
	return plan.Apply(t.Context(), func(int) {})[0]
}

// told reads "1 cancelled; 2 not cancelled: denied".
func told(outcomes []model.Outcome) string {
	var all []string
	for _, outcome := range outcomes {
		all = append(all, Describe(outcome))
	}
	return strings.Join(all, "; ")
}
