// Package capacity works out what fits where. It does no I/O.
package capacity

import (
	"slices"

	"hpcq/parse/model"
)

// Judge says when a request could start in a queue, going by its limits and nodes.
// It also reports whether the scheduler's own estimate could tell more.
func Judge(
	request model.Request, queue model.Queue, nodes []*model.Node, bounds []Bound,
) (fit model.Fit, worthAsking bool) {
	answer := func(verdict model.Verdict, why string) model.Fit {
		return model.Fit{Queue: queue.Name, Verdict: verdict, Why: why}
	}
	if broken := Broken(request, bounds); len(broken) > 0 {
		return answer(model.FitsNever, broken[0].String()), false
	}
	if short := TooBig(request, queue.Name, nodes); short != nil {
		return answer(model.FitsNever, short.Phrase("")), false
	}
	if queue.State != model.QueueUp {
		return answer(model.FitsLater, "the queue starts no jobs until an admin opens it"), false
	}
	working := slices.DeleteFunc(slices.Clone(nodes), func(node *model.Node) bool { return !node.State.Usable() })
	if TooBig(request, queue.Name, working) != nil {
		return answer(model.FitsLater, "when nodes are back: "+model.Abridge(Outages(nodes), 2)), false
	}
	if short := TooBusy(request, queue.Name, nodes); short != nil {
		return answer(model.FitsLater, short.Phrase("")), true
	}
	return answer(model.FitsNow, ""), true
}
