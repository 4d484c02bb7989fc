package scheduler

import (
	"context"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// NodesIn keeps the nodes that serve one of some queues, which commas part. With no queue it keeps them all.
func (c *Cluster) NodesIn(ctx context.Context, queues string, nodes []model.Node) []model.Node {
	if queues == "" {
		return nodes
	}
	serving := map[string]bool{}
	for queue := range strings.SplitSeq(queues, ",") {
		found := model.NodesOf(queue, nodes)
		// The nodes that name no queue would pass for those of any mistyped one.
		if len(found) > 0 && !slices.Contains(found[0].Queues, queue) && c.lacksQueue(ctx, queue) {
			continue
		}
		for _, node := range found {
			serving[node.Name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(nodes), func(node model.Node) bool { return !serving[node.Name] })
}

// lacksQueue reports whether the cluster is known to have no such queue.
func (c *Cluster) lacksQueue(ctx context.Context, name string) bool {
	queues, err := c.Queues(ctx)
	isIt := func(queue model.Queue) bool { return queue.Name == name }
	return err == nil && len(queues) > 0 && !slices.ContainsFunc(queues, isIt)
}
