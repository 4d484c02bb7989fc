package gridengine

import (
	"cmp"
	"strconv"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// quotaSet is a resource quota set. Of its rules, only the first that takes in a job binds it.
type quotaSet struct {
	name    string
	enabled bool
	rules   []*quotaRule
}

// quotaRule is one "limit" line.
type quotaRule struct {
	name                                         string // "set/rule"
	users, projects, environments, queues, hosts filter
	limits                                       map[string]string
}

// filter picks what a rule is about. The zero filter takes all.
type filter struct {
	some, except []string
	each         bool // in braces: the limit is for each of them, and not for all together
}

func (s *Site) addQuota(set *quotaSet) {
	if set.enabled {
		s.quotas = append(s.quotas, set)
	}
}

func (q *quotaSet) set(name, value string) {
	switch name {
	case "name":
		q.name = value
	case "enabled":
		q.enabled = strings.EqualFold(value, "true")
	case "limit":
		q.rules = append(q.rules, q.readRule(value))
	}
}

// readRule reads "name big users {*} hosts @big,!n7 to slots=8".
func (q *quotaSet) readRule(line string) *quotaRule {
	parts := map[string]string{}
	for words := strings.Fields(line); len(words) > 1; words = words[2:] {
		parts[words[0]] = words[1]
	}
	return &quotaRule{
		name:         q.name + "/" + cmp.Or(parts["name"], strconv.Itoa(len(q.rules)+1)),
		users:        readFilter(parts["users"]),
		projects:     readFilter(parts["projects"]),
		environments: readFilter(parts["pes"]),
		queues:       readFilter(parts["queues"]),
		hosts:        readFilter(parts["hosts"]),
		limits:       assignments(parts["to"]),
	}
}

func readFilter(list string) filter {
	f := filter{each: strings.HasPrefix(list, "{")}
	for _, item := range items(strings.Trim(list, "{}")) {
		if name, negated := strings.CutPrefix(item, "!"); negated {
			f.except = append(f.except, name)
		} else {
			f.some = append(f.some, name)
		}
	}
	return f
}

// takes reports whether the filter takes in a name. Not even "*" takes in a job's lack of a project or environment.
func (f filter) takes(name string, covers func(item, name string) answer) answer {
	among := func(list []string) answer {
		found := no
		for _, item := range list {
			found = max(found, min(surely(name != ""), covers(item, name)))
		}
		return found
	}
	if len(f.some) == 0 {
		return among(f.except).not()
	}
	return min(among(f.some), among(f.except).not())
}

// seat is a job in a queue instance, as a quota sees it.
type seat struct{ user, project, environment, queue, host string }

// counter is one sum that a rule keeps. Its seat has only those parts that the rule counts each of.
type counter struct {
	rule *quotaRule
	seat
}

// counterOf is where a set counts a job. With "maybe" that is not known, and with "no" the set does not bind it.
func (s *Site) counterOf(set *quotaSet, job seat) (counter, answer) {
	named := func(pattern, name string) answer { return surely(matches(pattern, name)) }
	namesUser := func(item, user string) answer {
		if list, isList := strings.CutPrefix(item, "@"); isList {
			return s.listHas(list, user)
		}
		return named(item, user)
	}
	for _, rule := range set.rules {
		binds := min(
			rule.users.takes(job.user, namesUser),
			rule.projects.takes(job.project, named),
			rule.environments.takes(job.environment, named),
			rule.queues.takes(job.queue, named),
			rule.hosts.takes(job.host, s.namesHost),
		)
		if binds != no {
			return rule.counterOf(job), binds
		}
	}
	return counter{}, no
}

func (r *quotaRule) counterOf(job seat) counter {
	own := func(f filter, name string) string {
		if f.each {
			return name
		}
		return ""
	}
	return counter{rule: r, seat: seat{
		user:        own(r.users, job.user),
		project:     own(r.projects, job.project),
		environment: own(r.environments, job.environment),
		queue:       own(r.queues, job.queue),
		host:        own(r.hosts, job.host),
	}}
}

// String reads "quota fair/1 on host n7".
func (c counter) String() string {
	name := "quota " + c.rule.name
	for _, part := range [][2]string{
		{" for project ", c.project}, {" for parallel environment ", c.environment},
		{" in queue ", c.queue}, {" on host ", c.host},
	} {
		if part[1] != "" {
			name += part[0] + part[1]
		}
	}
	return name
}

func (c counter) per() model.Per {
	if c.user != "" {
		return model.PerUser
	}
	return model.InTotal
}

var formulaTerm = lazy.Compile(`([+-]?)([^+-]+)`)

// limitOn works out a limit on a host. One such as "$num_proc*2-1" goes by the host's values.
func (s *Site) limitOn(host *execHost, limited *attribute, formula string) (float64, bool) {
	if !strings.Contains(formula, "$") {
		return limited.number(formula)
	}
	var sum float64
	for _, term := range formulaTerm.FindAllStringSubmatch(formula, -1) {
		product := 1.0
		for factor := range strings.SplitSeq(term[2], "*") {
			value, ok := s.factorOn(host, factor)
			if !ok {
				return 0, false
			}
			product *= value
		}
		if term[1] == "-" {
			product = -product
		}
		sum += product
	}
	return sum, true
}

func (s *Site) factorOn(host *execHost, factor string) (float64, bool) {
	name, isValue := strings.CutPrefix(factor, "$")
	if !isValue {
		return text.Float(factor)
	}
	a := s.attributes[name]
	if a == nil || !host.values[a.name].isFixed(a.name) {
		return 0, false
	}
	return a.number(host.values[a.name].text)
}
