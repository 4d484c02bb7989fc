// Package waits puts each waiting job in one group, by what the judge finds in its way. It does no I/O.
package waits

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/judge"
)

// Groups has each waiting task of the jobs in exactly one group, the costliest first.
// The running tasks of their arrays are looked for among everyone's.
func Groups(bench *judge.Judge, jobs, everyones []*model.Job, now time.Time) []*model.WaitGroup {
	byID := map[string]*gathering{}
	var found []*gathering
	all, of := kindsOf(bench, jobs, runningTasks(everyones))
	// If the judge's effort runs out, it has gone to the most tasks.
	slices.SortStableFunc(all, func(a, b *alike) int { return cmp.Compare(b.tasks, a.tasks) })
	for _, kind := range all {
		ruling := rule(bench, kind.sample)
		outlook := ruling.Outlook
		if kind.sample.Cause != model.UsageLimit {
			ruling = ruling.ApartFromPrivateLimits()
		}
		obstacle := chief(kind.sample, ruling)
		key := identify(kind.sample, ruling, obstacle)
		id := key.id()
		if byID[id] == nil {
			byID[id] = newGathering(id, key)
			found = append(found, byID[id])
		}
		kind.group = byID[id]
		if key.kind == model.WaitRequest && kind.sample.State == model.Errored {
			kind.refusal = obstacle.Phrase(now)
		}
		seen := finding{job: kind.sample, obstacle: obstacle, doubt: doubt(ruling), outage: outageOf(ruling)}
		kind.group.note(seen, outlook)
	}
	for i, job := range jobs {
		if of[i] != nil {
			of[i].group.add(job, of[i].refusal)
		}
	}
	groups := make([]*model.WaitGroup, len(found))
	for i, group := range found {
		groups[i] = group.finish(now)
	}
	slices.SortStableFunc(groups, model.CompareWaits)
	return groups
}

// rule spares the judge a job that is on hold, whose request does not matter yet.
func rule(bench *judge.Judge, job *model.Job) judge.Ruling {
	if job.State == model.Held && (job.Cause == model.UserHold || job.Cause == model.AdminHold) {
		return judge.Ruling{Outlook: model.Stuck}
	}
	return bench.Job(job)
}

// finding is what is in the way of a job, and of those like it.
type finding struct {
	job      *model.Job
	obstacle judge.Obstacle
	doubt    judge.Obstacle
	outage   judge.Obstacle // nil if there is none in its way
}

// gathering is a group while its jobs are being gathered.
type gathering struct {
	model.WaitGroup
	identity identity
	findings []finding
	users    map[string]bool
}

func newGathering(id string, key identity) *gathering {
	return &gathering{
		WaitGroup: model.WaitGroup{
			ID: id, Kind: key.kind, Name: key.name, Budget: key.budget, Refusals: map[string]string{},
		},
		identity: key,
		users:    map[string]bool{},
	}
}

func (g *gathering) note(found finding, outlook model.Outlook) {
	g.findings = append(g.findings, found)
	if g.Outlook == "" || outlook != model.Starts && g.Outlook != model.Stuck {
		g.Outlook = outlook
	}
}

func (g *gathering) add(job *model.Job, refusal string) {
	if refusal != "" {
		g.Refusals[job.ID] = refusal
	}
	g.Cluster = job.Cluster
	g.Jobs = append(g.Jobs, job)
	g.Tasks += job.Tasks.Or(1)
	g.users[job.User] = true
	if job.Submitted.Known() && (!g.Oldest.Known() || job.Submitted < g.Oldest) {
		g.Oldest = job.Submitted
	}
}

func (g *gathering) finish(now time.Time) *model.WaitGroup {
	g.Users = slices.Sorted(maps.Keys(g.users))
	hosts := g.hosts()
	g.Nodes = slices.Sorted(maps.Keys(hosts))
	g.Summary = g.summary(hosts, now)
	return new(g.WaitGroup) // a copy lets go of the findings
}

// hosts is those that are out of service or reserved, by name. Of the reserved only the names are known.
func (g *gathering) hosts() map[string]*rules.Host {
	hosts := map[string]*rules.Host{}
	seen := map[**rules.Host]bool{} // requests of one shape share a list
	for _, found := range g.findings {
		var out []*rules.Host
		switch o := found.obstacle.(type) {
		case judge.NodesOut:
			out = o.Hosts
		case judge.Waking:
			out = o.Hosts
		case judge.Clearing:
			out = o.Hosts
		case judge.Reserved:
			for _, name := range o.Hosts {
				hosts[name] = nil
			}
			return hosts // every finding has the whole reservation
		}
		if len(out) == 0 || seen[&out[0]] {
			continue
		}
		seen[&out[0]] = true
		for _, host := range out {
			hosts[host.Name] = host
		}
	}
	return hosts
}
