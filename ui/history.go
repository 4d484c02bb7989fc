package ui

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

func (s *session) historyCommand() *cobra.Command {
	var f listFormat
	since := span(24 * time.Hour)
	command := &cobra.Command{Use: "history [FILTER...]", Short: "List the jobs that have ended, with what they used"}
	command.RunE = s.run(func(ctx context.Context, args []string) error {
		filter, err := s.filter(args)
		if err != nil {
			return err
		}
		jobs, setting, failures := gather(ctx, s, func(c *scheduler.Cluster) ([]*model.Job, error) { return c.History(ctx, s.scope, time.Duration(since)) })
		// A cluster without accounting has not failed, so long as another has something to tell.
		if lacking := func(f scheduler.Failure) bool { return errors.Is(f, scheduler.ErrNoHistory) }; len(failures) < len(setting.AsOf) {
			for _, failure := range failures {
				if lacking(failure) {
					s.complain(failure)
				}
			}
			failures = slices.DeleteFunc(failures, lacking)
		}
		return s.writeJobs(ctx, listing.NewIndex(filter.Apply(jobs)), listing.ByEnd, setting.HistoryColumns(), failures, f)
	})
	f.addFlags(command)
	command.Flags().Var(&since, "since", "how far back to look, such as 6h or 7d")
	return command
}
