package slurm

import (
	"context"
	"io"

	"hpcq/parse/model"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
)

// Nodes implements backend.Backend.
func (b *Backend) Nodes(ctx context.Context, out *model.Listing) error {
	return b.sinfo(ctx, out)
}

// NodesOf implements backend.NodePicker.
func (b *Backend) NodesOf(ctx context.Context, job *model.Job, out *model.Listing) error {
	return b.sinfo(ctx, out, "--nodes="+string(job.Hosts))
}

func (b *Backend) sinfo(ctx context.Context, out *model.Listing, flags ...string) error {
	sep := newSeparator()
	args := append(b.args("sinfo", "--all", "--Node", "--Format="+sep.NodesFormat()), flags...)
	return b.List(ctx, args, out, func(r io.Reader) error { return slurm.ReadNodes(r, sep, out) })
}

// Queues implements backend.Backend.
func (b *Backend) Queues(ctx context.Context) ([]model.Queue, error) {
	args := b.args("scontrol", "--all", "--oneliner", "show", "partition")
	return backend.ReadValue(ctx, b.Runner, args, slurm.ReadPartitions)
}

// Shares implements backend.ShareLister.
func (b *Backend) Shares(ctx context.Context) ([]model.FairShare, error) {
	args := b.args("sshare", "--all", "--parsable2", "--format="+slurm.FairShareFormat)
	return backend.ReadValue(ctx, b.Runner, args, slurm.ReadFairShares)
}
