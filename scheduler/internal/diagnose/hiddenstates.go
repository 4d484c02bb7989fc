package diagnose

import (
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/kinds"
)

// askAboutHiddenStates is for a host that is listed as one though its parts differ, so some may be out of service.
func (r *report) askAboutHiddenStates(nodes []*model.Node, out int, scheduler model.Scheduler) {
	if out == 0 && slices.ContainsFunc(nodes, isShownInPart) {
		r.Summary = "Some queues are out of service; the message may leave out others on the same nodes"
		r.askSenderFor("whether those nodes take jobs", kinds.Of(scheduler).Questions.Nodes)
		return
	}
	at := slices.IndexFunc(nodes, func(node *model.Node) bool { return node.RawState == "<various>" })
	if at < 0 {
		r.askAboutMissingStates(nodes, out, scheduler)
		return
	}
	if out == 0 {
		r.Summary = "Part of " + nodes[at].Name + " may be out of service"
	}
	r.askSenderFor("what state each part of "+nodes[at].Name+" is in", kinds.Of(scheduler).Questions.Nodes)
}

// askAboutMissingStates is for a table with no column of states. Only in Grid Engine does a load show a host to be up.
func (r *report) askAboutMissingStates(nodes []*model.Node, out int, scheduler model.Scheduler) {
	lacksState := func(node *model.Node) bool { return node.State == model.NodeUnknown && node.RawState == "" }
	if out > 0 || scheduler != model.Slurm || !slices.ContainsFunc(nodes, lacksState) {
		return
	}
	r.Summary = "The message does not show whether its nodes are in service"
	r.askSenderFor("what state they are in", kinds.Of(scheduler).Questions.Nodes)
}
