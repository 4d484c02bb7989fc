package judge

import (
	"fmt"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Phrase implements Obstacle.
func (o NoFit) Phrase(time.Time) string {
	short := o.Shortfall
	switch {
	case o.Cap == nil:
		return short.phrase(o.Queue)
	case short.Shortage == TooLittle && short.Resource == o.Cap.Resource:
		needed := short.Resource.Amount(short.Needed)
		return o.Cap.String() + ", and this job needs " + needed + " on one" + doubted(o.Cap.Doubt)
	}
	return o.Cap.String() + ", so " + short.phrase(o.Queue) + doubted(o.Cap.Doubt)
}

// Phrase implements Obstacle.
func (o Busy) Phrase(now time.Time) string {
	if o.Bypass == nil {
		return o.inUsePhrase(now)
	}
	return o.inUsePhrase(now) + "; other nodes have room, but " + o.Bypass.Phrase(now)
}

func (o Busy) inUsePhrase(now time.Time) string {
	phrase := o.Shortfall.phrase(o.Queue)
	if o.Lacks != o.Shortfall.Resource {
		phrase += ", for want of " + Plural(o.Lacks)
	}
	if o.Cap != nil {
		phrase = o.Cap.String() + ", and any that are in use may count against that: " + phrase
	}
	if len(o.Holders) == 0 {
		return phrase
	}
	held := pick.If(o.Shortfall.Resource == "", "; the nodes are in use by ", "; the rest is held by ")
	if len(o.Holders) > 1 {
		return phrase + held + o.Holders.named()
	}
	return phrase + held + o.Holders.named() + until(o.Holders.release(1), now)
}

func (s Shortfall) phrase(queue string) string {
	free := pick.If(s.OfFree, " free", "")
	node := "node"
	if !s.Wants.IsZero() {
		node = "node with " + s.Wants.String()
	}
	switch {
	case s.Exclusive:
		return "it needs whole nodes to itself, and too few in queue " + queue + " are idle"
	case s.Host != "" && s.Shortage == TooLittle:
		const format = "it needs %s on node %s, which has %s%s"
		return fmt.Sprintf(format, s.Resource.Amount(s.Needed), s.Host, Quantity(s.Resource, s.Most), free)
	case s.Host != "" && s.Shortage == NoLabel:
		return "it asks for node " + s.Host + ", which the rest of its request rules out"
	}
	switch s.Shortage {
	case NoHosts:
		return "queue " + queue + " has no nodes"
	case NamedHost:
		return "it asks for node " + s.Host + ", which queue " + queue + " cannot give it"
	case NoLabel:
		return "queue " + queue + " has no " + node + " that it may use"
	case NotTogether:
		return fmt.Sprintf("no one %s in queue %s has all that it needs%s at once", node, queue, free)
	case TooLittle:
		const format = "it needs %s on a %s, and the most%s on any in queue %s is %s"
		among := queue + pick.If(s.OfSuitable, " that could run it", "")
		return fmt.Sprintf(format, s.Resource.Amount(s.Needed), node, free, among, Quantity(s.Resource, s.Most))
	case TooFewHosts:
		return fmt.Sprintf("it needs %d nodes, and queue %s has %d with enough%s", s.Needed, queue, s.Most, free)
	}
	where := "queue " + queue
	if s.MaxNodes > 0 {
		where = "on " + model.Plural(s.MaxNodes, "node") + " " + where
	}
	if s.Resource == "" {
		const format = "each of its %d parts must fit on one node, and %s has%s room for %d"
		return fmt.Sprintf(format, s.Needed, where, free, s.Most)
	}
	needed := s.Resource.Amount(s.Needed)
	return fmt.Sprintf("it needs %s, and %s has %s%s for it", needed, where, Quantity(s.Resource, s.Most), free)
}

// Phrase implements Obstacle.
func (o NodesOut) Phrase(time.Time) string {
	return "it needs nodes that are out of service: " + Outages(o.Hosts)
}

// Phrase implements Obstacle.
func (o Waking) Phrase(time.Time) string {
	return "it needs nodes that have to be started first: " + Outages(o.Hosts)
}

// Outages reads "cn[01-06] down: power supply; cn09 draining".
func Outages(hosts []*rules.Host) string {
	var reasons []string // in the order of their first hosts
	names := map[string][]string{}
	for _, host := range hosts {
		if names[host.Outage] == nil {
			reasons = append(reasons, host.Outage)
		}
		names[host.Outage] = append(names[host.Outage], host.Name)
	}
	const most = 3
	var lines []string
	for _, reason := range reasons[:min(len(reasons), most)] {
		lines = append(lines, strings.TrimSpace(string(model.JoinHosts(names[reason]))+" "+reason))
	}
	if len(reasons) > most {
		lines = append(lines, "and more")
	}
	return strings.Join(lines, "; ")
}

// Phrase implements Obstacle.
func (o Reserved) Phrase(now time.Time) string {
	what := pick.If(o.Maintenance, "maintenance ", "reservation ") + o.Called()
	hosts := string(model.JoinHosts(o.Hosts))
	switch {
	case o.Means == model.Stuck && o.Every > 0:
		return fmt.Sprintf("%s takes %s every %s, and the job is longer than the gaps", what, hosts,
			model.Span(o.Every))
	case o.Means == model.Stuck:
		return what + " takes " + hosts + ", and has no end"
	case o.Start <= model.TimeOf(now):
		return what + " has " + hosts + " until " + model.Moment(o.End, now)
	}
	const format = "it would run into %s, on %s from %s to %s"
	phrase := fmt.Sprintf(format, what, hosts, model.Moment(o.Start, now), model.Moment(o.End, now))
	if o.Within > 0 {
		phrase += "; under " + model.Span(o.Within) + " it could start now"
	}
	return phrase
}
