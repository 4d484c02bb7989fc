package gridengine

import (
	"cmp"
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// host gathers what qhost or qstat -f says of one machine.
type host struct {
	model.Node
	reported bool // it has sent its load, so it is alive
	gpusFree model.Opt[int]
	// explanations has what qstat -explain says of its instances.
	explanations []string
}

type nodeSet struct {
	hosts  []*host
	byName map[string]*host
	// lacksQueues says that a host may have queues that are not shown.
	lacksQueues bool
}

func newNodeSet() *nodeSet { return &nodeSet{byName: map[string]*host{}} }

func (s *nodeSet) host(name string) *host {
	h := s.byName[name]
	if h == nil {
		h = &host{Node: model.Node{Name: name}}
		s.byName[name] = h
		if name != "global" && name != "" {
			s.hosts = append(s.hosts, h)
		}
	}
	return h
}

// instance records a queue instance, "all.q@node1", and returns its host.
func (s *nodeSet) instance(name, used, slots, letters string) *host {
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
	h.Instances = append(h.Instances, model.Instance{
		Queue:    queue,
		Slots:    text.Int(slots).Or(0),
		Used:     text.Int(used).Or(0),
		State:    state,
		RawState: letters,
	})
	return h
}

// value records a load value or resource. Unknown names are passed over.
func (h *host) value(name, value string) {
	switch name {
	case "num_proc":
		h.CPUs = cmp.Or(count(value), h.CPUs)
	case "load_avg":
		load := text.Hundredths(value)
		h.reported = h.reported || load.Known()
		h.LoadPercent = cmp.Or(h.LoadPercent, load)
	case "np_load_avg":
		perCPU := text.Hundredths(value)
		h.reported = h.reported || perCPU.Known()
		if cpus, known := h.CPUs.Get(); known {
			h.LoadPercent = cmp.Or(h.LoadPercent, perCPU.Times(cpus))
		}
	case "mem_total":
		h.Memory = cmp.Or(h.Memory, memory(value))
	case "mem_used":
		h.MemoryUsed = cmp.Or(h.MemoryUsed, memory(value))
	case "m_gpu":
		h.GPUs = text.Int(strings.TrimSuffix(value, ".000000"))
	default:
		if isGPU(name) {
			h.gpusFree = cmp.Or(count(value), h.gpusFree)
		}
	}
}

func (s *nodeSet) finish(out *model.Listing) error {
	for _, h := range s.hosts {
		h.settle()
		isUnreachable := strings.Contains(h.RawState, "u")
		if s.lacksQueues && !h.State.Usable() && !isUnreachable {
			h.State = model.NodeUnknown
		}
		if err := out.AddNode(h.Node); err != nil {
			return err
		}
	}
	return nil
}

func (s *nodeSet) nodes() []model.Node {
	nodes := make([]model.Node, len(s.hosts))
	for i, h := range s.hosts {
		nodes[i] = h.Node
	}
	return nodes
}

// settle derives what the scheduler does not say of a host from its queue instances.
func (h *host) settle() {
	h.settleGPUs()
	if len(h.Instances) == 0 {
		if !h.reported {
			h.State = model.NodeDown
			h.Reason = "not responding"
		}
		return
	}
	h.settleCPUs()
	h.settleState()
	h.describeTroubles()
}

// settleGPUs works from the GPUs that are left, which is all that is reported unless the host detects its own.
func (h *host) settleGPUs() {
	free, reported := h.gpusFree.Get()
	if !reported {
		return
	}
	if total, detected := h.GPUs.Get(); detected && total >= free {
		h.GPUsUsed = model.Some(total - free)
	} else {
		h.GPUs = h.gpusFree
	}
}

// settleCPUs counts slots as CPUs where a queue has more of them.
func (h *host) settleCPUs() {
	cpus, used := h.CPUs.Or(0), 0
	for _, instance := range h.Instances {
		used += instance.Used
		cpus = max(cpus, instance.Slots, used)
	}
	h.CPUs = model.Some(cpus)
	h.CPUsUsed = model.Some(used)
}

func (h *host) settleState() {
	var anyUp, anyBroken, anyOverloaded bool
	open := 0
	for _, instance := range h.Instances {
		switch instance.State {
		case model.QueueUp:
			anyUp = true
			if strings.ContainsAny(instance.RawState, overloaded) {
				anyOverloaded = true
			} else {
				open += max(0, instance.Slots-instance.Used)
			}
		case model.QueueError:
			anyBroken = true
		}
	}
	switch used := h.CPUsUsed.Or(0); {
	case anyOverloaded && open == 0:
		h.State = model.NodeFull
	case anyUp:
		h.State = model.LoadState(used, used+open)
	case anyBroken:
		h.State = model.NodeDown
	default:
		h.State = model.NodeDraining
	}
}

// overloaded is the letters of an instance that is past a threshold on its load.
const overloaded = "aA"

// instanceTroubles has the worst first.
var instanceTroubles = []struct{ letters, words string }{
	{"u", "not responding"},
	{"E", "in error"},
	{"co", "misconfigured"},
	{"dD", "disabled"},
	{"sSC", "suspended"},
	{overloaded, "overloaded"},
}

func (h *host) describeTroubles() {
	var letters, troubles []string
	for _, instance := range h.Instances {
		for _, trouble := range instanceTroubles {
			if strings.ContainsAny(instance.RawState, trouble.letters) {
				letters = append(letters, instance.RawState)
				troubles = append(troubles, instance.Queue+" "+trouble.words)
				break
			}
		}
	}
	h.RawState = strings.Join(letters, ",")
	h.Reason = strings.Join(troubles, ", ")
	if len(troubles) > 0 && len(h.explanations) > 0 {
		h.Reason += ": " + strings.Join(h.explanations, "; ")
	}
}

var explanation = lazy.Compile(`^(alarm [ghq][lLcfFv]:\S+ (load|suspend)-threshold=\S+|` +
	`queue \S+ marked QERROR as result of job \d+'s failure( at host \S+)?|` +
	`error: no (complex attribute for threshold \S+|(load )?value for \S+( because execd is in unknown state)?)|` +
	`[Dd]efault value of \S+ is overwritten for hostgroup \S+ in queue \S+)$`)

const mostExplanations = 4

// explain keeps a line under a queue instance, if it is one of qstat -explain.
func (h *host) explain(line string) {
	isNew := len(h.explanations) < mostExplanations && !slices.Contains(h.explanations, line)
	if isNew && explanation.MatchString(line) {
		h.explanations = append(h.explanations, line)
	}
}
