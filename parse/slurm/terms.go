package slurm

import (
	"cmp"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Terms implements rules.Book. A job that names several partitions or QOS gets terms for each pair.
func (s *Site) Terms(ask rules.Ask) []rules.Terms {
	if !s.read[PartitionSource] {
		return nil
	}
	var all []rules.Terms
	var hearings []*hearing
	for _, name := range orDefault(ask.Queues) {
		p := s.partition(name)
		if p == nil {
			all = append(all, rules.NoSuchQueue(cmp.Or(name, "by default"), ask))
			continue
		}
		for _, qos := range orDefault(commaList(ask.QOS)) {
			hearings = append(hearings, s.hear(ask, p, qos))
		}
	}
	s.refuseTogether(hearings)
	for _, h := range hearings {
		all = append(all, h.Terms)
	}
	return append(all, s.siblingTerms(ask)...)
}

// orDefault stands an empty name in for an empty list.
func orDefault(names []string) []string {
	if len(names) == 0 {
		return []string{""}
	}
	return names
}

// hearing works out the terms of one request in one partition, under one QOS.
type hearing struct {
	rules.Terms
	site      *Site
	partition *partition
	// submitted says that Slurm has taken the job. It checks some rules only then.
	submitted bool
	// identityAccepted says that it has taken it with this account and QOS.
	identityAccepted bool

	association *association // nil if there is none, or it is not known
	traits      qosTraits    // of the job's QOS
	roster                   // behind Hosts
	need        need
}

func (s *Site) hear(ask rules.Ask, p *partition, qos string) *hearing {
	accepted, submitted := ask.Own[ownAccepted]
	h := &hearing{
		Terms:            rules.Terms{Queue: p.Name, Ask: ask.Clone()},
		site:             s,
		partition:        p,
		submitted:        submitted,
		identityAccepted: accepted == ask.Account+"/"+ask.QOS,
	}
	h.Ask.Queues = []string{p.Name}
	h.Ask.QOS = qos
	if !s.read[ConfigSource] {
		h.miss(ConfigSource, "which of the site's limits are enforced")
	}
	h.identify()
	h.checkGates()
	h.findHosts()
	h.applyReservations()
	h.fillInRequest()
	h.boundByPartition()
	h.boundByAccounting()
	h.boundByLicences()
	h.checkSpread()
	return h
}

func (h *hearing) miss(source Source, what string) {
	h.Unseen = append(h.Unseen, h.site.unseen(source, what))
}

func (h *hearing) refuse(gate rules.Gate, owner, words string) {
	h.Refusals = append(h.Refusals, rules.Refusal{Gate: gate, Owner: owner, Words: words})
}

func (h *hearing) queue() string { return "queue " + h.partition.Name }

// refuseTogether is for a site where sbatch refuses a job that any one of its partitions would.
func (s *Site) refuseTogether(hearings []*hearing) {
	at := slices.IndexFunc(hearings, (*hearing).breaksPartitionRule)
	if !s.config.everyPartitionAtOnce || at < 0 || hearings[at].submitted {
		return
	}
	refusing := hearings[at].queue()
	for _, h := range hearings {
		if h.partition != hearings[at].partition {
			h.Refusals = append(h.Refusals, rules.Refusal{
				Gate:   rules.RequestGate,
				Owner:  refusing,
				Words:  refusing + " would not take it, and this site takes a job only if all its queues would",
				Remedy: "leave out " + refusing,
			})
		}
	}
}

func (h *hearing) breaksPartitionRule() bool {
	refuses := func(r rules.Refusal) bool { return r.Owner == h.queue() && r.Gate != rules.QueueClosed }
	isBroken := func(b rules.Bound) bool {
		return b.Owner == h.queue() && b.Per == model.PerJob && b.Doubt == nil && !b.Minimum && b.Asked > b.Value
	}
	return slices.ContainsFunc(h.Refusals, refuses) || slices.ContainsFunc(h.Bounds, isBroken)
}

// siblingTerms stands for the other clusters of a federation, any one of which may start the job.
func (s *Site) siblingTerms(ask rules.Ask) []rules.Terms {
	isThisCluster := func(name string) bool { return name == s.config.cluster }
	others := slices.DeleteFunc(commaList(ask.Own[ownSiblings]), isThisCluster)
	if len(others) == 0 {
		return nil
	}
	unseen := rules.Unseen{
		What: "the rules of cluster " + eitherOf(others) + ", where the job waits too",
		Ask:  "run squeue --federation --sibling",
	}
	return []rules.Terms{{
		Queue: strings.Join(ask.Queues, ","), Ask: ask, HostsUnseen: true, Unseen: []rules.Unseen{unseen},
	}}
}
