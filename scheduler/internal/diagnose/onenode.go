package diagnose

import (
	"slices"

	"hpcq/parse/model"
)

// enoughTasks is how many must fail on a node, and complete off it, before the node is more than chance.
const enoughTasks = 3

// suspectNodes says where failures keep to one node: all of them, or else those of one cause.
func (r *report) suspectNodes(groups [][]failedPart) {
	if node := r.suspectNode(slices.Concat(groups...)); node != "" {
		for i := range r.Failures {
			r.Failures[i].Node = node
		}
		return
	}
	for i, group := range groups {
		r.Failures[i].Node = r.suspectNode(group)
	}
}

// suspectNode names the one node that the failed parts all ran on, if tasks completed elsewhere and none did there.
func (r *report) suspectNode(failed []failedPart) string {
	if len(failed) < enoughTasks {
		return ""
	}
	common := failed[0].Hosts.Names()
	for _, part := range failed {
		names := part.Hosts.Names()
		common = slices.DeleteFunc(common, func(name string) bool { return !slices.Contains(names, name) })
	}
	if len(common) != 1 {
		return ""
	}
	node := common[0]
	completed := 0
	for _, part := range r.Parts {
		if part.State != model.Completed {
			continue
		}
		mayHaveRunThere := part.Hosts == "" || slices.Contains(part.Hosts.Names(), node)
		if mayHaveRunThere {
			return ""
		}
		completed++
	}
	if completed < enoughTasks {
		return ""
	}
	r.say("%s all failed on %s. No task completed there, and %d did on other nodes.",
		tasksOf(failed).Named(), node, completed)
	r.advise("The fault may be %s's. If the tasks complete elsewhere, tell %s.", node, r.admins())
	return node
}
