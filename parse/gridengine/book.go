package gridengine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// book is a Site that has been read. This file chooses the queue instances and parallel environments for a job.
type book struct {
	*Site
	names    []string
	disabled map[string]bool // on all their hosts, and not just by drains of those
}

// Queues implements rules.Book.
func (b book) Queues() []string { return b.names }

// Terms implements rules.Book. Those that come nearest to taking the job are first.
func (b book) Terms(ask rules.Ask) []rules.Terms {
	job := b.wishOf(ask)
	slots := max(1, int(ask.Total(model.CPUs)))
	serial := b.laidOut(job, layout{slots: 1, perHost: 1})
	wanted, refusal := b.instancesFor(serial)
	var drafts []draft
	switch {
	case len(wanted) == 0:
		drafts = []draft{refused(strings.Join(ask.Queues, ","), ask, refusal)}
	case slots == 1 && ask.Own[ownEnvironment] == "":
		drafts = b.draftsFor(serial, wanted)
	case !b.hasSettings():
		drafts = b.draftsFor(b.laidOut(job, layout{environment: "*", slots: slots}), wanted)
	default:
		drafts = b.parallelDrafts(job, slots, wanted)
	}
	slices.SortStableFunc(drafts, func(a, b draft) int {
		return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(b.offered, a.offered))
	})
	all := make([]rules.Terms, len(drafts))
	for i, d := range drafts {
		all[i] = d.Terms
		all[i].Unseen = slices.Concat(b.unseen, d.Unseen)
	}
	return all
}

// instancesFor is those that the job names with -q, or with -l hostname or qname. With none, the refusal says why.
func (b book) instancesFor(job *wish) ([]*instance, rules.Refusal) {
	isUnnamed := func(in *instance) bool { return !b.isNamed(in, job.ask.Queues) }
	named := slices.DeleteFunc(slices.Clone(b.instances), isUnnamed)
	if len(named) == 0 {
		return nil, b.noInstance(job.ask.Queues)
	}
	host, namesHost := job.asksFor("hostname")
	queue, namesQueue := job.asksFor("qname")
	named = slices.DeleteFunc(named, func(in *instance) bool {
		return namesHost && host.allows(host.value, in.host.name) == no ||
			namesQueue && queue.allows(queue.value, in.queue) == no
	})
	unmet := host
	if !namesHost {
		unmet = queue
	}
	if len(named) > 0 {
		return named, rules.Refusal{}
	}
	return nil, rules.Refusal{
		Gate:   rules.RequestGate,
		Words:  "it asks for " + unmet.String() + ", which is not among the queues and hosts that it may use",
		Remedy: "change or leave out -l " + unmet.name,
	}
}

func (b book) noInstance(queues []string) rules.Refusal {
	asked := either(queues)
	name, _, _ := strings.Cut(asked, "@")
	switch {
	case asked == "":
		return rules.Refusal{Gate: rules.QueueClosed, Words: "no queue has any hosts"}
	case slices.Contains(b.names, asked):
		owner := "queue " + asked
		return rules.Refusal{Gate: rules.QueueClosed, Owner: owner, Words: owner + " has no hosts"}
	case slices.Contains(b.names, name):
		words := "there is no queue instance " + asked
		return rules.Refusal{Gate: rules.QueueMissing, Owner: "queue " + name, Words: words}
	}
	return rules.NoSuchQueue(asked, rules.Ask{}).Refusals[0]
}

// isNamed takes "all.q", "all.q@n1", "*@@group" and the like. A job that names none may use any.
func (b book) isNamed(in *instance, patterns []string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
		queue, host, namesHost := strings.Cut(pattern, "@")
		return matches(cmp.Or(queue, "*"), in.queue) && (!namesHost || b.namesHost(host, in.host.name) != no)
	})
}

// parallelDrafts tries each parallel environment that the job could have. One that names none would have to take any.
func (b book) parallelDrafts(job wish, slots int, wanted []*instance) []draft {
	pattern := cmp.Or(job.ask.Own[ownEnvironment], "*")
	offering := map[string][]*instance{}
	for _, in := range wanted {
		for _, name := range in.settings.list("pe_list") {
			if matches(pattern, name) {
				offering[name] = append(offering[name], in)
			}
		}
	}
	if len(offering) == 0 {
		return []draft{refused(queuesOf(wanted), job.ask, b.noEnvironment(job.ask, wanted))}
	}
	var drafts []draft
	for _, name := range slices.Sorted(maps.Keys(offering)) {
		l, misfit := b.layoutIn(name, job.ask, slots)
		if misfit.Words == "" {
			drafts = append(drafts, b.draftsFor(b.laidOut(job, l), offering[name])...)
		} else {
			drafts = append(drafts, refused(queuesOf(offering[name]), job.ask, misfit))
		}
	}
	return drafts
}

func (b book) noEnvironment(ask rules.Ask, wanted []*instance) rules.Refusal {
	var offered []string
	for _, in := range wanted {
		offered = append(offered, in.settings.list("pe_list")...)
	}
	refusal := rules.Refusal{Gate: rules.RequestGate, Words: "no queue offers "}
	if len(ask.Queues) > 0 {
		refusal.Words = "queue " + queuesOf(wanted) + " does not offer "
	}
	name := ask.Own[ownEnvironment]
	switch {
	case name == "":
		refusal.Words += "a parallel environment, which it takes to have more than one CPU"
	case len(offered) > 0:
		refusal.Words += "parallel environment " + name
		refusal.Remedy = "give -pe " + either(distinct(offered)) +
			" instead, or have an admin add " + name + " to a pe_list"
	default:
		refusal.Words += "parallel environment " + name
		refusal.Remedy = "leave out -pe, or have an admin add " + name + " to a queue's pe_list"
	}
	return refusal
}

// layoutIn follows a parallel environment's allocation rule, for the fewest slots that the job would accept.
func (b book) layoutIn(environment string, ask rules.Ask, slots int) (layout, rules.Refusal) {
	l := layout{environment: environment, slots: slots}
	rule := b.environments[environment]["allocation_rule"]
	owner := "parallel environment " + environment
	misfit := rules.Refusal{Gate: rules.RequestGate, Owner: owner}
	accepted := readSlotRange(ask.Own[ownSlotRange])
	if accepted.least(1) != slots {
		accepted = slotRange{{from: slots, to: slots}}
	}
	switch fixed := text.Int(rule).Or(0); {
	case fixed > 0 && accepted.least(fixed) == 0:
		misfit.Words = fmt.Sprintf("%s gives exactly %d slots on each host, and this job asks for %d",
			owner, fixed, slots)
		misfit.Remedy = fmt.Sprintf("ask for a multiple of %d slots", fixed)
	case fixed > 0:
		l.slots = accepted.least(fixed)
		l.perHost = fixed
	case rule == "$pe_slots" && ask.MinNodes > 1:
		misfit.Words = owner + " keeps a job on one host"
	case rule == "$pe_slots":
		l.perHost = slots
	}
	return l, misfit
}

// queuesOf reads "all.q,long.q".
func queuesOf(instances []*instance) string {
	names := make([]string, len(instances))
	for i, in := range instances {
		names[i] = in.queue
	}
	return strings.Join(distinct(names), ",")
}
