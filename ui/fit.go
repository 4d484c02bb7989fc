package ui

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/amend"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
)

// fitFlags are those of fit.
type fitFlags struct {
	set *pflag.FlagSet
	format
	wanted            model.Request
	qos, account, dir string
}

func (s *session) fitCommand() *cobra.Command {
	var f fitFlags
	command := &cobra.Command{
		Use:   "fit [SCRIPT]",
		Short: "Say whether a job would start, and check its script",
		Args:  oneScriptAtMost,
		RunE:  s.run(func(ctx context.Context, args []string) error { return s.fit(ctx, args, f) }),
	}
	f.addFlags(command)
	f.set = command.Flags()
	f.set.IntVar(&f.wanted.CPUs, "cpus", 1, "`N` CPUs, in total")
	f.set.IntVar(&f.wanted.GPUs, "gpus", 0, "`N` GPUs, in total")
	f.set.IntVar(&f.wanted.Nodes, "nodes", 1, "spread evenly over `N` nodes")
	f.set.Var((*sizeFlag)(&f.wanted.Memory), "mem", "memory in total, such as 64G")
	f.set.Var((*timeFlag)(&f.wanted.Time), "time", "the time limit, such as 4h")
	f.set.StringVar(&f.qos, "qos", "", "under the QOS with this `NAME`")
	f.set.StringVar(&f.account, "account", "", "for the account or project with this `NAME`")
	f.set.StringVar(&f.dir, "dir", "", "the `FOLDER` on the cluster that the script is submitted from")
	return command
}

// wish has only the flags that were given, since the others are left to a script.
func (f fitFlags) wish(queue string) model.Wish {
	wish := model.Wish{Amendment: model.Amendment{
		Memory: f.wanted.Memory, Time: f.wanted.Time, Queue: queue, QOS: f.qos, Account: f.account,
	}}
	if f.set.Changed("cpus") {
		wish.CPUs = f.wanted.CPUs
	}
	if f.set.Changed("nodes") {
		wish.Nodes = f.wanted.Nodes
	}
	if f.set.Changed("gpus") {
		wish.GPUs = model.Some(f.wanted.GPUs)
	}
	return wish
}

func (s *session) fit(ctx context.Context, args []string, f fitFlags) error {
	tooFew := f.wanted.CPUs < 1 || f.wanted.Nodes < 1 || f.wanted.GPUs < 0
	tooMany := max(f.wanted.CPUs, f.wanted.Nodes, f.wanted.GPUs) > amend.MaxCount
	switch {
	case tooFew || tooMany:
		return usage(errors.New("--cpus and --nodes must be at least 1, --gpus at least 0, and none over 100,000,000"))
	case len(args) > 0:
		return s.fitScript(ctx, args[0], f)
	case f.dir != "":
		return usage(errors.New("--dir is for a script; name one, or leave it out"))
	}
	fits := gather(ctx, s, func(cluster *scheduler.Cluster) ([]model.Fit, error) {
		return cluster.FitWish(ctx, f.wish(s.scope.Queue))
	})
	checkScopeOf(ctx, s, fits)
	listing.SortFits(fits.records)
	return report[model.Fit]{
		name:     "queues",
		fields:   export.Fits,
		records:  fits.records,
		table:    func() []string { return drawTable(s, fits.tables.FitColumns(), fits.records) },
		failures: fits.failures,
	}.write(s, f.format)
}

func oneScriptAtMost(_ *cobra.Command, args []string) error {
	if len(args) > 1 {
		return errors.New("fit takes one script, and none of its arguments, which do not change the request")
	}
	return nil
}
