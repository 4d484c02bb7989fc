package model

// FaultKind is a way of being broken that no one job's or node's state shows. Its values are a promise, since they
// are written in JSON.
type FaultKind string

// The kinds of fault.
const (
	StuckCompleting FaultKind = "completing"
	FailingNode     FaultKind = "failing_node"
	AccountingDown  FaultKind = "accounting"
)

// Fault is something on a cluster that an admin has to mend.
type Fault struct {
	Kind    FaultKind
	Cause   string // in a few words, which stay the same while the fault does
	Summary string
	// Jobs has those that are stuck or, for a FailingNode, those that failed there.
	Jobs  []*Job
	Nodes []string
}
