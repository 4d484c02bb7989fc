package slurm

import (
	"context"
	"fmt"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// ofOwnJob begins the variables by which srun would size its step, if hpcq itself runs in a job.
var ofOwnJob = []string{
	"SRUN_", "SLURM_JOB", "SLURM_STEP", "SLURM_N", "SLURM_CPU", "SLURM_MEM", "SLURM_GPU", "SLURM_TRES", "SLURM_TASK",
	"SLURM_LABELIO", "SLURM_HOSTFILE",
}

// LookAtNode implements backend.NodeLooker, with a step that shares the job's resources and so sees its GPUs.
// It falls back on ssh where the site or the job allows no such step.
func (b *Backend) LookAtNode(ctx context.Context, job *model.Job) ([]string, error) {
	if b.cluster != "" {
		return b.Runner.LookAtNode(ctx, job)
	}
	raw := job.ID
	if job.Shape != model.Single {
		running, err := b.runningRawIDs(ctx, job)
		if err != nil {
			return nil, err
		}
		raw = running[job.ID]
	}
	if raw == "" {
		return nil, fmt.Errorf("job %s is no longer running", job.ID)
	}
	args := []string{
		"srun", "--overlap", "--jobid=" + raw, "--job-name=hpcq", "--nodes=1", "--ntasks=1", "--mem=0", "--mpi=none",
		"--immediate=5", "--chdir=/", "--input=none", "--quiet", "/bin/sh", "-c", backend.LookScript,
	}
	lines, stepErr := b.RunLook(ctx, shell.Command{Args: args, Clear: ofOwnJob})
	if stepErr == nil {
		return lines, nil
	}
	lines, err := b.Runner.LookAtNode(ctx, job)
	if err != nil {
		return nil, fmt.Errorf("could not start a step (%w), and %w", stepErr, err)
	}
	return lines, nil
}
