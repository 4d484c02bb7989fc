// Package scheduler opens clusters, polls them, explains their jobs and acts on them.
package scheduler

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"hpcq/parse"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/cache"
	"hpcq/scheduler/internal/diagnose"
	"hpcq/scheduler/internal/saved"
)

// Target is a host to look for clusters on.
type Target struct {
	Name      string          // defaults to Host, or to this machine's short name
	Host      string          // an ssh destination; empty for this machine
	Scheduler model.Scheduler // zero for all that are found
	Setup     string          // a line for the login shell, such as "module load slurm"
	Extra     []string        // more Slurm clusters that the host reaches with -M
}

// Prompter asks the user a question. It fails if there is nobody to ask, or if they decline.
type Prompter func(context.Context, model.Prompt) (string, error)

// Options says what Open opens. The zero Options is every scheduler on this machine.
type Options struct {
	Targets []Target
	Cluster string // keeps only the clusters with this name, host or scheduler

	Demo      bool
	Saved     io.Reader // scheduler output to read in place of a cluster
	SavedName string
	// SavedScheduler is the one to read a job script or a log for. Without it, the text may show which.
	SavedScheduler model.Scheduler

	SSHConfig  string
	SSHCommand string // the system's ssh with its options, to use in place of hpcq's own
	Prompter   Prompter

	ReadOnly bool
	Timeout  time.Duration // for one command; zero for DefaultTimeout
	DebugLog io.Writer

	Invocation Invocation // for the commands that messages suggest

	WarningsOff []model.WarningKind

	DemoOutage bool // the demo starts with its accounting down, which otherwise comes later

	// Cache keeps the last poll of each cluster in a private file, for the next launch and for other windows.
	Cache       bool
	CacheFolder string // empty for the user's runtime folder, or else their cache folder

	Version string // of the program, for a job's report
}

// DefaultTimeout is how long a scheduler command may take.
const DefaultTimeout = 45 * time.Second

// Failure is an error of one cluster, or of a host whose clusters are not known.
type Failure struct {
	Cluster string
	Err     error
}

func (f Failure) Error() string {
	if f.Cluster == "" {
		return f.Err.Error()
	}
	return f.Cluster + ": " + f.Err.Error()
}

func (f Failure) Unwrap() error { return f.Err }

// Fleet is the clusters of one or more hosts.
type Fleet struct {
	options   Options
	hosts     []*host
	savedTail *saved.Tail  // of options.Saved
	cache     *cache.Store // nil if there is none

	picture atomic.Pointer[parse.Picture]    // of options.Saved, once that has been read
	jobless atomic.Pointer[diagnose.Message] // the same

	stops       func() *stops // watches from its first call
	endWatching context.CancelFunc
}

// Open returns at once: hosts are reached when they are first needed.
func Open(options Options) *Fleet {
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	f := &Fleet{options: options, cache: openCache(options)}
	f.stops, f.endWatching = stopsOnDemand()
	switch {
	case options.Demo:
		f.hosts = []*host{f.demoHost()}
	case options.Saved != nil:
		f.hosts = []*host{f.savedHost()}
	case len(options.Targets) == 0:
		f.hosts = []*host{f.liveHost(Target{})}
	default:
		for _, target := range options.Targets {
			f.hosts = append(f.hosts, f.liveHost(target))
		}
	}
	// A host that --cluster does not mean is not even connected to.
	hostName, _, _ := strings.Cut(options.Cluster, "/")
	isMeant := func(h *host) bool { return h.name == hostName || h.name == options.Cluster }
	if at := slices.IndexFunc(f.hosts, isMeant); at >= 0 {
		f.hosts = f.hosts[at : at+1]
	}
	return f
}

// Clusters reaches every host, all at once.
func (f *Fleet) Clusters(ctx context.Context) ([]*Cluster, []Failure) {
	open := func(h *host) ([]*Cluster, error) { return f.open(ctx, h) }
	clusters, failures := askAll(f.hosts, func(h *host) string { return h.name }, open)
	if len(clusters)+len(failures) == 0 {
		failures = []Failure{{f.options.Cluster, noSuchCluster(f.options.Invocation)}}
	}
	return clusters, failures
}

func noSuchCluster(invocation Invocation) error {
	invocation.Cluster = ""
	return errors.New("no host has this cluster; " + invocation.Suggest("doctor") + " lists the names")
}

// Cluster is the cluster of that name among those that have been reached, or nil.
func (f *Fleet) Cluster(name string) *Cluster {
	for _, h := range f.hosts {
		for _, c := range h.known() {
			if c.Name == name {
				return c
			}
		}
	}
	return nil
}

// Close ends every connection and command.
func (f *Fleet) Close() {
	for _, h := range f.hosts {
		h.shell.Close()
	}
	f.cache.Close()
	if f.endWatching != nil {
		f.endWatching()
	}
}

// Gather asks the clusters all at once and joins their answers in order. An answer that comes with an error is kept.
func Gather[T any](clusters []*Cluster, ask func(*Cluster) ([]T, error)) ([]T, []Failure) {
	return askAll(clusters, func(c *Cluster) string { return c.Name }, ask)
}

func askAll[S, T any](sources []S, name func(S) string, ask func(S) ([]T, error)) ([]T, []Failure) {
	answers := make([][]T, len(sources))
	errs := make([]error, len(sources))
	var group sync.WaitGroup
	for i, source := range sources {
		group.Go(func() { answers[i], errs[i] = ask(source) })
	}
	group.Wait()
	var failures []Failure
	for i, err := range errs {
		if err != nil {
			failures = append(failures, Failure{name(sources[i]), err})
		}
	}
	return slices.Concat(answers...), failures
}
