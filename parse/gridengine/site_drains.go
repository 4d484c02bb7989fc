package gridengine

import "slices"

// Drain is what is known of a host's drain, of which Grid Engine keeps nothing.
type Drain struct {
	Reason string
	Queues []string // that it disabled
}

// HasDrainedHost reports whether NoteDrains could matter. The hosts must have been read.
func (s *Site) HasDrainedHost() bool { return len(s.drainedHosts()) > 0 }

// NoteDrains takes them by host.
func (s *Site) NoteDrains(drains map[string]Drain) { s.drains = drains }

// drainedHosts has the number of queue instances of each host on which all are disabled.
func (s *Site) drainedHosts() map[*execHost]int {
	drained := map[*execHost]int{}
	for _, in := range s.instances {
		drained[in.host]++
	}
	for _, in := range s.instances {
		if !in.is("d") {
			delete(drained, in.host)
		}
	}
	return drained
}

// disabledQueues has each queue, with whether it is disabled on all its hosts, and not just by their drains.
// With no note of a drain, one is told from a queue's own state by its having disabled several queues.
func (s *Site) disabledQueues() map[string]bool {
	drained := s.drainedHosts()
	disabled, isOpen := map[string]bool{}, map[string]bool{}
	for _, in := range s.instances {
		drain, isNoted := s.drains[in.host.name]
		byDrain := drained[in.host] > 1
		if isNoted {
			byDrain = drained[in.host] > 0 && slices.Contains(drain.Queues, in.queue)
		}
		if byDrain {
			in.drainedFor = drain.Reason
		}
		isOpen[in.queue] = isOpen[in.queue] || !in.is("d") || isNoted && byDrain
		disabled[in.queue] = !isOpen[in.queue] && (disabled[in.queue] || !byDrain)
	}
	return disabled
}
