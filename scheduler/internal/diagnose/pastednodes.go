package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/kinds"
)

// A message may list only some of the nodes, so all that is said here is said of those that are listed.

const (
	maxOutagesBesideJob = 3
	maxOutagesAlone     = 10
	maxRangesLength     = 160
)

// listedNodes sets a waiting job beside the nodes in its message. It reports whether none of them takes jobs.
func (r *report) listedNodes() (areAllOut bool) {
	if r.Pasted == nil || r.Pasted.AreJudged && r.Outlook != model.UnknownOutlook || !mayWaitForNodes(r.job) {
		return false
	}
	nodes, whose := r.nodesOfItsQueues()
	if len(nodes) == 0 {
		return false
	}
	r.say("The message lists %s%s: %s.", model.Plural(len(nodes), "node"), whose, countByState(nodes))
	r.outages(nodes, maxOutagesBesideJob)
	r.overloads(nodes, maxOutagesBesideJob)
	if need := r.needBeyond(nodes); need != "" {
		r.say("It asks for %s. Nodes that the message leaves out may have more.", need)
	}
	// A list of reasons has only the nodes that are out of service, and neither their queues nor their sizes.
	isOfReasons := len(nodes[0].Queues) == 0 && !nodes[0].CPUs.Known()
	return !slices.ContainsFunc(nodes, r.mayTakeIt) && (!isOfReasons || r.job.Cause == model.NodesDown)
}

func (r *report) mayTakeIt(node *model.Node) bool {
	queues := r.job.Queues()
	isOpen := func(in model.Instance) bool {
		return in.State == model.QueueUp && (len(queues) == 0 || slices.Contains(queues, in.Queue))
	}
	if isShownInPart(node) && len(queues) == 0 {
		return true
	}
	return !isOut(node) && (len(node.Instances) == 0 || slices.ContainsFunc(node.Instances, isOpen))
}

// nodesItFailedOn tells of those that the message shows to be out of service.
func (r *report) nodesItFailedOn() {
	var own []*model.Node
	for i, node := range r.Pasted.Nodes {
		if isOut(&node) && r.job.IsOn(node.Name) {
			own = append(own, &r.Pasted.Nodes[i])
		}
	}
	if len(own) > 0 {
		r.say("Of the nodes that it ran on, the message lists %d as out of service.", len(own))
		r.outages(own, maxOutagesBesideJob)
	}
}

// outagesBeside tells of the nodes that are out of service in a message that lists no job.
func (r *report) outagesBeside(listed []model.Node) {
	var out []*model.Node
	for i := range listed {
		if isOut(&listed[i]) {
			out = append(out, &listed[i])
		}
	}
	if len(out) > 0 {
		r.say("The message also lists %s as out of service.", model.Plural(len(out), "node"))
		r.outages(out, maxOutagesBesideJob)
		r.advise(onlyAdminsMendNodes)
	}
}

const onlyAdminsMendNodes = "No job starts on a node that is out of service, " +
	"until an admin has mended it and put it back."

func nodeStateWord(node *model.Node) string {
	isStartingUp := node.RawState == "initializing" || strings.HasSuffix(node.RawState, "provisioning")
	if node.State == model.NodeUnknown && isStartingUp {
		return node.RawState
	}
	if isShownInPart(node) {
		return "shown only in part"
	}
	if node.State == model.NodeUnknown && isOut(node) {
		return "out of service"
	}
	if node.State == model.NodeDraining && strings.HasPrefix(strings.ToLower(node.RawState), "maint") {
		return "in maintenance"
	}
	if node.State == model.NodeFull && node.SaysReserved && !node.SaysOccupied {
		return "reserved"
	}
	if node.State == model.NodeUnknown && node.RawState == "" && node.LoadPercent.Known() { // as in plain qhost
		return "reporting a load"
	}
	return pick.If(node.Drained(), "drained", node.State.String())
}

// isOut takes in a node of which only a reason is listed, since only those that take no jobs have one.
func isOut(node *model.Node) bool {
	return !node.State.Usable() && (node.State != model.NodeUnknown || node.Reason != "") && !isShownInPart(node)
}

// isShownInPart reports whether the queues that are listed for a node take no jobs, while others of its may.
func isShownInPart(node *model.Node) bool {
	return node.State == model.NodeUnknown && len(node.Instances) > 0
}

// outages gives a sentence to each reason for which nodes are out of service.
func (r *report) outages(nodes []*model.Node, most int) {
	var reasons []string
	names := map[string][]string{}
	for _, node := range nodes {
		hasOnlyReason := node.RawState == "" && node.Reason != "" // as in sinfo -R
		reason := pick.If(hasOnlyReason, "out of service", nodeStateWord(node)) + prefixed(": ", node.Reason)
		if !isOut(node) && !hasOnlyReason && !isShownInPart(node) {
			continue
		}
		if names[reason] == nil {
			reasons = append(reasons, reason)
		}
		names[reason] = append(names[reason], node.Name)
	}
	for _, reason := range firstFew(reasons, most) {
		hosts := model.Abridge(names[reason], 3)
		if ranges := string(model.JoinHosts(names[reason])); len(ranges) <= maxRangesLength {
			hosts = ranges
		}
		r.say(pick.If(len(names[reason]) == 1, "Node %s is %s", "Nodes %s are %s"), hosts, reason)
	}
	if len(reasons) > most {
		r.say("More nodes are out of service, for %s.", model.Plural(len(reasons)-most, "other reason"))
	}
}

// overloads tells of the nodes in service on which a queue is past a threshold of load, and counts them.
func (r *report) overloads(nodes []*model.Node, most int) int {
	inAlarm := func(in model.Instance) bool {
		return in.State == model.QueueUp && strings.ContainsAny(in.RawState, "aA")
	}
	overloaded := slices.DeleteFunc(slices.Clone(nodes), func(node *model.Node) bool {
		return !slices.ContainsFunc(node.Instances, inAlarm)
	})
	for _, node := range firstFew(overloaded, most) {
		r.say("Node %s has %s", node.Name, node.Reason)
	}
	if len(overloaded) > most {
		r.say("So it is with %s.", model.Plural(len(overloaded)-most, "more node"))
	}
	return len(overloaded)
}

func mayWaitForNodes(job *model.Job) bool {
	return job.State != model.Held && slices.Contains([]model.Cause{
		model.NoCause, model.OthersAhead, model.NoRoom, model.NodesDown, model.QueueStopped, model.NeverFits,
		model.UnknownReason,
	}, job.Cause)
}

// nodesOfItsQueues also says which those are, as words that follow "nodes".
func (r *report) nodesOfItsQueues() (nodes []*model.Node, whose string) {
	queues := r.job.Queues()
	isWanted := func(queue string) bool { return slices.Contains(queues, queue) }
	var unplaced []*model.Node
	for i := range r.Pasted.Nodes {
		node := &r.Pasted.Nodes[i]
		switch {
		case len(queues) == 0 || len(node.Queues) == 0:
			unplaced = append(unplaced, node)
		case slices.ContainsFunc(node.Queues, isWanted):
			nodes = append(nodes, node)
		}
	}
	switch {
	case len(nodes) > 0:
		return nodes, " of queue " + strings.Join(queues, " or ")
	case len(queues) > 0:
		return unplaced, ", which may or may not serve its queue"
	}
	return unplaced, ""
}

// countByState reads "2 idle, 1 down".
func countByState(nodes []*model.Node) string {
	counts := map[string]int{}
	for _, node := range nodes {
		counts[nodeStateWord(node)]++
	}
	var parts []string
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[state], state))
	}
	return strings.Join(parts, ", ")
}

// needBeyond reads "64 CPUs on one node, and the largest listed has 32". It is empty unless every size is known.
func (r *report) needBeyond(nodes []*model.Node) string {
	job := r.job
	if job.Nodes != model.Some(1) {
		return ""
	}
	const format = "%s on one node, and the largest that is listed has %s"
	cpus, known := largest(nodes, func(n *model.Node) model.Opt[int] { return n.CPUs })
	if known && job.CPUs.Or(0) > cpus {
		return fmt.Sprintf(format, model.Plural(job.CPUs.Or(0), "CPU"), model.Plural(cpus, "CPU"))
	}
	gpus, known := largest(nodes, func(n *model.Node) model.Opt[int] { return n.GPUs })
	if known && job.GPUs.Or(0) > gpus {
		return fmt.Sprintf(format, model.Plural(job.GPUs.Or(0), "GPU"), model.Plural(gpus, "GPU"))
	}
	most, known := largest(nodes, func(n *model.Node) model.Opt[model.Bytes] { return n.Memory })
	if known && job.Memory.Or(0) > most {
		return fmt.Sprintf(format, job.Memory.Or(0).String()+" of memory", most)
	}
	return ""
}

func largest[T ~int | ~int64](nodes []*model.Node, sizeOf func(*model.Node) model.Opt[T]) (most T, areAllKnown bool) {
	for _, node := range nodes {
		size, known := sizeOf(node).Get()
		if !known {
			return 0, false
		}
		most = max(most, size)
	}
	return most, true
}

// behindListedNodes is for a job whose outlook is open, when no node that is listed for it takes jobs.
func (r *report) behindListedNodes() {
	r.Summary = "May not start: every node that the message lists for it is out of service"
	r.advise("Unless it can use other nodes, it starts when these are back. Ask %s when that will be.", r.admins())
}

// ExplainNodes says what is wrong with nodes that were listed without any job. The diagnosis has no Job.
func ExplainNodes(listed []model.Node, scheduler model.Scheduler) model.Diagnosis {
	r := &report{Case: &Case{}}
	nodes := make([]*model.Node, len(listed))
	out := 0
	for i := range listed {
		nodes[i] = &listed[i]
		out += pick.If(isOut(nodes[i]), 1, 0)
	}
	r.Summary = pick.If(out == 0, "No node", model.Plural(out, "node")) + pick.If(out > 1, " are", " is") +
		" out of service" + pick.If(out == len(nodes), "", fmt.Sprintf(", of the %d listed", len(nodes)))
	r.say("This lists %s: %s.", model.Plural(len(nodes), "node"), countByState(nodes))
	r.outages(nodes, maxOutagesAlone)
	if overloaded := r.overloads(nodes, maxOutagesAlone); overloaded > 0 {
		r.Summary += fmt.Sprintf("; %d %s overloaded", overloaded, pick.If(overloaded == 1, "is", "are"))
		r.advise("An overloaded queue starts no job on that node until the load falls below its threshold.")
	}
	if out > 0 {
		r.advise(onlyAdminsMendNodes)
	}
	r.askAboutHiddenStates(nodes, out, scheduler)
	question := fmt.Sprintf(kinds.Of(scheduler).Questions.Record, (&model.Job{}).BaseToType())
	r.advise("If a job is in trouble, ask the sender for the output of: %s (with the job's id)", question)
	return r.Diagnosis
}
