package listing

import "hpcq/parse/model"

// NodeKind is how nodes are named and filtered.
var NodeKind = Kind[*model.Node]{
	Noun:        "node",
	NameOf:      func(n *model.Node) RowName { return RowName{n.Cluster, n.Name} },
	nameAliases: []Qualifier{HostQualifier, "node"},
	actedOn:     true,
	facets: []facet[*model.Node]{
		{
			qualifier: StateQualifier,
			choices:   []string{"idle", "mixed", "full", "draining", "down", "unknown"},
			values:    func(n *model.Node) []string { return []string{n.State.String()} },
		},
		{
			qualifier: QueueQualifier, aliases: []Qualifier{partition},
			values: func(n *model.Node) []string { return n.Queues },
		},
		{qualifier: ReasonQualifier, isProse: true, values: func(n *model.Node) []string { return []string{n.Reason} }},
	},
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
