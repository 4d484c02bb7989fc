// Package waits puts each waiting job in one group, by what the judge finds in its way. It does no I/O.
package waits

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/judge"
)

// Groups has each waiting task of the jobs in exactly one group, the group with the most tasks first.
func Groups(bench *judge.Judge, jobs []*model.Job, now time.Time) []*model.WaitGroup {
	var found []*gathering
	byIdentity := map[identity]*gathering{}
	for _, job := range jobs {
		if !job.State.Waiting() {
			continue
		}
		ruling := bench.Job(job)
		obstacle := chief(job, ruling)
		key := identify(job, ruling.Queue, obstacle)
		group := byIdentity[key]
		if group == nil {
			group = newGathering(key, obstacle)
			byIdentity[key] = group
			found = append(found, group)
		}
		group.add(job, ruling.Outlook, obstacle)
	}
	groups := make([]*model.WaitGroup, len(found))
	for i, group := range found {
		groups[i] = group.finish(now)
	}
	slices.SortStableFunc(groups, model.CompareWaits)
	return groups
}

// gathering is a group while its jobs are being gathered.
type gathering struct {
	model.WaitGroup
	identity identity
	first    judge.Obstacle // that of its first job
	users    map[string]bool
	nodes    map[string]bool
	accounts map[string]bool
	uses     map[int64]bool // the different amounts of a limit that its jobs find in use
}

func newGathering(key identity, first judge.Obstacle) *gathering {
	return &gathering{
		WaitGroup: model.WaitGroup{ID: key.id(), Kind: key.kind, Name: key.name, Outlook: model.Starts},
		identity:  key,
		first:     first,
		users:     map[string]bool{},
		nodes:     map[string]bool{},
		accounts:  map[string]bool{},
		uses:      map[int64]bool{},
	}
}

func (g *gathering) add(job *model.Job, outlook model.Outlook, obstacle judge.Obstacle) {
	g.Cluster = job.Cluster
	g.Jobs = append(g.Jobs, job)
	g.Tasks += job.Tasks.Or(1)
	g.users[job.User] = true
	if job.Submitted.Known() && (!g.Oldest.Known() || job.Submitted < g.Oldest) {
		g.Oldest = job.Submitted
	}
	if outlook != model.Starts && g.Outlook != model.Stuck {
		g.Outlook = outlook
	}
	switch o := obstacle.(type) {
	case judge.AtLimit:
		g.accounts[job.Account] = true
		g.uses[o.Used.Or(0)] = true
	case judge.NodesOut:
		for _, host := range o.Hosts {
			g.nodes[host.Name] = true
		}
	case judge.Waking:
		for _, host := range o.Hosts {
			g.nodes[host.Name] = true
		}
	case judge.Reserved:
		for _, name := range o.Hosts {
			g.nodes[name] = true
		}
	}
}

func (g *gathering) finish(now time.Time) *model.WaitGroup {
	g.Users = slices.Sorted(maps.Keys(g.users))
	g.Nodes = slices.Sorted(maps.Keys(g.nodes))
	owners := pick.If(len(g.Users) == 1, cmp.Or(g.Users[0], "an unknown user"), model.Plural(len(g.Users), "user"))
	g.Summary = model.Plural(g.Tasks, "task") + " of " + owners + " " + g.predicate(now)
	return &g.WaitGroup
}
