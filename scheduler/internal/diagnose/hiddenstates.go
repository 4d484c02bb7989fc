package diagnose

import (
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/kinds"
)

// askAboutHiddenStates is for a host that is listed as one though its parts differ, so some may be out of service.
func (r *report) askAboutHiddenStates(nodes []*model.Node, out int, scheduler model.Scheduler) {
	at := slices.IndexFunc(nodes, func(node *model.Node) bool { return node.RawState == "<various>" })
	if at < 0 {
		return
	}
	if out == 0 {
		r.Summary = "Part of " + nodes[at].Name + " may be out of service"
	}
	r.askSenderFor("what state each part of "+nodes[at].Name+" is in", kinds.Of(scheduler).Questions.Nodes)
}
