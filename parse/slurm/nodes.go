package slurm

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// nodeRecord is a line of sinfo or a record of scontrol show node.
type nodeRecord struct {
	names, partitions, state, reason, since string
	cpuStates, cpus, cpusUsed               string
	memory, memoryUsed                      string
	gres, gresUsed, load                    string
}

// NodesFormat is the argument of sinfo -N -O whose output ReadNodes reads.
func (s Separator) NodesFormat() string {
	return s.format([]string{"NodeList", "Partition", "StateLong", "CPUsState", "Memory", "AllocMem", "Gres", "GresUsed", "CPUsLoad", "Reason", "TimeStamp"})
}

// ReadNodes reads the output of sinfo -N -O with NodesFormat.
func ReadNodes(r io.Reader, sep Separator, out *model.Listing) error {
	nodes := newNodeSet(time.UTC, out)
	return sep.readRecords(r, recordEnd+"\n", 11, copied, out, func(c []string) error {
		return nodes.add(nodeRecord{
			names: c[0], partitions: c[1], state: c[2], cpuStates: c[3], memory: c[4], memoryUsed: c[5],
			gres: c[6], gresUsed: c[7], load: c[8], reason: c[9], since: c[10],
		})
	})
}

// nodeSet lists a node once, although Slurm prints it for each of its partitions.
type nodeSet struct {
	zone  *time.Location
	out   *model.Listing
	index map[[2]string]int
}

func newNodeSet(zone *time.Location, out *model.Listing) *nodeSet {
	return &nodeSet{zone, out, map[[2]string]int{}}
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
		key := [2]string{s.out.Cluster, name}
		at, seen := s.index[key]
		if !seen {
			at, node.Name = len(s.out.Nodes), name
			s.index[key] = at
			if err := s.out.AddNode(node); err != nil {
				return err
			}
		}
		for _, queue := range queues {
			if known := &s.out.Nodes[at]; !slices.Contains(known.Queues, queue) {
				known.Queues = append(known.Queues, queue)
			}
		}
	}
	return nil
}

// node describes each of the record's nodes. Usage on a line that stands for several is their sum, so it is left unknown.
func (r nodeRecord) node(nodes int, zone *time.Location) model.Node {
	node := model.Node{
		RawState: r.state, Reason: present(r.reason), Since: text.Time(r.since, zone),
		CPUs: text.Int(r.cpus), Memory: memory(r.memory),
	}
	if r.gres != "" {
		found := readGPUs(r.gres)
		node.GPUs, node.GPUType = model.Some(found.count), found.kind
	}
	if nodes == 1 {
		node.CPUsUsed, node.MemoryUsed, node.LoadPercent = text.Int(r.cpusUsed), memory(r.memoryUsed), text.Hundredths(r.load)
		if parts := strings.Split(r.cpuStates, "/"); len(parts) == 4 {
			node.CPUsUsed, node.CPUs = text.Int(parts[0]), cmp.Or(text.Int(parts[3]), node.CPUs)
		}
		if r.gresUsed != "" {
			node.GPUsUsed = model.Some(readGPUs(r.gresUsed).count)
		}
	}
	node.State = nodeState(r.state)
	return node
}

var nodeStates = map[string]model.NodeState{
	"idle": model.NodeIdle, "planned": model.NodeIdle, "plnd": model.NodeIdle,
	"mixed": model.NodeMixed, "mix": model.NodeMixed,
	"allocated": model.NodeFull, "alloc": model.NodeFull, "completing": model.NodeFull, "comp": model.NodeFull,
	"reserved": model.NodeFull, "resv": model.NodeFull, "blocked": model.NodeFull, "block": model.NodeFull,
	"perfctrs": model.NodeFull, "npc": model.NodeFull,
	"powered_down": model.NodeIdle, "power_down": model.NodeIdle, "pow_dn": model.NodeIdle,
	"powering_up": model.NodeIdle, "power_up": model.NodeIdle, "pow_up": model.NodeIdle, "powering_down": model.NodeIdle,
	"draining": model.NodeDraining, "drng": model.NodeDraining, "drained": model.NodeDraining, "drain": model.NodeDraining,
	"failing": model.NodeDraining, "failg": model.NodeDraining, "maint": model.NodeDraining, "maintenance": model.NodeDraining,
	"reboot": model.NodeDraining, "boot": model.NodeDraining, "reboot_requested": model.NodeDraining,
	"down": model.NodeDown, "fail": model.NodeDown, "error": model.NodeDown, "err": model.NodeDown, "inval": model.NodeDown,
	"invalid_reg": model.NodeDown, "not_responding": model.NodeDown, "no_respond": model.NodeDown, "reboot_issued": model.NodeDown,
	"future": model.NodeDown, "futr": model.NodeDown,
}

// nodeState reads "mixed-", "idle*" or "MIXED+DRAIN". A flag can only take a node out of service.
func nodeState(raw string) model.NodeState {
	words := strings.Split(strings.ToLower(raw), "+")
	state := nodeStates[strings.TrimRight(words[0], "*~#!%$@^-")]
	switch {
	case strings.ContainsAny(raw, "*^"):
		return model.NodeDown
	case strings.ContainsAny(raw, "$@"):
		state = max(state, model.NodeDraining)
	}
	for _, flag := range words[1:] {
		if flagged := nodeStates[flag]; !flagged.Usable() {
			state = max(state, flagged)
		}
	}
	return state
}
