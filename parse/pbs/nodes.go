package pbs

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// nodeSet lists a host once, with the resources of all its vnodes.
type nodeSet struct {
	zone  *time.Location
	nodes []model.Node
	index map[string]int
}

func newNodeSet(zone *time.Location) *nodeSet { return &nodeSet{zone: zone, index: map[string]int{}} }

func (s *nodeSet) add(r *record, out *model.Listing) error {
	if r.get("state") == "" || r.id == "" {
		return out.Skip("node " + r.id)
	}
	part := vnode(r, s.zone)
	at, seen := s.index[part.Name]
	if !seen {
		s.index[part.Name] = len(s.nodes)
		s.nodes = append(s.nodes, part)
		return nil
	}
	mergeState(&s.nodes[at], &part)
	mergeResources(&s.nodes[at], &part)
	return nil
}

func mergeState(host, part *model.Node) {
	switch {
	case host.CPUs.Or(0) == 0 && host.State.Usable():
		// The vnode that stands for the host itself runs nothing, so its state says little.
		host.State = part.State
		host.RawState = part.RawState
		host.Reason = part.Reason
		host.Since = part.Since
	case host.State.Usable() && part.State.Usable() && host.State != part.State:
		host.State = model.NodeMixed
	case host.State.Usable() != part.State.Usable() && part.CPUs.Or(0) > 0:
		// Part of the host is out of service, so none of it is promised as free.
		host.State = model.NodeDraining
		host.Reason = cmp.Or(host.Reason, part.Reason, "some of its vnodes are out of service")
	}
}

func mergeResources(host, part *model.Node) {
	host.CPUs = host.CPUs.Plus(part.CPUs)
	host.CPUsUsed = host.CPUsUsed.Plus(part.CPUsUsed)
	host.GPUs = host.GPUs.Plus(part.GPUs)
	host.GPUsUsed = host.GPUsUsed.Plus(part.GPUsUsed)
	host.Memory = host.Memory.Plus(part.Memory)
	host.MemoryUsed = host.MemoryUsed.Plus(part.MemoryUsed)
	if len(part.Queues) > 0 && !slices.Contains(host.Queues, part.Queues[0]) {
		host.Queues = append(host.Queues, part.Queues...)
	}
}

func (s *nodeSet) finish(out *model.Listing) error {
	for _, node := range s.nodes {
		if err := out.AddNode(node); err != nil {
			return err
		}
	}
	return nil
}

func vnode(r *record, zone *time.Location) model.Node {
	node := model.Node{Name: r.id, RawState: r.get("state"), Reason: cmp.Or(r.get("comment"), r.get("note"))}
	if queue := r.get("queue"); queue != "" {
		node.Queues = []string{queue}
	}
	if r.get("np") != "" {
		setTorqueResources(&node, r)
	} else {
		node.Name = cmp.Or(r.get("resources_available.host"), r.id)
		setPBSResources(&node, r)
	}
	node.State = nodeState(&node)
	if !node.State.Usable() {
		node.Since = text.Time(r.get("last_state_change_time"), zone)
	}
	return node
}

// nodeState takes the worst of the states in a list such as "job-busy,offline".
func nodeState(node *model.Node) model.NodeState {
	listed := strings.Split(strings.ToLower(node.RawState), ",")
	says := func(words ...string) bool {
		return slices.ContainsFunc(listed, func(state string) bool { return slices.Contains(words, state) })
	}
	switch {
	case says("down", "state-unknown", "unknown", "stale", "unresolvable"):
		return model.NodeDown
	case says("offline", "maintenance", "provisioning", "wait-provisioning"):
		return model.NodeDraining
	case says("job-busy", "job-exclusive", "job-sharing", "resv-exclusive", "busy", "reserve"):
		return model.NodeFull
	case says("free", "<various>", "sleep", "time-shared"):
		return model.LoadState(node.CPUsUsed.Or(0), node.CPUs.Or(0))
	}
	return model.NodeUnknown
}

func setPBSResources(node *model.Node, r *record) {
	has := func(name string) string { return r.get("resources_available." + name) }
	used := func(name string) string { return cmp.Or(r.get("resources_assigned."+name), "0") }
	node.CPUs = text.Int(has("ncpus"))
	node.GPUs = text.Int(cmp.Or(has("ngpus"), "0"))
	node.Memory = size(has("mem"))
	node.CPUsUsed = text.Int(used("ncpus"))
	node.GPUsUsed = text.Int(used("ngpus"))
	node.MemoryUsed = size(used("mem"))
}

func setTorqueResources(node *model.Node, r *record) {
	node.CPUs = text.Int(r.get("np"))
	node.GPUs = text.Int(cmp.Or(r.get("gpus"), "0"))
	// "0-3,6/149.srv,4/150.srv": each job follows the cores that it has.
	used := 0
	for entry := range strings.SplitSeq(r.get("jobs"), ",") {
		cores, _, _ := strings.Cut(strings.TrimSpace(entry), "/")
		set, _ := model.ParseTasks(cores)
		used += set.Count()
	}
	node.CPUsUsed = model.Some(used)
	for entry := range strings.SplitSeq(r.get("status"), ",") {
		switch name, value, _ := strings.Cut(entry, "="); name {
		case "physmem":
			node.Memory = size(value)
		case "loadave":
			node.LoadPercent = text.Hundredths(value)
		}
	}
}

// ReadNodes reads the text of pbsnodes -a or -av.
func ReadNodes(r io.Reader, zone *time.Location, out *model.Listing) error {
	nodes := newNodeSet(zone)
	err := readRecords(r, nodeName, func(rec *record, end ending) error {
		if nodeIsCut(rec, end) {
			return text.ErrCutOff
		}
		return nodes.add(rec, out)
	})
	return cmp.Or(err, nodes.finish(out))
}

// nodeName starts a record at a word alone, indented less than an attribute is.
func nodeName(line string) (string, bool) {
	name := strings.TrimSpace(line)
	indented := line[0] == '\t' || strings.HasPrefix(line, "     ")
	return name, !indented && !strings.ContainsAny(name, " =")
}

func nodeIsCut(r *record, end ending) bool {
	closed := cmp.Or(r.get("sharing"), r.get("mom_service_port"), r.get("status"), r.get("gpus")) != ""
	if end == followed || closed {
		return false
	}
	sized := cmp.Or(r.get("np"), r.get("resources_available.ncpus")) != ""
	// A record that tells its architecture is a server's own, which would have gone on to a closing attribute.
	fromServer := r.get("resources_available.arch") != ""
	return end == midLine || !sized || fromServer
}
