package rules

import (
	"slices"
	"strings"

	"hpcq/parse/model"
)

// Plain is the Book of a site whose queues, nodes and limits are all that there is to know.
// Every limit binds, and none overrules another.
type Plain struct {
	QueueList []model.Queue
	Nodes     []model.Node
	Limits    []model.Limit
	// Reservations each have their hosts whole, and no job names one.
	Reservations []model.Reservation
}

// Queues implements Book.
func (p Plain) Queues() []string {
	var names []string
	for _, queue := range p.QueueList {
		if !queue.Routes {
			names = append(names, queue.Name)
		}
	}
	return names
}

// Terms implements Book. A job that names no queue goes to the default one or, without that, may run in any.
func (p Plain) Terms(ask Ask) []Terms {
	names := ask.Queues
	usual := slices.IndexFunc(p.QueueList, func(queue model.Queue) bool { return queue.Default })
	switch {
	case len(names) > 0:
	case usual >= 0:
		names = []string{p.QueueList[usual].Name}
	default:
		names = p.Queues()
	}
	var all []Terms
	for _, name := range names {
		at := slices.IndexFunc(p.QueueList, func(queue model.Queue) bool { return queue.Name == name })
		if at < 0 {
			all = append(all, NoSuchQueue(name, ask))
		} else {
			all = append(all, p.termsIn(p.QueueList[at], ask))
		}
	}
	return all
}

// NoSuchQueue is the terms of a queue that the site does not have.
func NoSuchQueue(name string, ask Ask) Terms {
	refusal := Refusal{Gate: QueueMissing, Owner: "queue " + name, Words: "there is no queue " + name}
	return Terms{Queue: name, Ask: ask, Refusals: []Refusal{refusal}, HostsUnseen: true}
}

// Closed is the refusal of a queue that starts no jobs. state is the scheduler's word for that.
func Closed(queue, state string) Refusal {
	owner := "queue " + queue
	return Refusal{Gate: QueueClosed, Owner: owner, Words: owner + " is " + state + ", and starts no jobs"}
}

func (p Plain) termsIn(queue model.Queue, ask Ask) Terms {
	terms := Terms{Queue: queue.Name, Ask: ask}
	if queue.State != model.QueueUp {
		terms.Refusals = []Refusal{Closed(queue.Name, queue.State.String())}
	}
	for _, limit := range slices.Concat(queue.Limits, p.Limits) {
		if binds(limit, ask, queue) {
			terms.Bounds = append(terms.Bounds, boundOf(limit, ask, queue))
		}
	}
	for _, node := range model.NodesOf(queue.Name, p.Nodes) {
		terms.Hosts = append(terms.Hosts, HostOf(node, queue.Name))
	}
	for _, r := range p.Reservations {
		terms.Reservations = append(terms.Reservations, Reservation{
			Name: r.Name, Start: r.Start, End: r.End, Hosts: r.Hosts, Maintenance: r.Maintenance,
			For: r.Audience(3),
		})
	}
	return terms
}

func binds(limit model.Limit, ask Ask, queue model.Queue) bool {
	covers := func(scope, name string) bool { return scope == "" || scope == name }
	hasQOS := covers(limit.QOS, ask.QOS) || limit.QOS == queue.QOS
	return hasQOS && covers(limit.User, ask.User) && covers(limit.Account, ask.Account) &&
		covers(limit.Queue, queue.Name)
}

func boundOf(limit model.Limit, ask Ask, queue model.Queue) Bound {
	bound := Bound{Limit: limit, Asked: ask.Total(limit.Resource)}
	bound.Stock = strings.HasSuffix(string(limit.Resource), " licence")
	if limit.Resource == model.WallTime && ask.Unlimited {
		bound.Asked = Endless
	}
	if limit.Per == model.PerUser || limit.User != "" {
		bound.Counts.Users = []string{ask.User}
	}
	if limit.Account != "" {
		bound.Counts.Accounts = []string{ask.Account}
	}
	switch {
	case limit.Queue != "" || limit.QOS != "" && limit.QOS == queue.QOS:
		bound.Counts.Queues = []string{queue.Name}
	case limit.QOS != "":
		bound.Counts.QOS = []string{limit.QOS}
	}
	return bound
}

// HostOf is a node's CPUs, GPUs and memory in one queue. Memory that it does not report is not held against a job.
func HostOf(node *model.Node, queue string) *Host {
	size, free := node.Size(queue), node.OnceCleared().Free(queue)
	host := &Host{
		Name:     node.Name,
		Size:     Amounts{model.CPUs: int64(size.CPUs), model.GPUs: int64(size.GPUs), model.Memory: Endless},
		Used:     Amounts{model.CPUs: int64(size.CPUs - free.CPUs), model.GPUs: int64(size.GPUs - free.GPUs)},
		Occupied: node.CPUsUsed.Or(0) > 0,
	}
	host.Completing = node.Completing
	if node.Memory.Known() {
		host.Size[model.Memory] = int64(size.Memory)
		host.Used[model.Memory] = int64(size.Memory - free.Memory)
	}
	if !node.State.Usable() {
		host.Service = OutOfService
		host.Outage = node.State.String()
		if node.Reason != "" {
			host.Outage += ": " + node.Reason
		}
	}
	return host
}
