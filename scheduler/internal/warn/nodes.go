package warn

import (
	"fmt"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/kinds"
)

// Lost is the nodes, by name, on which a job may have died. A node that only takes no new jobs is not among them.
type Lost map[string]model.Node

// LostAmong picks them out of a cluster's nodes.
func LostAmong(scheduler model.Scheduler, nodes []model.Node) Lost {
	isLost := kinds.Of(scheduler).IsLost
	lost := Lost{}
	for i := range nodes {
		if node := &nodes[i]; node.State == model.NodeDown && (isLost == nil || isLost(node)) {
			lost[node.Name] = *node
		}
	}
	return lost
}

// Under is those that the job runs on.
func (l Lost) Under(job *model.Job) []model.Node {
	if len(l) == 0 {
		return nil
	}
	var down []model.Node
	for _, name := range job.Places() {
		if node, isLost := l[name]; isLost {
			down = append(down, node)
		}
	}
	return down
}

// DownNodeAdvice is what to do about a job whose node is lost.
func DownNodeAdvice(contact string) string {
	return "The job may have died with its node, and is listed as running until the node is back " +
		"or the scheduler gives up on it. Ask " + backend.Admins(contact) + "."
}

func onDownNode(f *Facts) model.JobWarning {
	if len(f.Down) == 0 {
		return model.JobWarning{}
	}
	var names []string
	for _, node := range f.Down {
		names = append(names, node.Name)
	}
	noun, verb := "node", "is"
	if len(names) > 1 {
		noun, verb = "nodes", "are"
	}
	which := fmt.Sprintf("%s %s down", model.JoinHosts(names), verb)
	fact := fmt.Sprintf("Its %s %s.", noun, which)
	return model.JobWarning{Brief: which, Fact: fact, Advice: DownNodeAdvice(f.Contact)}
}
