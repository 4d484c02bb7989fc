package slurm

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
)

// Nodes implements backend.Backend.
func (b *Backend) Nodes(ctx context.Context, out *model.Listing) error {
	sep := newSeparator()
	args := b.args("sinfo", "--all", "--Node", "--Format="+sep.NodesFormat())
	return b.List(ctx, args, out, func(r io.Reader) error { return slurm.ReadNodes(r, sep, out) })
}

// Queues implements backend.Backend.
func (b *Backend) Queues(ctx context.Context) ([]model.Queue, error) {
	args := b.args("scontrol", "--all", "--oneliner", "show", "partition")
	return backend.ReadValue(ctx, b.Runner, args, slurm.ReadPartitions)
}

// Shares implements backend.ShareLister.
func (b *Backend) Shares(ctx context.Context) (map[string]float64, error) {
	args := b.args("sshare", "--all", "--parsable2", "--format=User,FairShare")
	return backend.ReadValue(ctx, b.Runner, args, slurm.ReadShares)
}

var privateJobs = regexp.MustCompile(`(?m)^PrivateData\s*=.*\bjobs\b`)

// HidesOthers implements backend.PrivacyChecker.
func (b *Backend) HidesOthers(ctx context.Context) (bool, error) {
	config, err := b.Text(ctx, b.args("scontrol", "show", "config")...)
	return privateJobs.MatchString(config), err
}

var (
	estimatedStart  = regexp.MustCompile(`to start at (\d+) `)
	refusalPrefixes = strings.NewReplacer("sbatch: error: ", "", "allocation failure: ", "")
)

// Estimate implements backend.Estimator.
func (b *Backend) Estimate(ctx context.Context, queue string, request model.Request) (model.Time, error) {
	args := slices.Concat(b.args("sbatch", "--test-only", "--partition="+queue), requestFlags(request))
	stderr, err := b.Read(ctx, append(args, "--wrap=true"), func(io.Reader) error { return nil })
	if parts := estimatedStart.FindStringSubmatch(stderr); parts != nil {
		start, err := strconv.ParseInt(parts[1], 10, 64)
		return model.Time(start), err
	}
	unheard := backend.Said(err, "Unable to contact", "timed out")
	if backend.Said(err, "allocation failure") && !unheard {
		lines := slices.Compact(backend.Lines(refusalPrefixes.Replace(stderr)))
		return 0, &backend.Refusal{Words: strings.Join(lines, "; ")}
	}
	return 0, err
}

// requestFlags asks for one task on each node.
func requestFlags(request model.Request) []string {
	each := request.PerNode()
	nodes := strconv.Itoa(max(1, request.Nodes))
	flags := []string{"--nodes=" + nodes, "--ntasks=" + nodes, "--cpus-per-task=" + strconv.Itoa(max(1, each.CPUs))}
	if each.GPUs > 0 {
		flags = append(flags, fmt.Sprintf("--gres=gpu:%d", each.GPUs))
	}
	if each.Memory > 0 {
		flags = append(flags, fmt.Sprintf("--mem=%dM", (each.Memory+model.MiB-1)/model.MiB))
	}
	if request.Time > 0 {
		flags = append(flags, "--time="+model.Clock(request.Time))
	}
	return flags
}
