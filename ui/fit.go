package ui

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
)

// maxRequested keeps sums and products of a request's counts from overflowing.
const maxRequested = 100_000_000

func (s *session) fitCommand() *cobra.Command {
	var f format
	var wanted model.Request
	command := &cobra.Command{
		Use:     "fit",
		Short:   "Say in which queues a job would start now, later or never",
		Example: "  hpcq fit --cpus 8 --gpus 2 --mem 64G --time 4h",
		Args:    cobra.NoArgs,
		RunE:    s.run(func(ctx context.Context, _ []string) error { return s.fit(ctx, wanted, f) }),
	}
	f.addFlags(command)
	set := command.Flags()
	set.IntVar(&wanted.CPUs, "cpus", 1, "`N` CPUs, in total")
	set.IntVar(&wanted.GPUs, "gpus", 0, "`N` GPUs, in total")
	set.IntVar(&wanted.Nodes, "nodes", 1, "spread evenly over `N` nodes")
	set.Var((*sizeFlag)(&wanted.Memory), "mem", "memory in total, such as 64G")
	set.Var((*timeFlag)(&wanted.Time), "time", "the time limit, such as 4h")
	return command
}

func (s *session) fit(ctx context.Context, wanted model.Request, f format) error {
	tooFew := wanted.CPUs < 1 || wanted.Nodes < 1 || wanted.GPUs < 0
	tooMany := max(wanted.CPUs, wanted.Nodes, wanted.GPUs) > maxRequested
	if tooFew || tooMany {
		return usage(errors.New("--cpus and --nodes must be at least 1, --gpus at least 0, and none over 100,000,000"))
	}
	fits := gather(ctx, s, func(cluster *scheduler.Cluster) ([]model.Fit, error) {
		return cluster.Fit(ctx, wanted, s.scope.Queue)
	})
	checkScopeOf(ctx, s, fits)
	listing.SortFits(fits.records)
	return report[model.Fit]{
		name:     "queues",
		fields:   export.Fits,
		records:  fits.records,
		table:    func() []string { return drawTable(s, fits.tables.FitColumns(), fits.records) },
		failures: fits.failures,
	}.write(s, f)
}
