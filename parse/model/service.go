package model

// Service says whether a node is drained, apart from whatever else is wrong with it. A NodeState has only the worse.
type Service struct {
	Node    string
	Drained bool
	Reason  string // as it was given, for the drain or for a fault
	// Fault is what would keep it from taking jobs if it were not drained, such as "down".
	Fault string
	// Parts is set where a drain closes each of a node's queue instances or vnodes.
	Parts []ServicePart
	// ByParts says that its own name would reach other nodes too, or none, so a command must name its parts.
	ByParts bool
}

// ServicePart is a queue instance or a vnode.
type ServicePart struct {
	Name   string
	Closed bool
	// Apart says that it was closed by itself, and not by a drain of its node.
	Apart bool
	// Trouble is what else is wrong with it, such as "in error".
	Trouble string
}

// PartNames names the parts that pass a test.
func (s Service) PartNames(passes func(ServicePart) bool) []string {
	var names []string
	for _, part := range s.Parts {
		if passes(part) {
			names = append(names, part.Name)
		}
	}
	return names
}
