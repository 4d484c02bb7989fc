package waits

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/judge"
)

// summary says only what is true of the whole group, or else marks it as an example.
func (g *gathering) summary(hosts map[string]*rules.Host, now time.Time) string {
	switch g.Kind {
	case model.WaitRequest, model.WaitClosed, model.WaitError:
		return g.withExample(func(f finding) string { return f.obstacle.Phrase(now) })
	case model.WaitUnknown:
		return g.withExample(func(f finding) string { return schedulersWord(f, now) })
	case model.WaitThrottle, model.WaitLater, model.WaitDependency:
		return g.sentence(g.identity.does) + g.particulars(hosts, now) + g.outageBesides(now)
	}
	return g.sentence(g.identity.does) + g.particulars(hosts, now)
}

// outageBesides tells of an outage that is in the way of some of the jobs too.
func (g *gathering) outageBesides(now time.Time) string {
	at := slices.IndexFunc(g.findings, func(f finding) bool { return f.outage != nil })
	if at < 0 {
		return ""
	}
	return "; besides, for job " + g.findings[at].job.ID + ", " + g.findings[at].outage.Phrase(now)
}

// sentence reads "120 tasks of 4 users wait for licence matlab".
func (g *gathering) sentence(does string) string {
	owners := model.Plural(len(g.Users), "user")
	if len(g.Users) == 1 {
		owners = cmp.Or(g.Users[0], "an unknown user")
	}
	verb, rest, _ := strings.Cut(does, " ")
	if g.Tasks == 1 {
		verb = cmp.Or(map[string]string{"are": "is", "have": "has"}[verb], verb+"s")
	}
	return strings.TrimSpace(model.Plural(g.Tasks, "task") + " of " + owners + " " + verb + " " + rest)
}

func (g *gathering) particulars(hosts map[string]*rules.Host, now time.Time) string {
	switch o := g.findings[0].obstacle.(type) {
	case judge.AtLimit:
		return g.use(o, now)
	case judge.Reserved:
		return g.term(o.Reservation, now)
	case judge.NodesOut, judge.Waking:
		var out []*rules.Host
		for _, name := range g.Nodes {
			out = append(out, hosts[name])
		}
		return ": " + judge.Outages(out)
	case judge.Clearing:
		return g.leavers() + pick.If(o.Overdue, ", which is overdue", "")
	case judge.Later:
		return g.firstStart(now)
	}
	return ""
}

// withExample gives the words for the group's commonest kind of job, and names that job unless they hold for all.
func (g *gathering) withExample(words func(finding) string) string {
	first := words(g.findings[0])
	differs := func(f finding) bool { return words(f) != first }
	if slices.ContainsFunc(g.findings[1:], differs) {
		return g.sentence(g.identity.does) + "; job " + g.findings[0].job.ID + ", for one: " + first
	}
	return g.sentence(cmp.Or(g.identity.brief, g.identity.does)) + ": " + first
}

func schedulersWord(f finding, now time.Time) string {
	said := "the scheduler gives no reason"
	if f.job.Reason != "" {
		said = `the scheduler says "` + f.job.Reason + `"`
	}
	if f.doubt == nil {
		return said
	}
	return said + ", and " + f.doubt.Phrase(now)
}

// use reads ", 2 of 2 in use by alice". Where each user or account has a count of their own, it gives only the limit.
func (g *gathering) use(first judge.AtLimit, now time.Time) string {
	sameValue, sameCount := true, true
	mostReserved := first
	for _, found := range g.findings {
		other, _ := found.obstacle.(judge.AtLimit)
		if len(other.SetAside) > len(mostReserved.SetAside) {
			mostReserved = other
		}
		sameValue = sameValue && other.Value == first.Value
		sameCount = sameCount && other.Used == first.Used && other.Owner == first.Owner &&
			slices.Equal(other.Counts.Users, first.Counts.Users) &&
			slices.Equal(other.Counts.Accounts, first.Counts.Accounts)
	}
	isOneUsers := first.Per == model.PerUser && len(g.Users) > 1
	most := judge.Quantity(first.Resource, first.Value)
	switch {
	case !sameValue:
		return ""
	case !sameCount || isOneUsers:
		return ", " + most + pick.If(first.Per == model.PerAccount, " for each account", " for each")
	}
	used := first.Used.Or(0)
	share := ", " + judge.Quantity(first.Resource, used) + " of " + most
	if first.Renewal != rules.AsJobsEnd {
		return share + " spent" + first.Outlasting()
	}
	return share + " in use" + usedBy(first.Holders, used) + mostReserved.SetAsidePhrase(now)
}

// usedBy names those who hold the most first. A site may hide some of the jobs that the scheduler counts.
func usedBy(holders judge.Holders, used int64) string {
	held := map[string]int64{}
	for _, holder := range holders {
		held[holder.Job.User] += holder.Amount
		used -= holder.Amount
	}
	if len(held) == 0 {
		return ""
	}
	users := slices.Sorted(maps.Keys(held))
	slices.SortStableFunc(users, func(a, b string) int { return cmp.Compare(held[b], held[a]) })
	return pick.If(used > 0, ", in part by ", " by ") + model.Abridge(users, 3)
}

var periodNames = map[time.Duration]string{time.Hour: "hour", 24 * time.Hour: "day", 7 * 24 * time.Hour: "week"}

// term reads ", on c04 until 17:00".
func (g *gathering) term(r rules.Reservation, now time.Time) string {
	var words string
	if len(g.Nodes) > 0 {
		words += ", on " + string(model.JoinHosts(g.Nodes))
	}
	if r.Start > model.TimeOf(now) {
		words += " from " + model.Moment(r.Start, now)
	}
	switch {
	case r.Hidden:
		return words
	case !r.End.Known():
		return words + ", with no end"
	}
	words += " until " + model.Moment(r.End, now)
	if r.Every > 0 {
		words += ", and again every " + cmp.Or(periodNames[r.Every], model.Span(r.Every))
	}
	return words
}

// firstStart is empty unless every job's time is known.
func (g *gathering) firstStart(now time.Time) string {
	var times []model.Time
	for _, found := range g.findings {
		later, isTimed := found.obstacle.(judge.Later)
		if !isTimed {
			return ""
		}
		times = append(times, later.Until)
	}
	first := slices.Min(times)
	return pick.If(first == slices.Max(times), ", at ", ", the first at ") + model.Moment(first, now)
}

// leavers reads " job 1 to finish leaving c02".
func (g *gathering) leavers() string {
	leaving := map[*model.Job]bool{}
	for _, found := range g.findings {
		clearing, _ := found.obstacle.(judge.Clearing)
		for _, job := range clearing.Leaving {
			leaving[job] = true
		}
	}
	jobs := slices.SortedFunc(maps.Keys(leaving), model.CompareIDs)
	return " " + judge.Leavers(jobs) + " to finish leaving " + string(model.JoinHosts(g.Nodes))
}
