package slurm

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// nodeRecord is a line of sinfo or a record of scontrol show node.
type nodeRecord struct {
	names, partitions, state, reason, since string
	cpuStates, cpus, cpusUsed               string
	memory, memoryUsed                      string
	gres, gresUsed, load                    string
	features, reasonBy                      string
}

var nodeOptions = []string{
	"NodeList", "Partition", "StateLong", "CPUsState", "Memory", "AllocMem",
	"Gres", "GresUsed", "CPUsLoad", "Reason", "TimeStamp", "Features", "User",
}

// NodesFormat is the argument of sinfo -N -O whose output ReadNodes reads.
func (s Separator) NodesFormat() string { return s.format(nodeOptions) }

// ReadNodes reads the output of sinfo -N -O with NodesFormat.
func ReadNodes(r io.Reader, sep Separator, out *model.Listing) error {
	nodes := newNodeSet(time.UTC, out)
	rows := delimited{sep: sep, end: recordEnd + "\n", width: len(nodeOptions), asText: copied, addedLater: 2}
	return rows.read(r, out, func(c []string) error {
		return nodes.add(nodeRecord{
			names: c[0], partitions: c[1], state: c[2], cpuStates: c[3], memory: c[4], memoryUsed: c[5],
			gres: c[6], gresUsed: c[7], load: c[8], reason: c[9], since: c[10], features: c[11], reasonBy: c[12],
		})
	})
}

// nodeSet lists a node once, although Slurm prints it for each of its partitions.
type nodeSet struct {
	zone  *time.Location
	out   *model.Listing
	index map[nodeKey]int // into out.Nodes
}

type nodeKey struct{ cluster, name string }

func newNodeSet(zone *time.Location, out *model.Listing) *nodeSet {
	return &nodeSet{zone, out, map[nodeKey]int{}}
}

func (s *nodeSet) add(r nodeRecord) error {
	hosts := model.HostList(present(r.names))
	total, err := hosts.Count()
	if err != nil {
		return s.out.SkipUnlessLimit(r.names, err)
	}
	node := r.node(total, s.zone)
	queues := strings.FieldsFunc(present(r.partitions), func(c rune) bool { return c == ',' || c == '*' })
	for _, name := range hosts.Names() {
		key := nodeKey{s.out.Cluster, name}
		at, seen := s.index[key]
		if !seen {
			node.Name = name
			at = len(s.out.Nodes)
			s.index[key] = at
			if err := s.out.AddNode(node); err != nil {
				return err
			}
		}
		for _, queue := range queues {
			// By name, since sinfo's order differs from one run to the next.
			known := &s.out.Nodes[at]
			if place, has := slices.BinarySearch(known.Queues, queue); !has {
				known.Queues = slices.Insert(known.Queues, place, queue)
			}
		}
	}
	return nil
}

// node describes each of the record's nodes.
func (r nodeRecord) node(nodes int, zone *time.Location) model.Node {
	node := model.Node{
		State:        nodeState(r.state),
		RawState:     r.state,
		SaysOccupied: occupiedState.MatchString(r.state),
		Reason:       present(r.reason),
		Since:        text.Time(r.since, zone),
		ReasonBy:     r.reasonAuthor(),
		Power:        powerOf(r.state),
		Features:     commaList(present(r.features)),
		CPUs:         text.Int(r.cpus),
		Memory:       memory(r.memory),
	}
	node.SaysReserved = saysReserved(r.state)
	node.Completing = isCompleting(r.state)
	if r.gres != "" {
		node.GPUs = model.Some(readGPUs(r.gres).count)
		node.SetGPUTypes(gpuGroups(r.gres))
		node.Shards = shardsIn(r.gres)
	}
	// Usage on a line that stands for several nodes is their sum, so it is left unknown.
	if nodes == 1 {
		r.setUsage(&node)
	}
	if drainedState.MatchString(r.state) {
		node.CPUsUsed = cmp.Or(node.CPUsUsed, model.Some(0))
	}
	return node
}

func (r nodeRecord) setUsage(node *model.Node) {
	node.CPUsUsed = text.Int(r.cpusUsed)
	node.MemoryUsed = memory(r.memoryUsed)
	node.LoadPercent = text.Hundredths(r.load)
	if parts := strings.Split(r.cpuStates, "/"); len(parts) == 4 { // allocated/idle/other/total
		node.CPUsUsed = text.Int(parts[0])
		node.CPUs = cmp.Or(text.Int(parts[3]), node.CPUs)
	}
	if r.gresUsed != "" {
		setGPUUse(node, r.gresUsed)
	}
}

var occupiedState = lazy.Compile(`(?i)^(draining|drng|failing|failg|alloc|mix)|\bcomp`)

// drainedState is sinfo's word for a node that takes no jobs and has none left.
var drainedState = lazy.Compile(`(?i)^drain(ed)?$`)

// nodeStateNamed takes a state or flag in lower case, in its long or short form.
func nodeStateNamed(name string) model.NodeState {
	switch name {
	case "idle", "planned", "plnd",
		"powered_down", "power_down", "pow_dn", "powering_down", "powering_up", "power_up", "pow_up":
		return model.NodeIdle
	case "mixed", "mix":
		return model.NodeMixed
	case "allocated", "alloc", "completing", "comp", "reserved", "resv", "blocked", "block", "perfctrs", "npc":
		return model.NodeFull
	case "draining", "drng", "drained", "drain", "failing", "failg",
		"maint", "maintenance", "reboot", "boot", "reboot_requested":
		return model.NodeDraining
	case "down", "fail", "error", "err", "inval", "invalid_reg",
		"not_responding", "no_respond", "reboot_issued", "future", "futr":
		return model.NodeDown
	}
	return model.NodeUnknown
}

// nodeState reads "mixed-", "idle*" or "MIXED+DRAIN". A flag can only take a node out of service.
func nodeState(raw string) model.NodeState {
	words := strings.Split(strings.ToLower(raw), "+")
	state := nodeStateNamed(strings.TrimRight(words[0], "*~#!%$@^-"))
	mayBeSilent := isSilenceExpected(raw)
	switch {
	case strings.Contains(raw, "*") && !mayBeSilent, strings.Contains(raw, "^"): // not responding, or rebooting
		return model.NodeDown
	case strings.ContainsAny(raw, "$@"): // in maintenance, or due to reboot
		state = max(state, model.NodeDraining)
	}
	for _, flag := range words[1:] {
		isExcused := mayBeSilent && flag == "not_responding"
		if flagged := nodeStateNamed(flag); !flagged.Usable() && !isExcused {
			state = max(state, flagged)
		}
	}
	return state
}
