package ui

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/heap"
	"hpcq/ui/internal/listing"
)

var filterHelp = "A FILTER is words that must all match. A word is part of a name or id, or one of " +
	listing.QualifierList() + " with exact values:\n\n" +
	"  state:errored user:bob,carol   commas give a choice\n" +
	"  outcome:timeout,oom            how it ended\n" +
	"  'name:run_*' 'name:my sweep'   * is any text; a name is one argument\n" +
	"  id:12_3 'id:12[3-9]'           tasks of an array\n" +
	"  partition:gpu                  the same as queue:gpu\n" +
	"  '!state:running'               leaves jobs out"

// jobFormat is how a listing of jobs is written.
type jobFormat struct {
	format
	order        order
	ids, summary bool
}

func (f *jobFormat) addFlags(command *cobra.Command) {
	f.format.addFlags(command)
	command.Flags().BoolVarP(&f.ids, "quiet", "q", false, "write only the ids")
	command.Flags().BoolVar(&f.summary, "summary", false, "write one short line of counts")
	command.MarkFlagsMutuallyExclusive("json", "csv", "quiet", "summary")
	f.order.addFlags(command, listing.SortNames())
}

func (s *session) listCommand() *cobra.Command {
	var f jobFormat
	command := &cobra.Command{
		Use:               "list [FILTER...]",
		Short:             "List the jobs in the queue",
		Long:              "List the jobs in the queue.\n\n" + filterHelp,
		ValidArgsFunction: s.completeFilter,
		RunE:              s.run(func(ctx context.Context, args []string) error { return s.list(ctx, args, f) }),
	}
	f.addFlags(command)
	return command
}

// filter reads a filter. One that names users widens the scope to them, unless the flags chose one.
func (s *session) filter(words []string) (listing.Filter, error) {
	text := listing.FilterText(words)
	filter, err := listing.ParseFilter(text)
	if err != nil {
		return filter, usage(err)
	}
	s.needsAccounts = listing.NeedsAccounts(text)
	scopeChosen := s.me || s.scope.User != ""
	if len(filter.Users()) > 0 && !scopeChosen {
		s.scope.All = true
	}
	return filter, nil
}

func (s *session) list(ctx context.Context, args []string, f jobFormat) error {
	filter, err := s.filter(args)
	if err != nil {
		return err
	}
	s.skipsCauses = f.summary && !listing.NeedsCauses(listing.FilterText(args))
	heap.ExpectListing()
	queue := s.jobs(ctx)
	index, err := s.applyFilter(ctx, &filter, queue, f)
	if err != nil {
		return err
	}
	return s.writeJobs(ctx, f, jobListing{
		filter:   filter,
		index:    index,
		records:  listing.Sorted(index.Jobs),
		rowOrder: listing.ByState,
		columns:  queue.tables.JobColumns(),
		failures: queue.failures,
	})
}

// applyFilter indexes the jobs that match. If none does, it says which word is to blame.
func (s *session) applyFilter(
	ctx context.Context, filter *listing.Filter, listed answers[*model.Job], f jobFormat,
) (*listing.Index, error) {
	if err := s.confirmFilter(ctx, filter, listed.records); err != nil {
		_ = s.failed(listed.failures) // the jobs that it names may be on those clusters
		return nil, err
	}
	matched := filter.Apply(slices.Clone(listed.records))
	if len(matched) == 0 && len(listed.failures) == 0 {
		s.tellMisses(ctx, filter, listed.records, f)
	}
	return listing.NewIndex(matched), nil
}

// jobListing is jobs with all that is needed to write them in any jobFormat.
type jobListing struct {
	filter   listing.Filter // that picked them
	index    *listing.Index
	records  []*model.Job // in their order as ids, JSON or CSV, where nothing is folded
	rowOrder listing.Sort
	columns  []listing.Column[listing.Row]
	failures []scheduler.Failure
}

func (s *session) writeJobs(ctx context.Context, f jobFormat, jobs jobListing) error {
	if by := listing.Sort(f.order.key); by != "" {
		jobs.rowOrder = by
		jobs.records = by.Apply(jobs.index.Jobs)
	}
	if f.order.reversed {
		slices.Reverse(jobs.records)
	}
	jobs.filter.ExactFirst(jobs.records)
	switch {
	case f.summary:
		return cmp.Or(s.print([]string{jobs.summary(s.hidden.all())}), s.failed(jobs.failures))
	case f.ids:
		return cmp.Or(s.printIDs(jobs.records), s.failed(jobs.failures))
	}
	return report[*model.Job]{
		name:    "jobs",
		fields:  export.Jobs,
		records: jobs.records,
		table: func() []string {
			view := listing.View{Filter: jobs.filter, Sort: jobs.rowOrder, Reverse: f.order.reversed}
			view.FoldWorkflows = s.config.FoldWorkflows && s.width() > 0 // a pipe gets a line for each job
			return s.jobTable(jobs.columns, jobs.index.Rows(ctx, view))
		},
		failures: jobs.failures,
	}.write(s, f.format)
}

// jobTable ends by saying how to see the jobs in a fold, if there is one.
func (s *session) jobTable(columns []listing.Column[listing.Row], rows []listing.Row) []string {
	lines := drawTable(s, columns, rows)
	if slices.ContainsFunc(rows, func(row listing.Row) bool { return row.Workflow() != nil }) {
		lines = append(lines, s.theme.Faint("Jobs with like names share a row. To list each, add | cat"))
	}
	return lines
}

func (l jobListing) summary(hidden []scheduler.Hidden) string {
	counts := cmp.Or(l.index.Counts.String(), "no jobs")
	switch {
	case len(l.failures) > 0 && len(l.records) == 0:
		return "no answer"
	case len(l.failures) > 0:
		return counts + " (incomplete)"
	case len(hidden) > 0:
		return counts + " (" + hidden[0].Brief() + ")"
	}
	return counts
}

func (s *session) printIDs(jobs []*model.Job) error {
	if slices.ContainsFunc(jobs, func(job *model.Job) bool { return job.Cluster != jobs[0].Cluster }) {
		s.warn("these ids are of several clusters; before you act on them, choose one with --cluster")
	}
	ids := make([]string, len(jobs))
	for i, job := range jobs {
		ids[i] = model.Printable(job.ID)
	}
	return s.print(ids)
}
