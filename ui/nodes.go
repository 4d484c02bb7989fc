package ui

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
)

func (s *session) nodesCommand() *cobra.Command {
	var f format
	var by order
	var folders, ignore []string
	command := &cobra.Command{
		Use:   "nodes [FILTER... | --check-path DIR...]",
		Short: "List the nodes, or check that they see a folder",
		Long:  "List the nodes, or check that they see a folder.\n\n" + rowFilterHelp(listing.NodeKind),
		RunE: s.run(func(ctx context.Context, args []string) error {
			switch {
			case len(folders) > 0 && by != order{}:
				return usage(errors.New("--sort and --reverse are for the list of nodes, not for --check-path"))
			case len(folders) > 0 && s.maxAge != 0:
				return usage(errMaxAge("--check-path"))
			case len(folders) > 0:
				return s.checkPaths(ctx, slices.Concat(folders, args), model.HostList(strings.Join(ignore, ",")), f)
			case slices.ContainsFunc(args, path.IsAbs) || len(ignore) > 0:
				return usage(errors.New("folders and --ignore go with --check-path"))
			}
			return s.listNodes(ctx, args, f, by)
		}),
	}
	f.addFlags(command)
	by.addFlags(command, export.Names(export.NodeOrders))
	set := command.Flags()
	set.StringArrayVar(&folders, "check-path", nil,
		"ask each node, over ssh from the login node, whether `DIR` is there and answering")
	set.StringArrayVar(&ignore, "ignore", nil, "skip these `NODES`, such as cn[01-04],gpu7")
	return command
}

func (s *session) listNodes(ctx context.Context, args []string, f format, by order) error {
	filter, err := rowFilter(&listing.NodeKind, args)
	if err != nil {
		return err
	}
	nodes := gather(ctx, s, func(cluster *scheduler.Cluster) ([]model.Node, error) {
		listed, err := cluster.Nodes(ctx)
		return cluster.NodesIn(ctx, s.scope.Queue, s.markReserved(ctx, cluster, listed)), err
	})
	checkScopeOf(ctx, s, nodes)
	sorted, err := pickRows(s, filter, args, listing.SortNodes(nodes.records), nodes.failures)
	if err != nil {
		return err
	}
	sortByField(sorted, export.NodeOrders, by)
	return report[*model.Node]{
		name:     "nodes",
		fields:   export.Nodes,
		records:  sorted,
		table:    func() []string { return drawTable(s, nodes.tables.NodeColumns(), sorted) },
		failures: nodes.failures,
	}.write(s, f)
}

func (s *session) checkPaths(ctx context.Context, folders []string, ignore model.HostList, f format) error {
	if _, err := ignore.Count(); err != nil {
		return usage(err)
	}
	if slices.ContainsFunc(folders, func(folder string) bool { return !path.IsAbs(folder) }) {
		return usage(errors.New("--check-path takes full paths, starting with /"))
	}
	checks := gather(ctx, s, func(cluster *scheduler.Cluster) ([]model.PathCheck, error) {
		nodes, err := cluster.Nodes(ctx)
		if s.scope.Queue != "" {
			nodes = s.markReserved(ctx, cluster, nodes) // a reservation's queue has the reserved nodes
		}
		return cluster.CheckPaths(ctx, cluster.NodesIn(ctx, s.scope.Queue, nodes), folders, ignore), err
	})
	checkScopeOf(ctx, s, checks)
	err := report[model.PathCheck]{
		name:     "checks",
		fields:   export.PathChecks,
		records:  checks.records,
		table:    func() []string { return drawTable(s, checks.tables.PathCheckColumns(), checks.records) },
		failures: checks.failures,
	}.write(s, f)
	if err == nil && slices.ContainsFunc(checks.records, listing.PathIsFaulty) {
		return errReported
	}
	return err
}
