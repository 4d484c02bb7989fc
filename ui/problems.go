package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
)

func (s *session) problemsCommand() *cobra.Command {
	var f jobFormat
	var group string
	command := &cobra.Command{
		Use:   "problems",
		Short: "Say what is broken, why jobs wait, and why nodes are idle",
		Args:  cobra.ArbitraryArgs,
		// Only this command shows an outage, and the next run of the demo has its history again.
		PreRun: func(*cobra.Command, []string) { s.options.DemoOutage = true },
	}
	command.RunE = s.run(func(ctx context.Context, args []string) error {
		if len(args) > 0 {
			return s.takesNoNames("problems", "a group's jobs or nodes", "--group", args[0])
		}
		isOfOneGroup := command.Flags().Changed("group")
		if f.ids && !isOfOneGroup {
			return usage(errors.New("--quiet goes with --group"))
		}
		s.scope.All = !s.me
		surveys := s.surveys(ctx)
		if isOfOneGroup {
			return s.writeGroup(ctx, surveys, group, f)
		}
		return s.writeProblems(ctx, surveys, f.format, f.order)
	})
	f.format.addFlags(command)
	f.order.addFlags(command, export.Names(export.Problems))
	command.Flags().StringVar(&group, "group", "", "list the jobs or the nodes of the `GROUP`, such as licence:matlab")
	command.Flags().BoolVarP(&f.ids, "quiet", "q", false, "with --group, write only the ids or the names")
	command.MarkFlagsMutuallyExclusive("json", "csv", "quiet")
	command.MarkFlagsMutuallyExclusive("group", "sort")
	command.MarkFlagsMutuallyExclusive("group", "reverse")
	return command
}

func (s *session) surveys(ctx context.Context) answers[*scheduler.Survey] {
	return gather(ctx, s, func(cluster *scheduler.Cluster) ([]*scheduler.Survey, error) {
		survey, err := cluster.Survey(ctx, s.scope)
		if err != nil {
			return nil, err
		}
		s.noteHidden(ctx, cluster, model.OthersJobs)
		if survey.Warning != "" {
			s.warn(cluster.Name + ": " + survey.Warning)
		}
		if survey.Unchecked != "" {
			s.warn(cluster.Name + ": " + survey.Unchecked)
		}
		return []*scheduler.Survey{survey}, nil
	})
}

func (s *session) writeProblems(ctx context.Context, surveys answers[*scheduler.Survey], f format, by order) error {
	found := listing.ReportOf(surveys.records)
	sortByField(found.Broken, export.Problems, by)
	sortByField(found.Waiting, export.WaitGroups, by)
	sortByField(found.Idle, export.IdleGroups, by)
	hasJobs := func(survey *scheduler.Survey) bool { return len(survey.Jobs) > 0 }
	if len(surveys.failures) == 0 && !slices.ContainsFunc(surveys.records, hasJobs) {
		s.checkScope(ctx)
	}
	isEmpty := len(found.Groups()) == 0
	var err error
	switch {
	case f.json:
		err = export.Report(s.stdout, found, exportedFailures(surveys.failures), s.hidden.all()...)
	case f.csv || isEmpty:
		broken := report[*listing.Problem]{name: "problems", fields: export.Problems, failures: surveys.failures}
		if f.csv {
			broken.records = found.Broken
		}
		return broken.write(s, f)
	default:
		lines := found.Lines(surveys.tables, s.width(), s.theme)
		hint := "To list a group's jobs or nodes: " + s.fleet.Suggest(append(s.problemsArgs(), "--group", "GROUP")...)
		err = s.print(append(lines, "", s.theme.Faint(model.Printable(hint))))
	}
	return cmp.Or(err, s.failed(surveys.failures))
}

// problemsArgs is the command for the same scope.
func (s *session) problemsArgs() []string {
	args := []string{"problems"}
	if s.me {
		args = append(args, "--me")
	}
	if s.scope.User != "" {
		args = append(args, "--user", s.scope.User)
	}
	if s.scope.Queue != "" {
		args = append(args, "--queue", s.scope.Queue)
	}
	return args
}

func (s *session) writeGroup(ctx context.Context, surveys answers[*scheduler.Survey], id string, f jobFormat) error {
	all := listing.ReportOf(surveys.records)
	jobs, names, found := all.Members(id)
	switch {
	case !found && len(surveys.failures) > 0:
		return s.failed(surveys.failures)
	case !found:
		return s.noSuchGroup(id, all)
	case len(jobs) == 0:
		return s.writeGroupsNodes(ctx, surveys, names, f)
	}
	index := listing.NewIndex(jobs)
	return s.writeJobs(ctx, f, jobListing{
		index:    index,
		records:  listing.Sorted(index.Jobs),
		rowOrder: listing.ByState,
		columns:  surveys.tables.JobColumns(),
		failures: surveys.failures,
	})
}

func (s *session) noSuchGroup(id string, all listing.Report) error {
	if meant, isNear := all.NearestID(id); isNear {
		return fmt.Errorf("there is no group %q now; did you mean %s?", id, meant)
	}
	return fmt.Errorf("there is no group %q now; %s names them", id, s.fleet.Suggest(s.problemsArgs()...))
}

func (s *session) writeGroupsNodes(
	ctx context.Context, surveys answers[*scheduler.Survey], names map[string][]string, f jobFormat,
) error {
	var nodes []model.Node
	for _, survey := range surveys.records {
		isOther := func(node model.Node) bool { return !slices.Contains(names[survey.Cluster], node.Name) }
		members := slices.DeleteFunc(slices.Clone(survey.Nodes), isOther)
		nodes = append(nodes, s.markReserved(ctx, s.fleet.Cluster(survey.Cluster), members)...)
	}
	sorted := listing.SortNodes(nodes)
	if f.ids {
		var lines []string
		for _, node := range sorted {
			lines = append(lines, model.Printable(node.Name))
		}
		return cmp.Or(s.print(lines), s.failed(surveys.failures))
	}
	return report[*model.Node]{
		name:     "nodes",
		fields:   export.Nodes,
		records:  sorted,
		table:    func() []string { return drawTable(s, surveys.tables.NodeColumns(), sorted) },
		failures: surveys.failures,
	}.write(s, f.format)
}
