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
	zone   *time.Location
	vnodes []*vnode
}

func newNodeSet(zone *time.Location) *nodeSet { return &nodeSet{zone: zone} }

func (s *nodeSet) add(r *record, out *model.Listing) error {
	if r.get("state") == "" || r.id == "" {
		return out.Skip("node " + r.id)
	}
	if len(s.vnodes) == model.MaxRecords {
		return model.ErrTooManyRecords
	}
	s.vnodes = append(s.vnodes, newVnode(r, s.zone))
	return nil
}

func (s *nodeSet) finish(out *model.Listing) error {
	for _, parts := range byHost(s.vnodes, false) {
		if err := out.AddNode(nodeOf(parts)); err != nil {
			return err
		}
	}
	return nil
}

// nodeOf adds up a host's vnodes. If only some are out of service, the host is as large as the others.
func nodeOf(parts []*vnode) model.Node {
	isOut := func(v *vnode) bool { return v.computes() && !v.State.Usable() }
	takesJobs := func(v *vnode) bool { return v.computes() && v.State.Usable() }
	var note string
	if at := slices.IndexFunc(parts, isOut); at >= 0 && slices.ContainsFunc(parts, takesJobs) {
		note = "without " + parts[at].id + ", which is " + parts[at].outage()
		parts = slices.DeleteFunc(slices.Clone(parts), isOut)
	}
	host := parts[0].Node
	for _, part := range parts[1:] {
		mergeState(&host, &part.Node)
		mergeResources(&host, &part.Node)
	}
	mergeFacts(&host, parts)
	host.Reason = cmp.Or(note, host.Reason)
	return host
}

func mergeState(host, part *model.Node) {
	switch {
	case part.CPUs.Or(0) == 0:
		// The vnode that stands for the host itself runs nothing, so its state says little.
	case host.CPUs.Or(0) == 0:
		host.State = part.State
		host.RawState = part.RawState
		host.Reason = cmp.Or(part.Reason, host.Reason)
		host.Since = part.Since
	case host.State.Usable() && host.State != part.State:
		host.State = model.NodeMixed
	}
}

func mergeResources(host, part *model.Node) {
	host.SaysOccupied = host.SaysOccupied || part.SaysOccupied
	host.CPUs = host.CPUs.Plus(part.CPUs)
	host.CPUsUsed = host.CPUsUsed.Plus(part.CPUsUsed)
	host.GPUs = host.GPUs.Plus(part.GPUs)
	host.GPUsUsed = host.GPUsUsed.Plus(part.GPUsUsed)
	host.Memory = host.Memory.Plus(part.Memory)
	host.MemoryUsed = host.MemoryUsed.Plus(part.MemoryUsed)
	for _, queue := range part.Queues {
		if !slices.Contains(host.Queues, queue) {
			host.Queues = append(slices.Clip(host.Queues), queue)
		}
	}
}

// ReadNodes reads the text of pbsnodes -a or -av.
func ReadNodes(r io.Reader, zone *time.Location, out *model.Listing) error {
	nodes := newNodeSet(zone)
	return cmp.Or(nodes.readText(r, out), nodes.finish(out))
}

func (s *nodeSet) read(r io.Reader, isXML bool, out *model.Listing) error {
	if isXML {
		return readElements(r, newJobSet(Options{Zone: s.zone}, out), s)
	}
	return s.readText(r, out)
}

func (s *nodeSet) readText(r io.Reader, out *model.Listing) error {
	return readRecords(r, nodeName, func(rec *record, end ending) error {
		if nodeIsCut(rec, end) {
			return text.ErrCutOff
		}
		return s.add(rec, out)
	})
}

// nodeName starts a record at a word alone, indented less than an attribute is.
func nodeName(line string) (string, bool) {
	name := strings.TrimSpace(line)
	indented := line[0] == '\t' || strings.HasPrefix(line, "     ")
	return name, !indented && !strings.ContainsAny(name, " =")
}

func isClosedNode(r *record) bool {
	return cmp.Or(r.get("sharing"), r.get("mom_service_port"), r.get("status"), r.get("gpus")) != ""
}

func nodeIsCut(r *record, end ending) bool {
	if end == followed || isClosedNode(r) {
		return false
	}
	sized := cmp.Or(r.get("np"), r.get("resources_available.ncpus")) != ""
	// A record that tells its architecture is a server's own, which would have gone on to a closing attribute.
	fromServer := r.get("resources_available.arch") != ""
	return end == midLine || !sized || fromServer
}
