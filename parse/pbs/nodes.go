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
		s.index[part.Name], s.nodes = len(s.nodes), append(s.nodes, part)
		return nil
	}
	node := &s.nodes[at]
	switch {
	case node.CPUs.Or(0) == 0 && node.State.Usable():
		node.State, node.RawState, node.Reason, node.Since = part.State, part.RawState, part.Reason, part.Since
	case node.State.Usable() && part.State.Usable() && node.State != part.State:
		node.State = model.NodeMixed
	case node.State.Usable() != part.State.Usable() && part.CPUs.Or(0) > 0:
		// Part of the host is out of service, so none of it is promised as free.
		node.State, node.Reason = model.NodeDraining, cmp.Or(node.Reason, part.Reason, "some of its vnodes are out of service")
	}
	node.CPUs, node.CPUsUsed, node.GPUs, node.GPUsUsed = node.CPUs.Plus(part.CPUs), node.CPUsUsed.Plus(part.CPUsUsed), node.GPUs.Plus(part.GPUs), node.GPUsUsed.Plus(part.GPUsUsed)
	node.Memory, node.MemoryUsed = node.Memory.Plus(part.Memory), node.MemoryUsed.Plus(part.MemoryUsed)
	if len(part.Queues) > 0 && !slices.Contains(node.Queues, part.Queues[0]) {
		node.Queues = append(node.Queues, part.Queues...)
	}
	return nil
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
		has := func(name string) string { return r.get("resources_available." + name) }
		used := func(name string) string { return cmp.Or(r.get("resources_assigned."+name), "0") }
		node.Name = cmp.Or(has("host"), r.id)
		node.CPUs, node.GPUs, node.Memory = text.Int(has("ncpus")), text.Int(cmp.Or(has("ngpus"), "0")), size(has("mem"))
		node.CPUsUsed, node.GPUsUsed, node.MemoryUsed = text.Int(used("ncpus")), text.Int(used("ngpus")), size(used("mem"))
	}
	says := func(words ...string) bool {
		return slices.ContainsFunc(strings.Split(strings.ToLower(node.RawState), ","), func(state string) bool { return slices.Contains(words, state) })
	}
	switch {
	case says("down", "state-unknown", "unknown", "stale", "unresolvable"):
		node.State = model.NodeDown
	case says("offline", "maintenance", "provisioning", "wait-provisioning"):
		node.State = model.NodeDraining
	case says("job-busy", "job-exclusive", "job-sharing", "resv-exclusive", "busy", "reserve"):
		node.State = model.NodeFull
	case says("free", "<various>", "sleep", "time-shared"):
		node.State = model.LoadState(node.CPUsUsed.Or(0), node.CPUs.Or(0))
	}
	if !node.State.Usable() {
		node.Since = text.Time(r.get("last_state_change_time"), zone)
	}
	return node
}

func setTorqueResources(node *model.Node, r *record) {
	node.CPUs, node.GPUs = text.Int(r.get("np")), text.Int(cmp.Or(r.get("gpus"), "0"))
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
	names := func(line string) (string, bool) {
		name := strings.TrimSpace(line)
		return name, line[0] != '\t' && !strings.HasPrefix(line, "     ") && !strings.ContainsAny(name, " =")
	}
	err := readRecords(r, names, func(rec *record, end ending) error {
		closed := cmp.Or(rec.get("sharing"), rec.get("mom_service_port"), rec.get("status"), rec.get("gpus")) != ""
		sized := cmp.Or(rec.get("np"), rec.get("resources_available.ncpus")) != ""
		// A record that tells its architecture is a server's own, which would have gone on to a closing attribute.
		if end != followed && !closed && (end == midLine || !sized || rec.get("resources_available.arch") != "") {
			return text.ErrCutOff
		}
		return nodes.add(rec, out)
	})
	return cmp.Or(err, nodes.finish(out))
}
