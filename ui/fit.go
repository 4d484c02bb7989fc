package ui

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
)

func (s *session) fitCommand() *cobra.Command {
	var f format
	var request model.Request
	command := &cobra.Command{Use: "fit", Short: "Say in which queues a job would start now, later or never", Example: "  hpcq fit --cpus 8 --gpus 2 --mem 64G --time 4h", Args: cobra.NoArgs}
	command.RunE = s.run(func(ctx context.Context, _ []string) error {
		if request.CPUs < 1 || request.Nodes < 1 || request.GPUs < 0 || max(request.CPUs, request.Nodes, request.GPUs) > 1e8 {
			return usage(errors.New("--cpus and --nodes must be at least 1, --gpus at least 0, and none over 100,000,000"))
		}
		fits, setting, failures := gather(ctx, s, func(c *scheduler.Cluster) ([]model.Fit, error) { return c.Fit(ctx, request, s.scope.Queue) })
		order := []model.Verdict{model.FitsNow, model.FitsLater, model.FitsNever}
		slices.SortStableFunc(fits, func(a, b model.Fit) int { return slices.Index(order, a.Verdict) - slices.Index(order, b.Verdict) })
		tone := func(f model.Fit) model.State {
			return []model.State{model.Running, model.Pending, model.Errored}[slices.Index(order, f.Verdict)]
		}
		columns := []listing.Column[model.Fit]{
			{Title: "QUEUE", Text: func(f model.Fit) string { return f.Queue }},
			listing.ClusterColumn(setting, func(f model.Fit) string { return f.Cluster }),
			{Title: "FITS", Text: func(f model.Fit) string { return theme.Glyph(tone(f)) + " " + string(f.Verdict) }, State: tone},
			{Title: "WHY", Text: func(f model.Fit) string {
				if f.Start.Known() {
					return strings.TrimSuffix("starts about "+model.Moment(f.Start, setting.Now)+"; "+f.Why, "; ")
				}
				return f.Why
			}},
		}
		return report[model.Fit]{"queues", export.Fits, fits, tableOf(s, columns, fits), failures}.write(s, f)
	})
	f.addFlags(command)
	flags := command.Flags()
	flags.IntVar(&request.CPUs, "cpus", 1, "`N` CPUs, in total")
	flags.IntVar(&request.GPUs, "gpus", 0, "`N` GPUs, in total")
	flags.IntVar(&request.Nodes, "nodes", 1, "spread evenly over `N` nodes")
	flags.Var((*size)(&request.Memory), "mem", "memory in total, such as 64G")
	flags.Var((*span)(&request.Time), "time", "the time limit, such as 4h")
	return command
}
