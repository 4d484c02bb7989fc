package backend

import (
	"context"
	"errors"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// NodeChange drains nodes or, if it has no reason, resumes them.
type NodeChange struct{ Reason string }

// Drains reports whether it takes nodes out of service.
func (c NodeChange) Drains() bool { return c.Reason != "" }

// NodeStep is one command of a change to nodes.
type NodeStep struct {
	Args   []string
	Nodes  []model.Service
	Change NodeChange
}

// NodePlan is how a scheduler makes a change to nodes.
type NodePlan struct {
	Steps []NodeStep
	Notes []string // what is particular to this scheduler, and should be read before a yes
}

// ErrUnlogged says that a change was sent, and that the note which stands in for the scheduler's reason is lost.
var ErrUnlogged = errors.New("that could not be logged")

// Drainer is a scheduler whose nodes can be taken out of service, while their jobs run on.
type Drainer interface {
	// Services lists every node, in one request.
	Services(ctx context.Context) ([]model.Service, error)
	// NodeObjection says why the change would harm this node, if it would, in words that suit many nodes too.
	NodeObjection(change NodeChange, node model.Service) error
	// PlanNodes chooses the commands, and runs none. It fails for a reason that would not be kept as it is.
	PlanNodes(change NodeChange, nodes []model.Service) (NodePlan, error)
	// DoNodes runs a step and returns the lines in which the scheduler objects. Those hold with ErrUnlogged too.
	DoNodes(ctx context.Context, step NodeStep) (complaints []string, err error)
}

// NodeCure is what brings nodes back from a fault.
type NodeCure struct {
	// First is what must be so before the command, as in "once the fault is mended". With none it is all the advice.
	First string
	Args  []string
}

// NodeMender is a scheduler that can say how nodes come back. hpcq never does that itself: it cannot tell if they work.
type NodeMender interface {
	// Cure takes the Fault of a model.Service. It is zero where no command helps.
	Cure(fault string, nodes []string) NodeCure
}

// HostJobLister is a scheduler whose listing does not name every node that a job is on.
type HostJobLister interface {
	// JobsOfHosts gives all the jobs on each host, by keys that have no cluster.
	JobsOfHosts(ctx context.Context) (map[string][]model.Key, error)
}

// So many nodes are changed well within a command's timeout, and their names fit in its arguments.
const maxNodesInStep = 200

// NodeSteps spreads nodes over steps. build makes the command for some of them.
func NodeSteps(change NodeChange, nodes []model.Service, build func([]model.Service) []string) []NodeStep {
	var steps []NodeStep
	for some := range slices.Chunk(nodes, maxNodesInStep) {
		steps = append(steps, NodeStep{Args: build(some), Nodes: some, Change: change})
	}
	return steps
}

// NodeComplaints runs a step whose success prints nothing. A line that has the refusal gets its meaning added.
func (r Runner) NodeComplaints(ctx context.Context, step NodeStep, refusal, meaning string) ([]string, error) {
	complaints, err := r.Complaints(ctx, Step{Args: step.Args}, func(string) bool { return true })
	for i, line := range complaints {
		if strings.Contains(line, refusal) {
			complaints[i] += " (" + meaning + ")"
		}
	}
	return complaints, err
}

// NodeNames names the nodes.
func NodeNames(nodes []model.Service) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Node
	}
	return names
}
