package ui

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
)

// overview makes a command that adds up everyone's jobs and the nodes of each cluster.
func overview[T any](s *session, name, short string, fields []export.Field[T], columns func(listing.TableContext) []listing.Column[T],
	addUp func(context.Context, *scheduler.Cluster, []*model.Job, []model.Node) ([]T, error),
) *cobra.Command {
	var f format
	command := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs}
	command.RunE = s.run(func(ctx context.Context, _ []string) error {
		s.scope.All = !s.me
		rows, setting, failures := gather(ctx, s, func(c *scheduler.Cluster) ([]T, error) {
			jobs, err := s.jobsOf(ctx, c)
			if err != nil && !errors.Is(err, errors.ErrUnsupported) {
				return nil, err
			}
			nodes, err := c.Nodes(ctx)
			if err != nil && !errors.Is(err, errors.ErrUnsupported) {
				return nil, err
			}
			return addUp(ctx, c, jobs, nodes)
		})
		return report[T]{name, fields, rows, tableOf(s, columns(setting), rows), failures}.write(s, f)
	})
	f.addFlags(command)
	return command
}

func (s *session) queuesCommand() *cobra.Command {
	return overview(s, "queues", "List the queues, with their limits, free room and work", export.Queues, listing.TableContext.QueueColumns,
		func(ctx context.Context, c *scheduler.Cluster, jobs []*model.Job, nodes []model.Node) ([]*listing.QueueLoad, error) {
			queues, err := c.Queues(ctx)
			queues = slices.DeleteFunc(queues, func(queue model.Queue) bool { return s.scope.Queue != "" && queue.Name != s.scope.Queue })
			return listing.QueueLoads(queues, nodes, jobs, c.Now()), err
		})
}

func (s *session) usersCommand() *cobra.Command {
	return overview(s, "users", "List the users who have jobs, with their share of the cluster", export.Users, listing.TableContext.UserColumns,
		func(ctx context.Context, c *scheduler.Cluster, jobs []*model.Job, nodes []model.Node) ([]*listing.UserLoad, error) {
			return listing.UserLoads(jobs, nodes, c.Shares(ctx), c.Now()), nil
		})
}

func (s *session) problemsCommand() *cobra.Command {
	columns := func(setting listing.TableContext) []listing.Column[*listing.Problem] {
		return []listing.Column[*listing.Problem]{
			{Title: " ", Text: func(p *listing.Problem) string { return theme.Glyph(p.Tone()) }, State: (*listing.Problem).Tone},
			listing.ClusterColumn(setting, func(p *listing.Problem) string { return p.Cluster }),
			{Title: "PROBLEM", Min: 50, Text: (*listing.Problem).String},
			{Title: "JOBS", Drop: 2, Min: 10, Text: func(p *listing.Problem) string { return model.Abridge(p.Jobs, 3) }},
		}
	}
	return overview(s, "problems", "Group errored and failed jobs, and broken nodes, by cause", export.Problems, columns,
		func(_ context.Context, _ *scheduler.Cluster, jobs []*model.Job, nodes []model.Node) ([]*listing.Problem, error) {
			return listing.Problems(listing.NewIndex(jobs).Jobs, nodes), nil
		})
}
