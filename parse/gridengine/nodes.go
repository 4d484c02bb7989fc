package gridengine

import (
	"cmp"
	"io"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// host gathers what qhost or qstat -f says of one machine.
type host struct {
	model.Node
	reported bool // it has sent its load, so it is alive
	gpusFree model.Opt[int]
}

type nodeSet struct {
	hosts  []*host
	byName map[string]*host
}

func newNodeSet() *nodeSet { return &nodeSet{byName: map[string]*host{}} }

func (s *nodeSet) host(name string) *host {
	h := s.byName[name]
	if h == nil {
		h = &host{Node: model.Node{Name: name}}
		if s.byName[name] = h; name != "global" && name != "" {
			s.hosts = append(s.hosts, h)
		}
	}
	return h
}

// instance records a queue instance, "all.q@node1", and returns its host.
func (s *nodeSet) instance(name string, used, slots int, letters string) *host {
	queue, hostName, _ := strings.Cut(name, "@")
	h := s.host(hostName)
	state := model.QueueUp
	switch {
	case strings.ContainsAny(letters, "Euco"):
		state = model.QueueError
	case strings.ContainsAny(letters, "dDsSC"):
		state = model.QueueDisabled
	}
	h.Queues = append(h.Queues, queue)
	h.Instances = append(h.Instances, model.Instance{Queue: queue, Slots: slots, Used: used, State: state, RawState: letters})
	return h
}

// value records a load value or resource. Unknown names are passed over.
func (h *host) value(name, value string) {
	switch name {
	case "num_proc":
		if n, ok := text.Float(value); ok && n < 1e6 {
			h.CPUs = model.Some(int(n))
		}
	case "load_avg", "np_load_avg":
		load := text.Hundredths(value)
		if h.reported = h.reported || load.Known(); name == "load_avg" {
			h.LoadPercent = cmp.Or(h.LoadPercent, load)
		} else if h.CPUs.Known() {
			h.LoadPercent = cmp.Or(h.LoadPercent, load.Times(h.CPUs.Or(0)))
		}
	case "mem_total":
		h.Memory = cmp.Or(h.Memory, memory(value))
	case "mem_used":
		h.MemoryUsed = cmp.Or(h.MemoryUsed, memory(value))
	case "m_gpu":
		h.GPUs = text.Int(strings.TrimSuffix(value, ".000000"))
	default:
		if n, ok := text.Float(value); ok && n < 1e6 && isGPU(name) {
			h.gpusFree = model.Some(int(n))
		}
	}
}

func (s *nodeSet) finish(out *model.Listing) error {
	for _, h := range s.hosts {
		h.settle()
		if err := out.AddNode(h.Node); err != nil {
			return err
		}
	}
	return nil
}

var instanceTroubles = []struct{ letters, words string }{
	{"u", "not responding"}, {"E", "in error"}, {"co", "misconfigured"}, {"dD", "disabled"}, {"sSC", "suspended"}, {"aA", "overloaded"},
}

// settle derives the node's state from its queue instances. Slots count as CPUs where a queue has more of them.
func (h *host) settle() {
	// Grid Engine reports only the GPUs that are left; the total is known where the host detects them.
	if free, ok := h.gpusFree.Get(); ok && h.GPUs.Or(0) >= free && h.GPUs.Known() {
		h.GPUsUsed = model.Some(h.GPUs.Or(0) - free)
	} else if ok {
		h.GPUs = h.gpusFree
	}
	var used, open, up, broken int
	var letters, troubles []string
	for _, instance := range h.Instances {
		used += instance.Used
		h.CPUs = model.Some(max(h.CPUs.Or(0), instance.Slots, used))
		switch instance.State {
		case model.QueueUp:
			if up++; !strings.ContainsAny(instance.RawState, "aA") {
				open += max(0, instance.Slots-instance.Used)
			}
		case model.QueueError:
			broken++
		}
		for _, trouble := range instanceTroubles {
			if strings.ContainsAny(instance.RawState, trouble.letters) {
				letters, troubles = append(letters, instance.RawState), append(troubles, instance.Queue+" "+trouble.words)
				break
			}
		}
	}
	h.RawState, h.Reason = strings.Join(letters, ","), strings.Join(troubles, ", ")
	switch {
	case len(h.Instances) == 0 && !h.reported:
		h.State, h.Reason = model.NodeDown, "not responding"
	case len(h.Instances) == 0:
		h.State = model.NodeUnknown
	case up == 0 && broken > 0:
		h.State = model.NodeDown
	case up == 0:
		h.State = model.NodeDraining
	default:
		h.State = model.LoadState(used, used+open)
	}
	if len(h.Instances) > 0 {
		h.CPUsUsed = model.Some(used)
	}
}

// ReadHostsXML reads qhost -xml, with or without -q and -F.
func ReadHostsXML(r io.Reader, out *model.Listing) error {
	nodes := newNodeSet()
	root, err := text.ReadXML(r, func(e *text.Element) (bool, error) {
		if e.Name != "host" {
			return false, nil
		}
		h := nodes.host(e.Label)
		for _, child := range e.Children {
			if child.Name != "queue" {
				h.value(child.Label, child.Text)
				continue
			}
			values := map[string]string{}
			for _, value := range child.Children {
				values[value.Label] = value.Text
			}
			nodes.instance(child.Label+"@"+e.Label, text.Int(values["slots_used"]).Or(0), text.Int(values["slots"]).Or(0), values["state_string"])
		}
		return true, nil
	})
	return cmp.Or(err, expectRoot(root, "qhost"), nodes.finish(out))
}

// ReadQueueLimits reads the limits of each queue from qconf -sq. Limits set for single hosts are left out.
func ReadQueueLimits(r io.Reader) (map[string][]model.Limit, error) {
	limits := map[string][]model.Limit{}
	var queue string
	lines := text.NewLines(r)
	for lines.NextContent() {
		words := strings.Fields(lines.Text)
		if len(words) != 2 {
			continue
		}
		if words[0] == "qname" {
			queue = words[1]
		} else if limit, ok := duration(words[1]).Get(); ok && words[0] == "h_rt" {
			limits[queue] = append(limits[queue], model.Limit{
				Owner: "queue " + queue, Queue: queue, Resource: model.WallTime, Per: model.PerJob, Value: int64(limit / time.Second),
			})
		}
	}
	return limits, lines.Err()
}
