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
	"hpcq/scheduler/internal/backend"
)

var (
	estimatedStart = regexp.MustCompile(`to start at (\d+) `)
	refusalNoise   = strings.NewReplacer(
		"sbatch: error: ", "", "sbatch: fatal: ", "", "allocation failure: ", "",
		`Try "sbatch --help" for more information`, "",
	)
	// badOption is how sbatch refuses an option before it asks the controller.
	badOption = regexp.MustCompile(`(?i)sbatch: .*(\binvalid\b|\boption\b|mutually exclusive|--[a-z])`)
)

// Estimate implements backend.Estimator.
func (b *Backend) Estimate(ctx context.Context, wish model.Wish) (model.Time, error) {
	options := append([]string{"--partition=" + wish.Queue}, requestFlags(wish.Request())...)
	if wish.QOS != "" {
		options = append(options, "--qos="+wish.QOS)
	}
	if wish.Account != "" {
		options = append(options, "--account="+wish.Account)
	}
	return b.Try(ctx, options)
}

// Try implements backend.Trier.
func (b *Backend) Try(ctx context.Context, options []string) (model.Time, error) {
	args := slices.Concat(b.args("sbatch", "--test-only"), options, []string{"--wrap=true"})
	stderr, err := b.Read(ctx, args, func(io.Reader) error { return nil })
	if parts := estimatedStart.FindStringSubmatch(stderr); parts != nil {
		start, err := strconv.ParseInt(parts[1], 10, 64)
		return model.Time(start), err
	}
	unheard := backend.Said(err, "Unable to contact", "timed out", "Protocol authentication", "slurm.conf")
	refused := backend.Said(err, "allocation failure") || err != nil && badOption.MatchString(stderr)
	if refused && !unheard {
		lines := slices.Compact(backend.Lines(refusalNoise.Replace(stderr)))
		busy := backend.Said(err, "nodes are busy", "currently unavailable", "Required node not available")
		return 0, &backend.Refusal{Words: strings.Join(lines, "; "), Busy: busy}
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
