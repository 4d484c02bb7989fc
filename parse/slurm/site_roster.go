package slurm

import (
	"maps"
	"slices"

	"hpcq/parse/rules"
)

// roster is some nodes, in the forms that terms need. A partition's is made once, so that the terms of one more
// request cost what the kinds of node do, and not their number. It is shared, so change a copy.
type roster struct {
	nodes   []*node
	hosts   []*rules.Host
	kinds   []nodeKind
	missing []string // the partition names them, and scontrol does not show them
	hidden  []string // they say that they are reserved, and no reservation that is shown has them
}

// nodeKind is so many nodes that are the same when they are idle.
type nodeKind struct {
	*node
	count int
}

func (s *Site) rosterOf(p *partition) *roster {
	s.rosterLock.Lock()
	defer s.rosterLock.Unlock()
	if known := s.rosters[p.Name]; known != nil {
		return known
	}
	var nodes []*node
	var missing []string
	for _, name := range p.nodes {
		if n := s.nodes[name]; n != nil {
			nodes = append(nodes, n)
		} else {
			missing = append(missing, name)
		}
	}
	made := s.newRoster(nodes)
	made.missing = missing
	if s.rosters == nil {
		s.rosters = map[string]*roster{}
	}
	s.rosters[p.Name] = made
	return made
}

func (s *Site) newRoster(nodes []*node) *roster {
	r := &roster{nodes: nodes}
	shown := s.reservedNodes()
	for _, n := range nodes {
		r.hosts = append(r.hosts, &n.Host)
		if n.reserved && !shown[n.Name] {
			r.hidden = append(r.hidden, n.Name)
		}
		// Like nodes stand together, so a long search would gain little.
		recent := r.kinds[max(0, len(r.kinds)-8):]
		if at := slices.IndexFunc(recent, n.isOfKind); at >= 0 {
			recent[at].count++
		} else {
			r.kinds = append(r.kinds, nodeKind{node: n, count: 1})
		}
	}
	r.hosts = slices.Clip(r.hosts)
	return r
}

func (n *node) isOfKind(kind nodeKind) bool {
	return n.threads == kind.threads && maps.Equal(n.Size, kind.Size) && slices.Equal(n.Labels, kind.Labels)
}

// nodeKinds has each node by itself for a job that tells them apart by name.
func (h *hearing) nodeKinds() []nodeKind {
	if len(h.Ask.On)+len(h.Ask.NotOn) == 0 {
		return h.kinds
	}
	kinds := make([]nodeKind, len(h.nodes))
	for i, n := range h.nodes {
		kinds[i] = nodeKind{node: n, count: 1}
	}
	return kinds
}
