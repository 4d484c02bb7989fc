package scheduler

import (
	"context"
	"maps"
	"slices"

	"hpcq/parse/model"
)

// Outages says what would bring back a cluster's nodes that are out of service. The zero Outages knows of none.
type Outages struct {
	cluster *Cluster
	byNode  map[string]model.Service
}

// Outages tells drains from faults, which a node's state alone does not. It takes one listing of the nodes.
func (c *Cluster) Outages(ctx context.Context) (Outages, error) {
	services, err := c.services(ctx)
	outages := Outages{cluster: c, byNode: map[string]model.Service{}}
	for _, service := range services {
		if service.Drained || service.Fault != "" {
			outages.byNode[service.Node] = service
		}
	}
	return outages, err
}

// Resumable reports whether a resume would put some of the nodes back in service.
func (o Outages) Resumable(nodes []string) bool {
	return slices.ContainsFunc(nodes, func(name string) bool {
		return o.byNode[name].Drained && o.byNode[name].Fault == ""
	})
}

// Cures has a sentence for each fault of the nodes, with what ends it where that is known.
func (o Outages) Cures(nodes []string) []string {
	byFault := map[string][]string{}
	for _, name := range nodes {
		if fault := o.byNode[name].Fault; fault != "" {
			byFault[fault] = append(byFault[fault], name)
		}
	}
	var sentences []string
	for _, fault := range slices.Sorted(maps.Keys(byFault)) {
		cure := nodeFault{o.cluster, fault}.cure(byFault[fault])
		sentences = append(sentences, joinClauses("hpcq cannot resume a node that is "+fault, cure))
	}
	return sentences
}
