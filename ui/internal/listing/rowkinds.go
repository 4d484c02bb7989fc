package listing

import (
	"cmp"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// NodeKind is how nodes are named and filtered.
var NodeKind = Kind[*model.Node]{
	Noun:        "node",
	NameOf:      func(n *model.Node) RowName { return RowName{n.Cluster, n.Name} },
	nameAliases: []Qualifier{HostQualifier, "node"},
	actedOn:     true,
	facets: []facet[*model.Node]{
		{
			qualifier: StateQualifier,
			choices: []string{
				"idle", "mixed", "full", "completing", "reserved", "draining", "drained", "down",
				"powered-down", "powering-down", "powering-up", "unknown",
			},
			values: nodeStateNames,
		},
		{
			qualifier: QueueQualifier, aliases: []Qualifier{partition},
			values: func(n *model.Node) []string { return n.Queues },
		},
		{qualifier: "gpu", values: gpuTypes},
		{qualifier: "feature", values: featureNames},
		{qualifier: ReasonQualifier, isProse: true, values: func(n *model.Node) []string { return []string{n.Reason} }},
		{qualifier: "by", values: func(n *model.Node) []string { return []string{n.ReasonBy} }},
	},
}

// nodeStateNames lets "draining", which is its state in JSON, find a node that is empty too.
func nodeStateNames(n *model.Node) []string {
	names := []string{strings.ReplaceAll(nodeStateWord(n), " ", "-")}
	if n.Drained() {
		names = append(names, n.State.String())
	}
	return names
}

// gpuTypes has a word for GPUs without a type too, so that gpu:* finds them.
func gpuTypes(n *model.Node) []string {
	var types []string
	for _, group := range n.GPUsByType() {
		types = append(types, cmp.Or(group.Type, "unknown"))
	}
	return types
}

// featureNames lets model=skylake be found by either of its halves too.
func featureNames(n *model.Node) []string {
	names := slices.Clip(n.Features)
	for _, feature := range n.Features {
		if name, value, hasValue := strings.Cut(feature, "="); hasValue {
			names = append(names, name, value)
		}
	}
	return names
}

// NodesFilter is the filter that picks just these nodes, by their whole names.
func NodesFilter(names []string) string { return "name:" + string(model.JoinHosts(names)) }

// QueueKind is how queues are named and filtered.
var QueueKind = Kind[*QueueLoad]{
	Noun:        "queue",
	NameOf:      func(q *QueueLoad) RowName { return RowName{q.Cluster, q.Name} },
	nameAliases: []Qualifier{QueueQualifier, partition},
	facets: []facet[*QueueLoad]{
		{
			qualifier: StateQualifier,
			choices:   model.Names([]model.QueueState{model.QueueUp, model.QueueDisabled, model.QueueError}),
			values:    func(q *QueueLoad) []string { return []string{q.State.String()} },
		},
		{qualifier: QOSQualifier, values: func(q *QueueLoad) []string { return []string{q.QOS} }},
	},
}

// UserKind is how users are named and filtered.
var UserKind = Kind[*UserLoad]{
	Noun:        "user",
	NameOf:      func(u *UserLoad) RowName { return RowName{u.Cluster, u.Name} },
	nameAliases: []Qualifier{UserQualifier},
	facets: []facet[*UserLoad]{
		{qualifier: StateQualifier, choices: model.Names(model.States()), values: (*UserLoad).stateNames},
		{qualifier: AccountQualifier, values: func(u *UserLoad) []string { return u.Accounts }},
	},
}

// AccountKind is how accounts are named and filtered.
var AccountKind = Kind[*UserLoad]{
	Noun:        "account",
	NameOf:      UserKind.NameOf,
	nameAliases: []Qualifier{AccountQualifier},
	facets: []facet[*UserLoad]{
		{qualifier: StateQualifier, choices: model.Names(model.States()), values: (*UserLoad).stateNames},
		{qualifier: UserQualifier, values: func(a *UserLoad) []string { return a.Users }},
	},
}

// stateNames lists the states that some of the jobs are in.
func (w *Work) stateNames() []string {
	var names []string
	for _, state := range model.States() {
		if w.Counts[state] > 0 {
			names = append(names, state.String())
		}
	}
	return names
}
