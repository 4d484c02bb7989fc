package gridengine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// quotaLines lists the limits of each rule that could bind the user, or with no user of every rule.
func (b book) quotaLines(user string) []rules.AuditLine {
	inUse := b.quotaCountersInUse(user)
	var lines []rules.AuditLine
	for _, set := range b.quotas {
		reached, miscounted := b.rulesReached(set, user), b.rulesMiscounted(set)
		for _, rule := range set.rules {
			if user != "" && reached[rule] == no {
				continue
			}
			for _, line := range b.linesOfRule(rule, user, inUse[rule]) {
				if reached[rule] == maybe {
					line.Notes = append(line.Notes, "it may not bind "+user)
				}
				if miscounted[rule] && (user == "" || line.User == "" || reached[rule] == maybe) {
					line.Used = model.Opt[int64]{}
				}
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// rulesReached tries the set on every seat that a job of the user could have.
func (b book) rulesReached(set *quotaSet, user string) map[*quotaRule]answer {
	reached := map[*quotaRule]answer{}
	if user == "" {
		return reached
	}
	projects, environments := []string{""}, []string{""}
	if slices.ContainsFunc(set.rules, func(r *quotaRule) bool { return r.projects.narrows() }) {
		projects = append(projects, b.projectNames...)
	}
	if slices.ContainsFunc(set.rules, func(r *quotaRule) bool { return r.environments.narrows() }) {
		environments = slices.AppendSeq(environments, maps.Keys(b.environments))
	}
	for _, in := range b.instances {
		for _, project := range projects {
			for _, environment := range environments {
				found, binds := b.counterOf(set, seat{user, project, environment, in.queue, in.host.name})
				reached[found.rule] = max(reached[found.rule], binds)
			}
		}
	}
	return reached
}

// rulesMiscounted is those that may, or may not, count some running job.
func (b book) rulesMiscounted(set *quotaSet) map[*quotaRule]bool {
	miscounted := map[*quotaRule]bool{}
	for _, one := range b.running {
		found, binds := b.counterOf(set, one.seat)
		if binds != maybe {
			continue
		}
		// If that rule does not take the job, a later one may.
		for _, rule := range set.rules[slices.Index(set.rules, found.rule):] {
			miscounted[rule] = true
		}
	}
	return miscounted
}

// quotaCountersInUse leaves out those that are another user's own.
func (b book) quotaCountersInUse(user string) map[*quotaRule][]counter {
	counters := map[counter]bool{}
	for of := range b.use {
		if of.rule != nil && (user == "" || of.user == "" || of.user == user) {
			counters[of.counter] = true
		}
	}
	byName := func(a, b counter) int {
		return cmp.Or(cmp.Compare(a.user, b.user), cmp.Compare(a.String(), b.String()))
	}
	byRule := map[*quotaRule][]counter{}
	for _, c := range slices.SortedFunc(maps.Keys(counters), byName) {
		byRule[c.rule] = append(byRule[c.rule], c)
	}
	return byRule
}

// linesOfRule gives a limit for each host, queue or the like once, and again for each that uses some of it.
func (b book) linesOfRule(rule *quotaRule, user string, inUse []counter) []rules.AuditLine {
	general := rule.counterOf(seat{user: user})
	hasOneCounter := !rule.countsEachPlace() && (user != "" || !rule.users.each)
	var lines []rules.AuditLine
	for _, name := range slices.Sorted(maps.Keys(rule.limits)) {
		a := cmp.Or(b.attributes[name], &attribute{name: name})
		line := b.quotaLine(general, a, rule.limits[name])
		line.Notes = append(line.Notes, rule.conditions(user)...)
		if !hasOneCounter {
			line.Used = model.Opt[int64]{}
		}
		lines = append(lines, line)
		for _, c := range inUse {
			if !hasOneCounter && b.usedOf(store{c, a.name}) > 0 {
				lines = append(lines, b.quotaLine(c, a, rule.limits[name]))
			}
		}
	}
	return lines
}

func (b book) quotaLine(c counter, a *attribute, formula string) rules.AuditLine {
	line := rules.AuditLine{Allowance: model.Allowance{
		Setter: model.SetByQuota, Name: c.rule.name, Resource: a.resource(), User: c.user,
		Per: pick.If(c.rule.users.each, model.PerUser, model.InTotal),
	}}
	if only := c.rule.onlyUser(); only != "" {
		line.User, line.Per = only, model.PerUser
	}
	if place := strings.TrimPrefix(c.String(), "quota "+c.rule.name); place != "" {
		line.Notes = []string{strings.TrimSpace(place)}
	}
	if c.queue != "" {
		line.Queues = []string{c.queue}
	}
	most, isNumber := b.limitOn(cmp.Or(b.hosts[c.host], &execHost{}), a, formula)
	if isNumber && !a.isText() && whole(most) < rules.Endless {
		line.Limit = model.Some(whole(most))
	} else {
		line.Notes = append(line.Notes, a.name+"="+formula)
	}
	if a.kind == "TIME" {
		line.Resource = pick.If(a.name == "h_rt", model.WallTime, model.Resource(a.name+" second"))
	}
	if a.charge == notConsumed || a.isExclusive() {
		line.Per = model.PerJob
	} else {
		line.Used = b.inUse(store{c, a.name})
	}
	return line
}

func (f filter) narrows() bool { return len(f.some)+len(f.except) > 0 }

// onlyUser is the one user whom the rule is about, if it names no others, no list and no pattern.
func (r *quotaRule) onlyUser() string {
	if len(r.users.some) != 1 || r.users.each || strings.ContainsAny(r.users.some[0], "@*?[") {
		return ""
	}
	return r.users.some[0]
}

func (r *quotaRule) countsEachPlace() bool {
	return r.projects.each || r.environments.each || r.queues.each || r.hosts.each
}

// conditions says which jobs the rule is about, but for what the line's own User or Per says.
func (r *quotaRule) conditions(user string) []string {
	var phrases []string
	add := func(f filter, preposition, noun string) {
		if !f.narrows() {
			return
		}
		phrase := preposition + pick.If(f.each, " each ", " any ") + noun
		if len(f.some) > 0 && !slices.Contains(f.some, "*") {
			phrase = preposition + pick.If(f.each, " each "+noun+" of ", " "+noun+" ") + strings.Join(f.some, ", ")
		}
		if len(f.except) > 0 {
			phrase += " but " + strings.Join(f.except, ", ")
		}
		phrases = append(phrases, phrase)
	}
	takesAll := slices.Equal(r.users.some, []string{"*"}) && len(r.users.except) == 0
	if !takesAll && r.onlyUser() == "" && (user == "" || !r.users.each) {
		add(r.users, "for", "user")
	}
	add(r.projects, "for", "project")
	add(r.environments, "in", "parallel environment")
	add(r.queues, "in", "queue")
	add(r.hosts, "on", "host")
	return phrases
}
