package ui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/period"
)

const periodHelp = "WHEN is a time ago, such as 6h or 7d, or a date on the cluster's clocks:\n" +
	"2026-03-01, 2026-03-01T14:30, today or yesterday. --until includes its day."

func (s *session) historyCommand() *cobra.Command {
	var f jobFormat
	var edges period.Edges
	command := &cobra.Command{
		Use:               "history [FILTER...]",
		Short:             "List the jobs that have ended, with what they used",
		Long:              "List the jobs that have ended, with what they used.\n\n" + periodHelp + "\n\n" + filterHelp,
		ValidArgsFunction: s.completeFilter,
		RunE: s.run(func(ctx context.Context, args []string) error {
			return s.history(ctx, args, edges, f)
		}),
	}
	f.addFlags(command)
	command.Flags().Var(&edges.Since, "since", "the start of the period (default 24 hours before its end)")
	command.Flags().Var(&edges.Until, "until", "the end of the period (default now)")
	usual := cobra.FixedCompletions([]string{"today", "yesterday", "7d", "30d"}, cobra.ShellCompDirectiveNoFileComp)
	completeFlag(command, "since", usual)
	completeFlag(command, "until", usual)
	return command
}

func (s *session) history(ctx context.Context, args []string, edges period.Edges, f jobFormat) error {
	filter, err := s.filter(args)
	if err != nil {
		return err
	}
	clusters, unreached := s.clusters(ctx)
	periods := map[*scheduler.Cluster]scheduler.Period{}
	for _, cluster := range clusters {
		periods[cluster], err = s.periodOn(ctx, cluster, edges)
		if err != nil {
			return err
		}
	}
	ended := gatherFrom(s, clusters, unreached, func(cluster *scheduler.Cluster) ([]*model.Job, error) {
		jobs, err := cluster.HistoryIn(ctx, s.scope, periods[cluster])
		if err == nil || errors.Is(err, scheduler.ErrIncomplete) {
			s.noteHidden(ctx, cluster, model.OthersHistory)
		}
		return jobs, err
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
	if edges != (period.Edges{}) {
		s.tellUndated(index.Jobs)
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

// periodOn places the period on one cluster's clocks.
func (s *session) periodOn(
	ctx context.Context, cluster *scheduler.Cluster, edges period.Edges,
) (scheduler.Period, error) {
	isSaved := cluster.Origin == scheduler.Saved
	now := time.Now()
	if !isSaved {
		now = cluster.Now().In(time.Local)
	}
	zoneAt := func(moment time.Time) (*time.Location, error) { return cluster.ZoneAt(ctx, moment) }
	from, until, err := edges.Resolve(period.Clock{Now: now, ZoneAt: zoneAt})
	if err != nil {
		return scheduler.Period{}, scheduler.Failure{Cluster: cluster.Name, Err: err}
	}
	if isSaved && !edges.Since.IsSet() {
		from = time.Unix(0, 0) // all of the file
	}
	err = edges.Check(from, until, now)
	if err == nil && !isSaved {
		err = edges.CheckLength(from, until, now, s.scope.All)
	}
	if err != nil {
		return scheduler.Period{}, usage(err)
	}
	resolved := scheduler.Period{From: model.TimeOf(from)}
	if edges.Until.IsSet() {
		// A length of time can reach back past 1970, where a model.Time is unknown and so would be no bound.
		resolved.Until = max(1, model.TimeOf(until))
	}
	s.tellOtherZone(cluster, from, until)
	return resolved, nil
}

// tellOtherZone explains why the times in a table may seem to lie outside the dates that were given.
func (s *session) tellOtherZone(cluster *scheduler.Cluster, moments ...time.Time) {
	const offset = "-07:00"
	for _, moment := range moments {
		there, here := moment.Format(offset), moment.Local().Format(offset)
		if !moment.IsZero() && there != here {
			s.warn(fmt.Sprintf("%s: dates are taken in its time zone, UTC%s; tables show yours, UTC%s",
				cluster.Name, there, here))
			return
		}
	}
}

// tellUndated mentions the jobs that no period can leave out.
func (s *session) tellUndated(jobs []*model.Job) {
	undated := 0
	for _, job := range jobs {
		if !job.Ended.Known() {
			undated++
		}
	}
	if undated > 0 {
		s.warn("the time of the end is unknown for " + model.Plural(undated, "job") +
			" listed here, which may lie outside the period")
	}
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
