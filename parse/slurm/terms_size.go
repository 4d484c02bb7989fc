package slurm

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// need is the least that the job would be given in a partition, which is what its limits count.
type need struct {
	nodes   int
	amounts rules.Amounts
}

// fillInRequest applies the partition's defaults and roundings, and works out the need.
func (h *hearing) fillInRequest() {
	ask, p := &h.Ask, h.partition
	if len(ask.Pieces) == 0 {
		ask.Pieces = []rules.Piece{{Count: 1, Needs: rules.Amounts{model.CPUs: 1}}}
	}
	if ask.MinNodes == 0 && !h.traits.flagged("PartitionMinNodes") {
		ask.MinNodes = p.minNodes
	}
	ask.Pieces[0].Count += max(0, ask.FewestNodes()-ask.PieceCount())
	ask.Exclusive = ask.Exclusive || p.wholeNodes || h.site.config.wholeNodes
	h.countTypedGPUs()
	if ask.Total(model.GPUs) > 0 && ask.Total(shards) > 0 {
		h.refuse(rules.RequestGate, "Slurm", "a job may ask for GPUs or for shards of them, but not for both")
	}
	h.fillInTime()
	h.fillInCPUs()
	h.fillInMemory()
	h.raiseCPUsForMemory()
	h.spreadGPUs()
	h.measureNeed()
}

// countTypedGPUs makes an a100 count as a GPU too.
func (h *hearing) countTypedGPUs() {
	holders := []rules.Amounts{h.Ask.PerNode, h.Ask.Spread}
	for _, piece := range h.Ask.Pieces {
		holders = append(holders, piece.Needs)
	}
	for _, amounts := range holders {
		var typed int64
		for resource, amount := range amounts {
			if strings.HasSuffix(string(resource), " "+string(model.GPUs)) {
				typed += amount
			}
		}
		if typed > amounts[model.GPUs] {
			amounts[model.GPUs] = typed
		}
	}
}

// fillInTime gives a job with no time limit the partition's default or, failing that, the most that it may have.
func (h *hearing) fillInTime() {
	ask := &h.Ask
	if ask.Time > 0 || ask.Unlimited {
		return
	}
	ask.Time = h.partition.defaultTime
	if ask.Time == 0 {
		ask.Time = h.longestAllowed()
	}
	ask.Unlimited = ask.Time == 0
}

func (h *hearing) fillInCPUs() {
	ask := &h.Ask
	task := ask.Pieces[0]
	if each := h.partition.cpusPerGPU; each > 0 && task.Needs[model.CPUs] <= 1 && !h.submitted {
		task.Needs[model.CPUs] = max(1, ceilDiv(each*ask.Total(model.GPUs), int64(task.Count)))
	}
	task.Needs[model.CPUs] = max(1, task.Needs[model.CPUs])
}

func (h *hearing) fillInMemory() {
	ask, p := &h.Ask, h.partition
	usual := cmp.Or(p.defaultMemory, h.site.config.defaultMemory)
	wantsAll := ask.Own[ownAllMemory] != ""
	switch {
	case ask.Total(model.Memory) > 0:
	case !wantsAll && p.memoryPerGPU > 0 && ask.Total(model.GPUs) > 0:
		setMemoryPerGPU(ask, p.memoryPerGPU)
	case !wantsAll && usual.perCPU > 0:
		for _, piece := range ask.Pieces {
			piece.Needs[model.Memory] = usual.perCPU * piece.Needs[model.CPUs]
		}
	case !wantsAll && usual.perNode > 0:
		ask.PerNode[model.Memory] = usual.perNode
	case !wantsAll && h.mostMemory().perNode > 0:
		ask.PerNode[model.Memory] = h.mostMemory().perNode
	case h.site.config.countsMemory:
		ask.PerNode[model.Memory] = h.smallest(func(n *node) int64 { return n.Size[model.Memory] })
	}
}

func (h *hearing) mostMemory() memoryRule {
	return cmp.Or(h.partition.mostMemory, h.site.config.mostMemory)
}

// raiseCPUsForMemory gives the job as many CPUs as a cap on memory for each CPU makes it take.
func (h *hearing) raiseCPUsForMemory() {
	most := h.mostMemory().perCPU
	if most == 0 || h.Ask.Own[ownAllMemory] != "" {
		return
	}
	for _, task := range h.Ask.Pieces {
		cpus := max(1, task.Needs[model.CPUs])
		task.Needs[model.CPUs] = cpus * max(1, ceilDiv(task.Needs[model.Memory]/cpus, most))
	}
	nodes := int64(h.Ask.FewestNodes())
	lacking := ceilDiv(h.Ask.PerNode[model.Memory], most)*nodes - h.Ask.Total(model.CPUs)
	if task := h.Ask.Pieces[0]; lacking > 0 {
		task.Needs[model.CPUs] += ceilDiv(lacking, int64(task.Count))
	}
}

// spreadGPUs gives a job that counts its GPUs, and not its tasks, a task for each node that those take.
func (h *hearing) spreadGPUs() {
	ask := &h.Ask
	if len(ask.Spread) == 0 || ask.PieceCount() > ask.FewestNodes() {
		return
	}
	nodes := ask.PieceCount()
	for resource, amount := range ask.Spread {
		taken, _ := h.nodesToHold(amount, func(n *node) int64 { return n.Size[resource] })
		nodes = max(nodes, taken)
	}
	ask.Pieces[0].Count += min(nodes, cmp.Or(ask.MaxNodes, nodes)) - ask.PieceCount()
}

// nodesToHold is how many of the roomiest nodes add up to an amount, and whether they do. If not, it is all of them.
func (h *hearing) nodesToHold(amount int64, room func(*node) int64) (nodes int, enough bool) {
	if amount <= 1 {
		return 1, true
	}
	kinds := slices.DeleteFunc(slices.Clone(h.nodeKinds()), func(kind nodeKind) bool { return !h.suits(kind.node) })
	slices.SortFunc(kinds, func(a, b nodeKind) int { return cmp.Compare(room(b.node), room(a.node)) })
	for _, kind := range kinds {
		each := room(kind.node)
		if each > 0 && ceilDiv(amount, each) <= int64(kind.count) {
			return nodes + int(ceilDiv(amount, each)), true
		}
		amount -= each * int64(kind.count)
		nodes += kind.count
	}
	return nodes, false
}

// suits reports whether a node, when idle, could take one of the job's tasks.
func (h *hearing) suits(n *node) bool {
	isRuledOut := slices.Contains(h.Ask.NotOn, n.Name) ||
		len(h.Ask.On) >= h.Ask.PieceCount() && !slices.Contains(h.Ask.On, n.Name)
	return !isRuledOut && h.Ask.Pieces[0].Wants.MetBy(n.Labels) && h.tasksOn(n) > 0
}

func (h *hearing) tasksOn(n *node) int64 {
	tasks := int64(cmp.Or(h.Ask.PiecesPerNode, h.Ask.PieceCount()))
	for resource, amount := range h.Ask.PerNode {
		if n.Size[resource] < amount {
			return 0
		}
	}
	for resource := range h.Ask.Spread {
		if n.Size[resource] == 0 {
			return 0
		}
	}
	for resource, each := range h.Ask.Pieces[0].Needs {
		room := n.Size[resource]
		if resource == model.CPUs {
			room = min(room, cmp.Or(h.partition.mostCPUs, room))
		}
		if each > 0 {
			tasks = min(tasks, (room-h.Ask.PerNode[resource])/each)
		}
	}
	return max(0, tasks)
}

// smallest is the least of something among the nodes that suit the job. It is zero if none does.
func (h *hearing) smallest(of func(*node) int64) int64 {
	least := rules.Endless
	for _, kind := range h.nodeKinds() {
		if amount := of(kind.node); amount < least && h.suits(kind.node) {
			least = amount
		}
	}
	if least == rules.Endless {
		return 0
	}
	return least
}

func (h *hearing) measureNeed() {
	ask := &h.Ask
	threads := max(1, h.smallest(func(n *node) int64 { return n.threads }))
	if ask.Own[ownWholeCores] != "" {
		ask.Pieces[0].Needs[model.CPUs] *= threads
		delete(ask.Own, ownWholeCores)
	}
	nodes := ask.FewestNodes()
	if taken, enough := h.nodesToHold(int64(ask.PieceCount()), h.tasksOn); enough {
		nodes = max(nodes, taken)
	}
	nodes = min(nodes, max(ask.FewestNodes(), cmp.Or(ask.MaxNodes, nodes)))
	placed := *ask
	placed.MinNodes = nodes
	amounts := rules.Amounts{model.Nodes: int64(nodes), model.RunningJobs: 1, model.QueuedJobs: 1}
	for _, asked := range []rules.Amounts{ask.PerNode, ask.Spread, ask.Shared, ask.Pieces[0].Needs} {
		for resource := range asked {
			amounts[resource] = placed.Total(resource)
		}
	}
	if h.site.config.wholeCores {
		amounts[model.CPUs] = ceilDiv(amounts[model.CPUs], threads) * threads
	}
	if ask.Exclusive {
		h.addWholeNodes(amounts)
	}
	amounts[billingUnits] = h.billing(amounts)
	h.need = need{nodes: nodes, amounts: amounts}
}

// addWholeNodes counts all the CPUs and GPUs of the nodes of a job that shares none.
func (h *hearing) addWholeNodes(amounts rules.Amounts) {
	whole := []model.Resource{model.CPUs, model.GPUs}
	if amounts[shards] > 0 { // no job has both shards and GPUs
		whole = []model.Resource{model.CPUs}
	}
	for _, resource := range whole {
		each := h.smallest(func(n *node) int64 { return n.Size[resource] })
		amounts[resource] = max(amounts[resource], each*amounts[model.Nodes])
	}
}

// billing is the partition's price for the amounts. With no weights it is their CPUs.
func (h *hearing) billing(amounts rules.Amounts) int64 {
	weights := h.partition.billing
	if len(weights) == 0 {
		return amounts[model.CPUs]
	}
	var sum, largest float64
	for _, resource := range slices.Sorted(maps.Keys(weights)) {
		price := weights[resource] * float64(amounts[resource])
		if _, isLicence := licenceName(resource); h.site.config.billsLargest && !isLicence {
			largest = max(largest, price)
		} else {
			sum += price
		}
	}
	return int64(sum + largest)
}

// checkSpread is for a job of which squeue does not say whether it must run on one node, where that decides.
func (h *hearing) checkSpread() {
	if h.Ask.Own[ownPerhapsOneNode] == "" {
		return
	}
	holdsAll := func(n *node) bool { return h.suits(n) && h.tasksOn(n) >= int64(h.Ask.PieceCount()) }
	serves := func(n *node) bool { return holdsAll(n) && n.Service != rules.OutOfService }
	if slices.ContainsFunc(h.nodes, holdsAll) && !slices.ContainsFunc(h.nodes, serves) {
		h.Unseen = append(h.Unseen, rules.Unseen{What: "whether its tasks may spread over several nodes"})
	}
}
