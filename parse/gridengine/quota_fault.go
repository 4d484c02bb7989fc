package gridengine

import (
	"slices"

	"hpcq/parse/internal/text"
	"hpcq/parse/rules"
)

// doubtQuotaFault allows for a fault in the scheduler of Son of Grid Engine, which qalter -w does not share. If the
// first queue that it tries on a host has a limit that a parallel job exceeds, it takes a quota on slots to be used up
// in the host's other queues too. Their order is known only where their seq_no differ.
func (s *Site) doubtQuotaFault(job *wish, offers []*offer) {
	_, isSonOfGridEngine := s.environments[job.environment]["qsort_args"] // no other has this setting
	if job.slots == 1 || !isSonOfGridEngine {
		return
	}
	tooSmall := map[*execHost][]*offer{}
	for _, o := range offers {
		if o.limitsExceeded > 0 && o.limitsExceeded == o.objections() && o.outage() == "" {
			tooSmall[o.host] = append(tooSmall[o.host], o)
		}
	}
	for _, o := range offers {
		for _, other := range tooSmall[o.host] {
			quota, shared := slotQuotaOfBoth(o, other)
			if shared && !objects(o) && other.sequence() <= o.sequence() {
				o.doubts = append(o.doubts, rules.Unseen{
					What: "whether Grid Engine will pass over queue " + other.queue + ", whose limits it exceeds, " +
						"or wrongly find " + quota.String() + " used up",
					Ask:      "name the queue, with -q " + o.queue,
					Untested: true,
				})
			}
		}
	}
}

func (in *instance) sequence() int { return text.Int(in.settings["seq_no"]).Or(0) }

func slotQuotaOfBoth(one, other *offer) (counter, bool) {
	for _, p := range one.supplies {
		isSame := func(q supply) bool { return q.store == p.store }
		if p.rule != nil && p.consumable == slotsName && slices.ContainsFunc(other.supplies, isSame) {
			return p.counter, true
		}
	}
	return counter{}, false
}
