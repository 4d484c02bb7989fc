// Package capacity works out what fits where. It does no I/O.
package capacity

import (
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// Binding picks the limits that apply to a job in a queue. A queue's QOS outranks the job's, which outranks the account.
func Binding(job *model.Job, queue model.Queue, limits []model.Limit) []model.Limit {
	type kind struct {
		resource model.Resource
		per      model.Per
		minimum  bool
	}
	matches := func(wanted, actual string) bool { return wanted == "" || wanted == actual }
	var binding []model.Limit
	for _, limit := range queue.Limits {
		// A limit set for one user replaces the one for everybody.
		replaced := limit.User == "" && slices.ContainsFunc(queue.Limits, func(own model.Limit) bool {
			return own.User != "" && own.User == job.User && own.Resource == limit.Resource && own.Per == limit.Per
		})
		if matches(limit.User, job.User) && !replaced {
			binding = append(binding, limit)
		}
	}
	setBy := map[kind]string{}
	for _, qos := range slices.Compact([]string{queue.QOS, job.QOS, ""}) {
		for _, limit := range limits {
			if limit.QOS != qos || !matches(limit.User, job.User) || !matches(limit.Account, job.Account) || !matches(limit.Queue, queue.Name) {
				continue
			}
			key := kind{limit.Resource, limit.Per, limit.Minimum}
			if earlier, taken := setBy[key]; taken && earlier != qos {
				continue
			}
			if setBy[key] = qos; qos != "" && qos == queue.QOS {
				limit.Owner = fmt.Sprintf("queue %s (%s)", queue.Name, limit.Owner)
			}
			binding = append(binding, limit)
		}
	}
	return binding
}

// Broken lists the limits that the request can never meet.
func Broken(request model.Request, limits []model.Limit) []model.Limit {
	return slices.DeleteFunc(slices.Clone(limits), func(limit model.Limit) bool { return !request.Breaks(limit) })
}

// holds reports whether room covers need. Memory that a node does not report is not held against it.
func holds(room, need model.Resources, node *model.Node) bool {
	return room.CPUs >= need.CPUs && room.GPUs >= need.GPUs && (room.Memory >= need.Memory || !node.Memory.Known())
}

// shortfall says what keeps a request from the nodes, when room gives what each has to offer. It is empty if the request fits.
// adjective describes the room, as in "free ".
func shortfall(request model.Request, nodes []*model.Node, room func(*model.Node) model.Resources, adjective string) string {
	need, wanted := request.PerNode(), max(1, request.Nodes)
	var most model.Resources
	fitting := 0
	for _, node := range nodes {
		has := room(node)
		most = model.Resources{CPUs: max(most.CPUs, has.CPUs), GPUs: max(most.GPUs, has.GPUs), Memory: max(most.Memory, has.Memory)}
		if holds(has, need, node) {
			fitting++
		}
	}
	if fitting >= wanted {
		return ""
	}
	var short []string
	compare := func(resource model.Resource, needed, best int64) {
		if needed > best {
			short = append(short, fmt.Sprintf("needs %s on a node, and the most %son any is %s",
				resource.Amount(needed), adjective, strings.Fields(resource.Amount(best))[0]))
		}
	}
	compare(model.GPUs, int64(need.GPUs), int64(most.GPUs))
	compare(model.CPUs, int64(need.CPUs), int64(most.CPUs))
	if slices.ContainsFunc(nodes, func(node *model.Node) bool { return node.Memory.Known() }) {
		compare(model.Memory, int64(need.Memory), int64(most.Memory))
	}
	switch {
	case len(short) > 0:
		return strings.Join(short, "; ")
	case wanted == 1:
		return fmt.Sprintf("no one node has all that it needs %sat once", adjective)
	}
	return fmt.Sprintf("needs %d nodes with enough %sresources, and there are %d", wanted, adjective, fitting)
}

// TooBig says why the queue's nodes could not hold the request even when idle. It is empty if they could.
func TooBig(request model.Request, queue string, nodes []*model.Node) string {
	if len(nodes) == 0 {
		return "the queue has no nodes"
	}
	return shortfall(request, nodes, func(node *model.Node) model.Resources { return node.Size(queue) }, "")
}

// TooBusy says what the queue's nodes lack now. It is empty if the request fits.
func TooBusy(request model.Request, queue string, nodes []*model.Node) string {
	return shortfall(request, nodes, func(node *model.Node) model.Resources { return node.Free(queue) }, "free ")
}

// Outages describes the nodes that are out of service, one line for each reason: `cn[01-06] down: power supply`.
func Outages(nodes []*model.Node) []string {
	var reasons []string
	names := map[string][]string{}
	for _, node := range nodes {
		if node.State != model.NodeDown && node.State != model.NodeDraining {
			continue
		}
		reason := strings.TrimSuffix(node.State.String()+": "+node.Reason, ": ")
		if names[reason] == nil {
			reasons = append(reasons, reason)
		}
		names[reason] = append(names[reason], node.Name)
	}
	for i, reason := range reasons {
		reasons[i] = string(model.JoinHosts(names[reason])) + " " + reason
	}
	return reasons
}

// Judge says when a request could start in a queue, going by its limits and nodes.
// It also reports whether the scheduler's own estimate could tell more.
func Judge(request model.Request, queue model.Queue, nodes []*model.Node, limits []model.Limit) (fit model.Fit, worthAsking bool) {
	verdict := func(v model.Verdict, why string) model.Fit { return model.Fit{Queue: queue.Name, Verdict: v, Why: why} }
	if broken := Broken(request, limits); len(broken) > 0 {
		return verdict(model.FitsNever, broken[0].String()), false
	}
	if why := TooBig(request, queue.Name, nodes); why != "" {
		return verdict(model.FitsNever, why), false
	}
	if queue.State != model.QueueUp {
		return verdict(model.FitsLater, "the queue starts no jobs until an admin opens it"), false
	}
	working := slices.DeleteFunc(slices.Clone(nodes), func(node *model.Node) bool { return !node.State.Usable() })
	if TooBig(request, queue.Name, working) != "" {
		return verdict(model.FitsLater, "when nodes are back: "+model.Abridge(Outages(nodes), 2)), false
	}
	if why := TooBusy(request, queue.Name, nodes); why != "" {
		return verdict(model.FitsLater, why), true
	}
	return verdict(model.FitsNow, ""), true
}
