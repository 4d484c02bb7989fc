package ui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
)

const filterHelp = "A FILTER is part of a name or id, or one of state: user: queue: account: host: cluster: reason:\n" +
	"with an exact value, such as state:errored or user:bob,carol."

type listFormat struct {
	format
	ids, summary bool
}

func (f *listFormat) addFlags(command *cobra.Command) {
	f.format.addFlags(command)
	command.Flags().BoolVarP(&f.ids, "quiet", "q", false, "write only the ids")
	command.Flags().BoolVar(&f.summary, "summary", false, "write one short line of counts")
	command.MarkFlagsMutuallyExclusive("json", "csv", "quiet", "summary")
}

func (s *session) listCommand() *cobra.Command {
	var f listFormat
	command := &cobra.Command{
		Use: "list [FILTER...]", Short: "List the jobs in the queue", Long: "List the jobs in the queue.\n\n" + filterHelp,
		RunE: s.run(func(ctx context.Context, args []string) error { return s.list(ctx, args, f) }),
	}
	f.addFlags(command)
	return command
}

// filter reads a filter. One that names users widens the scope to them, unless the flags chose one.
func (s *session) filter(words []string) (listing.Filter, error) {
	filter, err := listing.ParseFilter(strings.Join(words, " "))
	if err != nil {
		return filter, usage(err)
	}
	s.scope.All = s.scope.All || len(filter.Users()) > 0 && s.scope.User == "" && !s.me
	return filter, nil
}

func (s *session) jobs(ctx context.Context) ([]*model.Job, listing.TableContext, []scheduler.Failure) {
	return gather(ctx, s, func(c *scheduler.Cluster) ([]*model.Job, error) { return s.jobsOf(ctx, c) })
}

func (s *session) jobsOf(ctx context.Context, c *scheduler.Cluster) ([]*model.Job, error) {
	jobs, warning, err := c.Jobs(ctx, s.scope)
	if err == nil && s.scope.All && c.HidesOthers(ctx, jobs) {
		warning = "this site hides other users' jobs, so only yours are shown"
	}
	if warning != "" {
		s.say("hpcq: " + c.Name + ": " + warning)
	}
	return jobs, err
}

func (s *session) list(ctx context.Context, args []string, f listFormat) error {
	filter, err := s.filter(args)
	if err != nil {
		return err
	}
	jobs, setting, failures := s.jobs(ctx)
	index := listing.NewIndex(filter.Apply(jobs))
	return s.writeJobs(ctx, index, listing.ByState, setting.JobColumns(), failures, f)
}

func (s *session) writeJobs(ctx context.Context, index *listing.Index, order listing.Sort, columns []listing.Column[listing.Row], failures []scheduler.Failure, f listFormat) error {
	jobs := index.Jobs
	if order != listing.ByEnd {
		jobs = listing.Sorted(jobs)
	}
	switch {
	case f.summary && len(jobs) == 0 && len(failures) > 0:
		return cmp.Or(s.print([]string{"no answer"}), s.failed(failures))
	case f.summary:
		line := cmp.Or(index.Counts.String(), "no jobs") + pick.If(len(failures) > 0, " (incomplete)", "")
		return cmp.Or(s.print([]string{line}), s.failed(failures))
	case f.ids:
		ids := make([]string, len(jobs))
		for i, job := range jobs {
			ids[i] = model.Printable(job.ID)
		}
		if slices.ContainsFunc(jobs, func(job *model.Job) bool { return job.Cluster != jobs[0].Cluster }) {
			s.say("hpcq: these ids are of several clusters; before you act on them, choose one with --cluster")
		}
		return cmp.Or(s.print(ids), s.failed(failures))
	}
	table := func() []string { return tableOf(s, columns, index.Rows(ctx, listing.View{Sort: order}))() }
	return report[*model.Job]{"jobs", export.Jobs, jobs, table, failures}.write(s, f.format)
}
