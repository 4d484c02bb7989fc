// Package slurm is the backend for Slurm.
package slurm

import (
	"context"
	"crypto/rand"
	"regexp"
	"strconv"
	"sync/atomic"

	"hpcq/parse/model"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
)

// Kind declares Slurm.
var Kind = backend.Kind{
	Scheduler: model.Slurm,
	Signs:     backend.Signs{Program: "squeue"},
	Questions: backend.Questions{
		Record: "scontrol show job %s", Ending: "sacct -l -P -j %s", Fate: "sacct -l -P -j %s",
		Nodes: "sinfo -N -l", Queues: "scontrol show partition", Limits: "scontrol show assoc_mgr",
	},
	Flags: backend.Flags{
		Time: "--time=%s", GPUs: "--gpus=%d", Memory: "--mem=%s", Array: "--array=%s",
		WorkDir: "--chdir", Output: "--output", Probe: "scontrol show job %s",
		OneCPU: "--ntasks=1 --cpus-per-task=1",
	},
	SplitID:        slurm.SplitID,
	Open:           func(host backend.Host) backend.Backend { return New(host.Runner, host.Cluster) },
	Scripts:        backend.Scripts{Read: slurm.ReadScript, Variables: slurm.ScriptVariables()},
	Keeping:        keeping,
	ReachesOthers:  true,
	IsFederated:    isFederated,
	IsLost:         isLost,
	ExtendsRunning: true,
	Logs: backend.Logs{
		Sign:  regexp.MustCompile(`slurmstepd|/slurm_script|srun: `),
		Tasks: "--ntasks", AvoidNode: "--exclude",
	},
}

// isLost leaves out the states, such as "fail", in which a node's jobs go on.
func isLost(node *model.Node) bool { return lostState.MatchString(node.RawState) }

var lostState = regexp.MustCompile(`(?i)^down|\*|not_responding|no_respond`)

// isFederated goes by the id, whose bits above the 26th number the cluster that a federated job came from.
func isFederated(job *model.Job) bool {
	id, err := strconv.ParseUint(job.Base, 10, 32)
	return err == nil && id>>26 > 0
}

// Backend talks to one Slurm cluster.
type Backend struct {
	backend.Runner
	cluster string
	// lacksRealExits is set once sacct --json has been of no help.
	lacksRealExits atomic.Bool
	sampler        sampler
}

var _ interface {
	backend.RuleReader
	backend.ShareLister
	backend.PrivacyChecker
	backend.Estimator
	backend.Trier
	backend.Sampler
	backend.RecentLister
	backend.NodeEnterer
	backend.RecurrenceLister
	backend.TaskLister
	backend.AliasResolver
} = (*Backend)(nil)

// lacksField is what squeue and sinfo say of a field that came after their version. They leave its cells empty.
var lacksField = regexp.MustCompile(`(?m)^\w+: error: Invalid (job|node) format specification: .*\n?`)

// New returns a backend for the host's own cluster or, if one is named, for that one (-M).
func New(runner backend.Runner, cluster string) *Backend {
	runner.Env = []string{"SLURM_TIME_FORMAT=%s", "SLURM_BITSTR_LEN=0", "TZ=UTC"}
	// These would silently filter or reformat the output, or aim a command at another cluster.
	runner.Clear = []string{
		"SQUEUE_", "SINFO_", "SACCT_", "SCANCEL_", "SCONTROL_", "SSHARE_", "SBATCH_",
		"SLURM_CLUSTERS", "SLURM_JSON", "SLURM_YAML",
	}
	runner.Harmless = lacksField
	return &Backend{Runner: runner, cluster: cluster}
}

func (b *Backend) args(program string, args ...string) []string {
	command := []string{program}
	if b.cluster != "" {
		command = append(command, "--clusters="+b.cluster)
	}
	return append(command, args...)
}

// newSeparator is one that no job's text can have been written to hold.
func newSeparator() slurm.Separator { return slurm.Separator("~" + rand.Text()[:7]) }

// Version implements backend.Backend.
func (b *Backend) Version(ctx context.Context) (string, error) {
	return b.Text(ctx, "squeue", "--version")
}
