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
)

// overview is a command that adds up everyone's jobs and the nodes of each cluster.
type overview[T any] struct {
	name    string
	help    string
	fields  []export.Field[T]
	orders  []export.Field[T]
	columns func(listing.TableContext) []listing.Column[T]
	addUp   func(context.Context, clusterLoad) ([]T, error)

	kind          *listing.Kind[T] // nil if it takes no filter
	needsAccounts bool
}

// clusterLoad is what an overview adds up. Saved output may lack the jobs or the nodes.
type clusterLoad struct {
	cluster *scheduler.Cluster
	jobs    []*model.Job
	nodes   []model.Node
}

func (s *session) loadOf(ctx context.Context, cluster *scheduler.Cluster) (clusterLoad, error) {
	jobs, err := s.jobsOf(ctx, cluster)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return clusterLoad{}, err
	}
	nodes, err := cluster.Nodes(ctx)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return clusterLoad{}, err
	}
	return clusterLoad{cluster: cluster, jobs: jobs, nodes: s.markReserved(ctx, cluster, nodes)}, nil
}

func (o overview[T]) command(s *session) *cobra.Command {
	var f format
	var by order
	command := &cobra.Command{
		Use:   o.name,
		Short: o.help,
		Args:  cobra.NoArgs,
		RunE:  s.run(func(ctx context.Context, args []string) error { return o.write(ctx, s, args, f, by) }),
	}
	if o.kind != nil {
		command.Use += " [FILTER...]"
		command.Long = o.help + ".\n\n" + rowFilterHelp(*o.kind)
		command.Args = cobra.ArbitraryArgs
	}
	f.addFlags(command)
	by.addFlags(command, export.Names(o.orders))
	return command
}

func (o overview[T]) write(ctx context.Context, s *session, args []string, f format, by order) error {
	filter, err := rowFilter(o.kind, args)
	if err != nil {
		return err
	}
	s.scope.All = !s.me
	s.needsAccounts = o.needsAccounts
	sums := gather(ctx, s, func(cluster *scheduler.Cluster) ([]T, error) {
		load, err := s.loadOf(ctx, cluster)
		if err != nil {
			return nil, err
		}
		return o.addUp(ctx, load)
	})
	checkScopeOf(ctx, s, sums)
	sums.records, err = pickRows(s, filter, args, sums.records, sums.failures)
	if err != nil {
		return err
	}
	sortByField(sums.records, o.orders, by)
	return report[T]{
		name:     o.name,
		fields:   o.fields,
		records:  sums.records,
		table:    func() []string { return drawTable(s, o.columns(sums.tables), sums.records) },
		failures: sums.failures,
	}.write(s, f)
}

func (s *session) queuesCommand() *cobra.Command {
	return overview[*listing.QueueLoad]{
		name:    "queues",
		help:    "List the queues, with their limits, free room and work",
		kind:    &listing.QueueKind,
		fields:  export.Queues,
		orders:  export.QueueOrders,
		columns: listing.TableContext.QueueColumns,
		addUp: func(ctx context.Context, load clusterLoad) ([]*listing.QueueLoad, error) {
			queues, err := load.cluster.Queues(ctx)
			if s.scope.Queue != "" {
				queues = slices.DeleteFunc(queues, func(queue model.Queue) bool { return queue.Name != s.scope.Queue })
			}
			return listing.QueueLoads(queues, load.nodes, load.jobs, load.cluster.Now()), err
		},
	}.command(s)
}
