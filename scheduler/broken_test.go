package scheduler

import (
	"context"
	"io"
	"testing"
	"testing/synctest"

	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/backendtest"
	"hpcq/scheduler/internal/shell"
	"hpcq/scheduler/internal/slurm"
)

// hanging is a shell whose first commands never answer.
type hanging struct {
	*backendtest.Script
	hangs int
}

func (h *hanging) Run(ctx context.Context, cmd shell.Command, read func(io.Reader) error) (shell.Result, error) {
	if h.hangs == 0 {
		return h.Script.Run(ctx, cmd, read)
	}
	h.hangs--
	<-ctx.Done()
	return shell.Result{}, ctx.Err()
}

func TestAccountingThatIsDownIsToldFromNoneAndFromSlow(t *testing.T) {
	const down = "accounting is down: slurmdbd does not answer"
	const unchecked = "nodes on which jobs keep failing were not looked for: "
	for name, c := range map[string]struct {
		stderr string
		hangs  int
		want   string
	}{
		"refuses": {stderr: "sacct: error: Problem talking to the database: Connection refused", want: down},
		"hangs":   {hangs: 2, want: down},
		"is slow": {hangs: 1, want: unchecked + "accounting took over 8s"},
		"denies":  {stderr: "sacct: error: Access denied", want: unchecked + "sacct: error: Access denied"},
		"is off":  {stderr: "Slurm accounting storage is disabled"},
	} {
		synctest.Test(t, func(t *testing.T) {
			script, _ := backendtest.Answering(backendtest.Answer{Stderr: c.stderr, Exit: min(1, len(c.stderr))})
			cluster := fleetOf(policy{}, &fake{}).hosts[0].clusters[0]
			cluster.backend = slurm.New(backend.Runner{Files: shell.Files{Shell: &hanging{script, c.hangs}}}, "")
			var survey Survey
			survey.addFaults(cluster, nil, cluster.lateEnds(t.Context()))
			got := survey.Unchecked
			for _, fault := range survey.Faults {
				got += fault.Summary
			}
			same(t, name, got, c.want)
		})
	}
}
