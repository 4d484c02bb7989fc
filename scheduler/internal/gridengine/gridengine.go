// Package gridengine is the backend for Grid Engine.
package gridengine

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// Kind declares Grid Engine, in all its forks.
var Kind = backend.Kind{
	Scheduler: model.GridEngine,
	Signs: backend.Signs{
		Program:    "qstat",
		Question:   "-help",
		Answer:     regexp.MustCompile(`(?m)^(S?GE|UGE|AGE|OGS|OCS|GCS|N1GE)[ /].*\d|Grid Engine|SGE_ROOT`),
		Companions: []string{"qconf", "qhost"},
	},
	Questions: backend.Questions{
		Record: "qstat -j %s", Ending: "qacct -j %s", Fate: "qstat -j %[1]s || qacct -j %[1]s",
		Trial: "qalter -w p %s", Nodes: "qstat -f -explain aE", Limits: "qquota",
	},
	Flags: backend.Flags{
		Time: "-l h_rt=%s", GPUs: "-l gpu=%d", Memory: "-l h_vmem=%s", Array: "-t %s", WorkDir: "-wd", Output: "-o",
		Probe:       "qalter -w p %s",
		OtherMemory: "-l %s=%s", Shell: "-S", OneCPU: "no -pe",
		MemoryIsPerCPU: true, OneSpanAtATime: true,
	},
	Glosses: map[string]string{"failed:0": "the scheduler itself met no fault"},
	SplitID: gridengine.SplitID,
	Open:    open,
	Keeping: keeping,
	IsLost:  isLost,
	Scripts: backend.Scripts{Read: gridengine.ReadScript, Defaults: requestFiles},
	Logs: backend.Logs{
		Sign:  regexp.MustCompile(`/job_scripts/\d`),
		Tasks: "-pe", AvoidNode: "-l 'h=!NODE'", StartHere: "-cwd",
	},
}

// isLost leaves out a host whose queues are only in error, on which jobs go on.
func isLost(node *model.Node) bool {
	isUnreachable := func(instance model.Instance) bool { return strings.Contains(instance.RawState, "u") }
	return len(node.Instances) == 0 || slices.ContainsFunc(node.Instances, isUnreachable)
}

// Backend talks to one Grid Engine cell.
type Backend struct {
	backend.Runner
	now      func() time.Time
	user     string
	lastScan atomic.Pointer[scan]
	// extHidesTimes is set once a poll with useFlags has come without start times.
	extHidesTimes atomic.Bool
	listsProjects atomic.Bool
	// takesMessage is set by Services, where qmod has the -msg of Univa's and Altair's versions.
	takesMessage atomic.Bool
	askQmod      sync.Once
}

var _ interface {
	backend.AttemptRecorder
	backend.CauseLister
	backend.AccountAsker
	backend.LateRecorder
	backend.DepartureLister
	backend.NodePicker
	backend.RecentLister
	backend.RuleReader
	backend.RunLister
	backend.Sampler
	backend.Tester
} = (*Backend)(nil)

// New returns a backend. now is the cluster's clock, since Grid Engine gives start times and no elapsed ones.
func New(runner backend.Runner, now func() time.Time) *Backend {
	runner.Env = []string{"TZ=UTC"}
	runner.Clear = []string{"SGE_LONG_", "SGE_SINGLE_LINE", "SGE_DEBUG", "SGE_QSTAT_"}
	return &Backend{Runner: runner, now: now}
}

func open(host backend.Host) backend.Backend {
	b := New(host.Runner, host.Now)
	b.user = host.User
	return b
}

// Version implements backend.Backend.
func (b *Backend) Version(ctx context.Context) (string, error) {
	help, err := b.Text(ctx, "qstat", "-help")
	version, _, _ := strings.Cut(help, "\n")
	return version, err
}
