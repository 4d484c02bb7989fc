package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hpcq/internal/spell"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// NodeChoice is a node as it stood when the user chose it.
type NodeChoice struct {
	cluster *Cluster
	service model.Service
}

// Roster is the nodes of some clusters, to choose from.
type Roster struct {
	fleet    *Fleet
	clusters []*Cluster
	nodes    []NodeChoice
	byName   map[string][]NodeChoice // in lower case, and without their domains
}

// Roster lists the nodes of every cluster. It fails if any does not answer, since a node may be there.
func (f *Fleet) Roster(ctx context.Context) (*Roster, error) {
	clusters, unreached := f.Clusters(ctx)
	roster, failures := f.rosterOf(ctx, clusters)
	failures = slices.Concat(unreached, failures)
	switch {
	case len(failures) > 0 && len(clusters)+len(unreached) > 1:
		return nil, fmt.Errorf("%w; the node may be there, so name its cluster with --cluster", failures[0])
	case len(failures) > 0:
		return nil, failures[0]
	}
	return roster, nil
}

func (f *Fleet) rosterOf(ctx context.Context, clusters []*Cluster) (*Roster, []Failure) {
	nodes, failures := Gather(clusters, func(c *Cluster) ([]NodeChoice, error) {
		services, err := c.services(ctx)
		choices := make([]NodeChoice, len(services))
		for i, service := range services {
			choices[i] = NodeChoice{c, service}
		}
		return choices, err
	})
	roster := &Roster{fleet: f, clusters: clusters, nodes: nodes, byName: map[string][]NodeChoice{}}
	for _, node := range nodes {
		name := shortHost(node.service.Node)
		roster.byName[name] = append(roster.byName[name], node)
	}
	return roster, failures
}

func shortHost(name string) string {
	short, _, _ := strings.Cut(strings.ToLower(name), ".")
	return short
}

func (c *Cluster) services(ctx context.Context) ([]model.Service, error) {
	drainer, able := c.backend.(backend.Drainer)
	switch {
	case able:
		return drainer.Services(ctx)
	case c.ReadOnly != nil:
		return nil, c.ReadOnly
	}
	return nil, errors.New("hpcq cannot change this scheduler's nodes")
}

// ChooseNodes makes choices of nodes that were listed earlier, as they stand now.
func (f *Fleet) ChooseNodes(ctx context.Context, nodes []*model.Node) ([]NodeChoice, error) {
	var clusters []*Cluster
	for _, node := range nodes {
		if c := f.Cluster(node.Cluster); !slices.Contains(clusters, c) {
			clusters = append(clusters, c)
		}
	}
	roster, failures := f.rosterOf(ctx, clusters)
	if len(failures) > 0 {
		return nil, failures[0]
	}
	choices := make([]NodeChoice, len(nodes))
	for i, node := range nodes {
		namesakes := roster.byName[shortHost(node.Name)]
		isIt := func(n NodeChoice) bool { return n.cluster.Name == node.Cluster && n.service.Node == node.Name }
		at := slices.IndexFunc(namesakes, isIt)
		if at < 0 {
			return nil, fmt.Errorf("%s no longer has a node %s", node.Cluster, node.Name)
		}
		choices[i] = namesakes[at]
	}
	return choices, nil
}

// meantBy is the nodes that a name could mean. It may lack a node's domain, unless that node's cluster has one of
// just that name. It may not add one, or 12.server would be node 12.
func (r *Roster) meantBy(name string) []NodeChoice {
	namesakes := r.byName[shortHost(name)]
	var meant []NodeChoice
	for _, node := range namesakes {
		isExact := func(n NodeChoice) bool { return n.cluster == node.cluster && n.service.Node == name }
		isLonger := strings.HasPrefix(strings.ToLower(node.service.Node)+".", strings.ToLower(name)+".")
		if isExact(node) || isLonger && !slices.ContainsFunc(namesakes, isExact) {
			meant = append(meant, node)
		}
	}
	return meant
}

// Find returns the nodes that it is sure of, each once, and an error that names the unknown and the ambiguous.
func (r *Roster) Find(hosts model.HostList) ([]NodeChoice, error) {
	if _, err := hosts.Count(); err != nil {
		return nil, err
	}
	var found []NodeChoice
	var unknown, ambiguous []string
	taken := map[[2]string]bool{}
	for _, name := range hosts.Names() {
		meant := r.meantBy(name)
		switch len(meant) {
		case 0:
			unknown = append(unknown, name)
		case 1:
			if key := [2]string{meant[0].cluster.Name, meant[0].service.Node}; !taken[key] {
				taken[key] = true
				found = append(found, meant[0])
			}
		default:
			ambiguous = append(ambiguous, name)
		}
	}
	return found, errors.Join(
		explainSome(unknown, "unknown", r.unknown), explainSome(ambiguous, "ambiguous", r.ambiguous))
}

func explainSome(names []string, kind string, explain func(name string) error) error {
	const most = 3
	var errs []error
	for _, name := range names[:min(len(names), most)] {
		errs = append(errs, explain(name))
	}
	if len(names) > most {
		errs = append(errs, fmt.Errorf("also %s: %s", kind, model.Abridge(names[most:], most)))
	}
	return errors.Join(errs...)
}

func (r *Roster) unknown(name string) error {
	names := make([]string, len(r.nodes))
	for i, node := range r.nodes {
		names[i] = shortHost(node.service.Node)
	}
	if nearest, found := spell.Nearest(shortHost(name), names); found {
		return fmt.Errorf("there is no node %q; the nearest is %s", name, r.byName[nearest][0].service.Node)
	}
	return fmt.Errorf("there is no node %q; %s lists them", name, r.fleet.Suggest("nodes"))
}

func (r *Roster) ambiguous(name string) error {
	var flags, names []string
	for _, node := range r.meantBy(name) {
		flags = append(flags, shell.Command{Args: []string{"--cluster", node.cluster.Name}}.String())
		names = append(names, node.service.Node)
	}
	flags = slices.Compact(flags)
	if len(flags) == 1 {
		return fmt.Errorf("%s could be %s; give its full name", name, strings.Join(names, " or "))
	}
	return fmt.Errorf("%d clusters have a node %s; choose one with %s", len(flags), name, strings.Join(flags, " or "))
}

// NodesAndIDs sorts words into host lists and the ids of jobs. It fails if one could be either.
func (r *Roster) NodesAndIDs(words []string) (hostLists, ids []string, err error) {
	isNode := func(name string) bool { return len(r.meantBy(name)) > 0 }
	for _, word := range words {
		readsAsID := func(c *Cluster) bool { return len(c.probes([]string{word})) > 0 }
		switch {
		case !slices.ContainsFunc(r.clusters, readsAsID):
			hostLists = append(hostLists, word)
		case slices.ContainsFunc(model.HostList(word).Names(), isNode):
			return nil, nil, fmt.Errorf("%s could be a node or a job; say which with --nodes or --jobs", word)
		default:
			ids = append(ids, word)
		}
	}
	return hostLists, ids, nil
}
