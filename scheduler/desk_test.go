package scheduler

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/internal/sleep"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/cache"
	"hpcq/scheduler/internal/shell"
)

// desk is one user's windows and status bars on one fake scheduler, with one cache.
type desk struct {
	*fake
	shell.Shell
	t     *testing.T
	store *cache.Store
}

// atDesk runs a test on a simulated clock.
func atDesk(t *testing.T, test func(t *testing.T, d *desk)) {
	now := time.Now()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(now.Round(time.Second)))
		store, restore := cache.OpenSimulated(filepath.Join(t.TempDir(), "cache"))
		t.Cleanup(func() {
			time.Sleep(time.Minute) // for the windows to end
			restore()
		})
		test(t, &desk{fake: &fake{calls: map[string][]time.Time{}}, t: t, store: store})
	})
}

// Run implements shell.Shell. It counts at the scheduler's side.
func (d *desk) Run(ctx context.Context, cmd shell.Command, read func(io.Reader) error) (shell.Result, error) {
	d.note("command")
	d.note(strings.Join(cmd.Args, " "))
	sleep.For(ctx, 50*time.Millisecond)
	return shell.Result{}, read(strings.NewReader("an answer"))
}

// commanded is the fake as one process has it: each question takes a command, as it would on Slurm.
type commanded struct {
	*fake
	shell shell.Shell
}

func (c commanded) run(ctx context.Context, line string) {
	_, _, _ = shell.Output(ctx, c.shell, shell.Command{Args: strings.Fields(line)})
}

func (c commanded) Jobs(ctx context.Context, query backend.Query, out *model.Listing) error {
	defer c.run(ctx, "squeue")
	return c.fake.Jobs(ctx, query, out)
}

func (c commanded) Causes(ctx context.Context, jobs []*model.Job) ([]*model.Job, error) {
	c.run(ctx, "qstat -j")
	return c.fake.Causes(ctx, jobs)
}

func (c commanded) History(ctx context.Context, query backend.Query, out *model.Listing) error {
	c.run(ctx, "sacct")
	return c.fake.History(ctx, query, out)
}

func (c commanded) Nodes(ctx context.Context, out *model.Listing) error {
	c.run(ctx, "sinfo")
	return out.AddNode(model.Node{Name: "n1", State: model.NodeIdle, CPUs: model.Some(64), Queues: []string{"cpu"}})
}

func (c commanded) Detail(ctx context.Context, job *model.Job) (model.Detail, error) {
	c.run(ctx, "scontrol show job")
	return c.fake.Detail(ctx, job)
}

func (c commanded) Book(ctx context.Context, user string) (rules.Book, error) {
	for _, part := range strings.Fields("config partition node reservation licenses assoc_mgr qos assoc") {
		c.run(ctx, "scontrol show "+part)
	}
	return c.fake.Book(ctx, user)
}

func (c commanded) Entries(ctx context.Context, query backend.Query) ([]rules.Entry, error) {
	c.run(ctx, "squeue --noconvert")
	return c.fake.Entries(ctx, query)
}

func (commanded) Sampling() backend.Sampling { return backend.Sampling{AtOnce: 1, OwnOnly: true} }

func (c commanded) Sample(ctx context.Context, jobs []*model.Job) (map[model.Key]model.Reading, int, error) {
	c.run(ctx, "sstat")
	return map[model.Key]model.Reading{jobs[0].Key(): {Memory: model.Some(model.GiB)}}, 1, nil
}

// process is the cluster as one more run of hpcq has it.
func (d *desk) process() *Cluster {
	c := &Cluster{
		Name: "c1", Scheduler: model.Slurm, User: "alice", now: time.Now, shell: d,
		cache: d.store, cacheKey: cache.NewKey("desk"),
	}
	c.backend = commanded{d.fake, c.sharingShell()}
	return c
}

// window is an open screen, and what it has told its user.
type window struct {
	*Watch
	t    *testing.T
	told []*model.Job
}

func (d *desk) open(interval time.Duration) *window {
	c := d.process()
	fleet := &Fleet{hosts: []*host{{name: c.Name, shell: &shell.Local{}, clusters: []*Cluster{c}}}}
	return &window{Watch: fleet.Watch(d.t.Context(), Scope{}, interval), t: d.t}
}

// openFive opens them out of step, and leaves them until all have eased off.
func (d *desk) openFive() []*window {
	var windows []*window
	for range 5 {
		windows = append(windows, d.open(0))
		time.Sleep(17 * time.Second)
	}
	time.Sleep(4 * time.Minute)
	return windows
}

func (w *window) shows() Snapshot {
	update := pass(w.t, w.Watch, 0)
	w.told = append(w.told, update.Changed...)
	return update.Snapshots[0]
}

// bar is one run of a status bar.
func (d *desk) bar(maxAge time.Duration) ([]*model.Job, error) {
	c := d.process()
	c.AskForCauses(false)
	jobs, _, err := c.Jobs(WithMaxAge(d.t.Context(), maxAge), Scope{})
	return jobs, err
}

// withBar lets time pass, with a run of the status bar every ten seconds.
func (d *desk) withBar(span time.Duration) {
	for end := time.Now().Add(span); time.Now().Before(end); time.Sleep(10 * time.Second) {
		_, _ = d.bar(time.Minute)
	}
}

// since counts the calls from a moment on.
func (d *desk) since(moment time.Time, call string) (n int) {
	d.edit(func() {
		n = len(slices.DeleteFunc(slices.Clone(d.calls[call]), func(at time.Time) bool { return at.Before(moment) }))
	})
	return n
}
