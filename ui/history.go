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
	var f jobFormat
	since := timeFlag(day)
	command := &cobra.Command{
		Use:   "history [FILTER...]",
		Short: "List the jobs that have ended, with what they used",
		Long:  "List the jobs that have ended, with what they used.\n\n" + filterHelp,
		RunE: s.run(func(ctx context.Context, args []string) error {
			return s.history(ctx, args, time.Duration(since), f)
		}),
	}
	f.addFlags(command)
	command.Flags().Var(&since, "since", "how far back to look, such as 6h or 7d")
	return command
}

func (s *session) history(ctx context.Context, args []string, since time.Duration, f jobFormat) error {
	filter, err := s.filter(args)
	if err != nil {
		return err
	}
	ended := gather(ctx, s, func(cluster *scheduler.Cluster) ([]*model.Job, error) {
		return cluster.History(ctx, s.scope, since)
	})
	ended.records = scheduler.OneOfEach(ended.records)
	// A cluster without accounting has not failed, so long as another has something to tell.
	if len(ended.failures) < ended.reached {
		ended.failures = s.excuseNoHistory(ended.failures)
	}
	index, err := s.applyFilter(ctx, &filter, ended, f)
	if err != nil {
		return err
	}
	return s.writeJobs(ctx, f, jobListing{
		filter:   filter,
		index:    index,
		records:  slices.Clone(index.Jobs),
		rowOrder: listing.ByEnd,
		columns:  ended.tables.HistoryColumns(),
		failures: ended.failures,
	})
}

// excuseNoHistory mentions the clusters that keep no accounting, and returns the other failures.
func (s *session) excuseNoHistory(failures []scheduler.Failure) []scheduler.Failure {
	var others []scheduler.Failure
	for _, failure := range failures {
		if errors.Is(failure, scheduler.ErrNoHistory) {
			s.complain(failure)
		} else {
			others = append(others, failure)
		}
	}
	return others
}
