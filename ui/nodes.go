package ui

import (
	"cmp"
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
	var folders, ignore []string
	command := &cobra.Command{Use: "nodes [--check-path DIR...]", Short: "List the nodes, or check that they see a folder"}
	command.RunE = s.run(func(ctx context.Context, args []string) error {
		if len(folders) > 0 {
			return s.checkPaths(ctx, append(folders, args...), model.HostList(strings.Join(ignore, ",")), f)
		}
		if len(args)+len(ignore) > 0 {
			return usage(errors.New("folders and --ignore go with --check-path"))
		}
		nodes, setting, failures := gather(ctx, s, func(c *scheduler.Cluster) ([]model.Node, error) { return s.nodesOf(ctx, c) })
		sorted := listing.SortNodes(nodes)
		return report[*model.Node]{"nodes", export.Nodes, sorted, tableOf(s, setting.NodeColumns(), sorted), failures}.write(s, f)
	})
	f.addFlags(command)
	command.Flags().StringArrayVar(&folders, "check-path", nil, "ask each node, over ssh from the login node, whether `DIR` is there and answering")
	command.Flags().StringArrayVar(&ignore, "ignore", nil, "skip these `NODES`, such as cn[01-04],gpu7")
	return command
}

func (s *session) nodesOf(ctx context.Context, c *scheduler.Cluster) ([]model.Node, error) {
	nodes, err := c.Nodes(ctx)
	return slices.DeleteFunc(slices.Clone(nodes), func(node model.Node) bool { return s.scope.Queue != "" && !slices.Contains(node.Queues, s.scope.Queue) }), err
}

var pathTones = map[model.PathStatus]model.State{
	model.PathOK: model.Running, model.PathMissing: model.Errored, model.PathHung: model.Errored, model.PathUnreachable: model.Errored,
}

func (s *session) checkPaths(ctx context.Context, folders []string, ignore model.HostList, f format) error {
	if _, err := ignore.Count(); err != nil {
		return usage(err)
	}
	if slices.ContainsFunc(folders, func(folder string) bool { return !path.IsAbs(folder) }) {
		return usage(errors.New("--check-path takes full paths, starting with /"))
	}
	checks, setting, failures := gather(ctx, s, func(c *scheduler.Cluster) ([]model.PathCheck, error) {
		nodes, err := s.nodesOf(ctx, c)
		return c.CheckPaths(ctx, nodes, folders, ignore), err
	})
	columns := []listing.Column[model.PathCheck]{
		{Title: "NODE", Text: func(c model.PathCheck) string { return c.Node }},
		listing.ClusterColumn(setting, func(c model.PathCheck) string { return c.Cluster }),
		{Title: "PATH", Text: func(c model.PathCheck) string { return c.Path }},
		{Title: "STATUS", Text: func(c model.PathCheck) string { return string(c.Status) }, State: func(c model.PathCheck) model.State { return pathTones[c.Status] }},
		{Title: "NOTE", Min: 20, Text: func(c model.PathCheck) string { return c.Words }},
	}
	var faulty error
	if slices.ContainsFunc(checks, func(c model.PathCheck) bool { return pathTones[c.Status] == model.Errored }) {
		faulty = errReported
	}
	return cmp.Or(report[model.PathCheck]{"checks", export.PathChecks, checks, tableOf(s, columns, checks), failures}.write(s, f), faulty)
}
