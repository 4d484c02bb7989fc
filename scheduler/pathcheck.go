package scheduler

import (
	"context"
	"slices"
	"strings"
	"sync"

	"hpcq/parse/model"
)

// Logins to nodes go through the site's directory service, so they are made a few at a time.
const nodesAtOnce = 8

// CheckPaths asks each working node whether the folders are there and answering.
func (c *Cluster) CheckPaths(
	ctx context.Context, nodes []model.Node, folders []string, ignore model.HostList,
) []model.PathCheck {
	ignored := map[string]bool{}
	for _, name := range ignore.Names() {
		ignored[name] = true
	}
	answers := make([][]model.PathCheck, len(nodes))
	slots := make(chan struct{}, nodesAtOnce)
	var group sync.WaitGroup
	for i, node := range nodes {
		shortName, _, _ := strings.Cut(node.Name, ".")
		switch {
		case node.State == model.NodeDown:
			answers[i] = skipped(node.Name, folders, "down")
		case node.Power != model.PoweredOn && node.Power != model.PowerDownIsDue:
			answers[i] = skipped(node.Name, folders, node.Power.String())
		case ignored[node.Name] || ignored[shortName]:
			answers[i] = skipped(node.Name, folders, "ignored")
		default:
			slots <- struct{}{}
			group.Go(func() {
				answers[i] = c.backend.CheckOnNode(ctx, node.Name, folders)
				<-slots
			})
		}
	}
	group.Wait()
	checks := slices.Concat(answers...)
	for i := range checks {
		checks[i].Cluster = c.Name
	}
	return checks
}

func skipped(node string, folders []string, why string) []model.PathCheck {
	checks := make([]model.PathCheck, len(folders))
	for i, folder := range folders {
		checks[i] = model.PathCheck{Node: node, Path: folder, Status: model.PathSkipped, Words: why}
	}
	return checks
}
