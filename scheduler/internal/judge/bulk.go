package judge

import (
	"encoding/binary"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// A whole queue has far fewer shapes of request than requests, which differ in their owners and times too.
// So a Judge InBulk places each shape once, and counts its effort in hosts that it has had to look at.
const (
	maxEffort = 600_000
	// termsEffort is what the terms of one request in one queue cost, beside any hosts that are made for them.
	termsEffort = 20
)

// bulk is what a Judge InBulk remembers.
type bulk struct {
	effort  int
	crowds  map[string][]*crowd // by queue and reservations
	holders map[holding]Holders
	byUser  map[string][]rules.Entry // the running jobs; made when first needed
}

// holding names the running jobs that count against a limit.
type holding struct {
	resource                     model.Resource
	users, accounts, qos, queues string
}

func newBulk() *bulk { return &bulk{crowds: map[string][]*crowd{}, holders: map[holding]Holders{}} }

func (b *bulk) isSpent() bool { return b != nil && b.effort > maxEffort }

// sharedRoom is room, worked out once for the requests that differ in nothing that it looks at.
func (j *Judge) sharedRoom(terms rules.Terms) []Obstacle {
	if j.bulk == nil {
		return j.room(terms)
	}
	j.bulk.effort += termsEffort
	all := j.bulk.crowdOf(terms)
	shape := j.shapeOf(terms)
	obstacles, known := all.rooms[shape]
	if !known {
		few := all.sampleFor(terms)
		j.bulk.effort += len(few.hosts)
		terms.Hosts = few.hosts
		terms.Reservations = few.reservations
		obstacles = all.restored(j.room(terms), few)
		all.rooms[shape] = obstacles
	}
	return obstacles
}

func (b *bulk) crowdOf(terms rules.Terms) *crowd {
	key := shapeKey(nil).words(terms.Queue, terms.Where)
	for _, r := range terms.Reservations {
		key = key.words(r.Name).numbers(int64(r.Start), int64(len(r.Hosts)))
	}
	known := b.crowds[string(key)]
	if at := slices.IndexFunc(known, func(c *crowd) bool { return c.sharesHosts(terms.Hosts) }); at >= 0 {
		return known[at]
	}
	b.effort += len(terms.Hosts)
	isEqual := func(c *crowd) bool { return slices.EqualFunc(c.hosts, terms.Hosts, sameHost) }
	if at := slices.IndexFunc(known, isEqual); at >= 0 {
		return known[at]
	}
	// A Book may give each user hosts of their own, and then the latest are as likely to come again as any.
	const mostKept = 16
	made := newCrowd(terms.Hosts, terms.Reservations)
	b.crowds[string(key)] = append(known[max(0, len(known)-mostKept):], made)
	return made
}

// shapeOf is all that room goes by, apart from the crowd. Of the job's time, that is only what it clashes with.
func (j *Judge) shapeOf(terms rules.Terms) string {
	ask := terms.Ask
	key := make(shapeKey, 0, 256).words(ask.On...).words(ask.NotOn...)
	key = key.numbers(int64(ask.MinNodes), int64(ask.MaxNodes), int64(ask.PiecesPerNode))
	key = key.flags(ask.Exclusive, terms.InOrder).amounts(ask.PerNode).amounts(ask.Spread)
	for _, piece := range ask.Pieces {
		key = append(key, 'p').numbers(int64(piece.Count)).amounts(piece.Needs).words(piece.Wants.String())
	}
	for _, bound := range terms.Bounds {
		if bound.Per == model.PerNode || bound.Pooled {
			key = append(key, 'b').words(bound.Owner, string(bound.Resource)).numbers(bound.Value)
			key = key.flags(bound.Minimum, bound.Pooled, bound.Doubt != nil)
		}
	}
	for _, r := range terms.Reservations {
		key = append(key, 'r').flags(j.overlaps(ask, r), j.endsBefore(ask, r), leavesNoGap(ask, r))
	}
	return string(key)
}

// shapeKey is values, each list of them after its length.
type shapeKey []byte

func (k shapeKey) numbers(values ...int64) shapeKey {
	for _, value := range values {
		k = binary.AppendVarint(k, value)
	}
	return k
}

func (k shapeKey) words(words ...string) shapeKey {
	k = k.numbers(int64(len(words)))
	for _, word := range words {
		k = append(k.numbers(int64(len(word))), word...)
	}
	return k
}

func (k shapeKey) flags(flags ...bool) shapeKey {
	var bits int64
	for place, isSet := range flags {
		if isSet {
			bits |= 1 << place
		}
	}
	return k.numbers(bits)
}

func (k shapeKey) amounts(amounts rules.Amounts) shapeKey {
	resources := make([]model.Resource, 0, 8)
	for resource := range amounts {
		resources = append(resources, resource)
	}
	slices.Sort(resources)
	k = k.numbers(int64(len(resources)))
	for _, resource := range resources {
		k = k.words(string(resource)).numbers(amounts[resource])
	}
	return k
}

// holdersIn is those in a scope that have some of the resource.
func (j *Judge) holdersIn(resource model.Resource, scope rules.Scope) Holders {
	if j.bulk == nil {
		return holdersOf(j.running, resource, scope.Has)
	}
	joined := func(names []string) string { return strings.Join(names, "\x00") }
	key := holding{resource, joined(scope.Users), joined(scope.Accounts), joined(scope.QOS), joined(scope.Queues)}
	holders, known := j.bulk.holders[key]
	if !known {
		holders = holdersOf(j.runningOf(scope.Users), resource, scope.Has)
		j.bulk.holders[key] = holders
	}
	return holders
}

// runningOf is running jobs that take in those of the users, or with none everyone's.
func (j *Judge) runningOf(users []string) []rules.Entry {
	if len(users) != 1 {
		return j.running
	}
	if j.bulk.byUser == nil {
		j.bulk.byUser = map[string][]rules.Entry{}
		for _, entry := range j.running {
			j.bulk.byUser[entry.Job.User] = append(j.bulk.byUser[entry.Job.User], entry)
		}
	}
	return j.bulk.byUser[users[0]]
}
