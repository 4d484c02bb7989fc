package pbs

import (
	"cmp"
	"io"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// ListNodes lists a server's hosts, with what their own records may leave out: the queues that are tied to them
// by a resource, and on Torque the GPUs in use. It fetches those parts only where they could matter.
func ListNodes(scheduler model.Scheduler, fetch Fetch, out *model.Listing) error {
	s := &site{torque: scheduler == model.Torque, server: &level{}}
	nodes := newNodeSet(time.UTC)
	err := fetch(NodesPart, func(r io.Reader) error { return nodes.read(r, s.torque, out) })
	s.vnodes = nodes.vnodes
	if err == nil && slices.ContainsFunc(s.vnodes, (*vnode).hidesGPUUse) {
		warnOf(fetch(JobsPart, s.readGPUUse), "which GPUs are in use", out)
	}
	if err == nil && slices.ContainsFunc(s.vnodes, (*vnode).mayBeTied) {
		warnOf(fetch(QueuesPart, s.readQueues), "which queues the nodes serve", out)
		s.tieQueues()
	}
	return cmp.Or(err, nodes.finish(out))
}

func warnOf(err error, unknown string, out *model.Listing) {
	if err != nil {
		out.Warning = "it is not known " + unknown + ": " + err.Error()
	}
}

// mayBeTied reports whether a vnode has something of the site's own by which a queue could pick it.
func (v *vnode) mayBeTied() bool {
	isSitesOwn := func(label string) bool {
		return !slices.Contains([]string{"", "arch", "host", "vnode"}, labelName(label))
	}
	return v.partition != "" || slices.ContainsFunc(v.labels, isSitesOwn)
}

// tieQueues gives each vnode all the queues that can use it, if any queue picks its vnodes.
func (s *site) tieQueues() {
	picks := func(queue *level) bool { return !s.defaultWants(queue).IsZero() || partitionOf(&queue.record) != "" }
	if !slices.ContainsFunc(s.queues, picks) {
		return
	}
	for _, v := range s.vnodes {
		v.Queues = nil
	}
	for _, queue := range s.queues {
		if queue.routes() || queue.isReservation() {
			continue
		}
		wants := s.defaultWants(queue)
		for _, v := range s.vnodesOf(queue) {
			if wants.MetBy(v.labels) {
				v.Queues = append(v.Queues, queue.id)
			}
		}
	}
}

// defaultWants is what a queue asks of the vnodes for a job that asks nothing.
func (s *site) defaultWants(queue *level) rules.Constraint {
	ask := s.withDefaults(queue, askFor(nil))
	s.setAsideUnjudged(&ask)
	return ask.Pieces[0].Wants
}
