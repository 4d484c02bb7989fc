package pbs

import (
	"cmp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// answer is whether something holds, as far as can be told.
type answer uint8

const (
	no answer = iota
	yes
	unsure
)

func answerOf(holds bool) answer {
	if holds {
		return yes
	}
	return no
}

// accessList is entries such as "alice", "+bob@*.example.org" or "-carol". The first that matches decides,
// and a sign alone is for everyone else.
type accessList []string

func (list accessList) admits(matches func(entry string) answer) answer {
	otherwise := no
	for _, entry := range list {
		name := strings.TrimLeft(entry, "+-")
		verdict := answerOf(!strings.HasPrefix(entry, "-"))
		if name == "" {
			otherwise = verdict
			continue
		}
		switch matches(name) {
		case yes:
			return verdict
		case unsure:
			return unsure
		}
	}
	return otherwise
}

// whom reads "takes only user carol", or "does not take this user" for a list that names exceptions.
func (list accessList) whom(noun string) string {
	isException := func(entry string) bool { return entry[0] == '-' || entry == "+" }
	if len(list) == 0 || slices.ContainsFunc(list, isException) {
		return "is closed to this " + noun
	}
	names := make([]string, len(list))
	for i, entry := range list {
		names[i] = strings.TrimPrefix(entry, "+")
	}
	if len(names) > 1 {
		noun += "s"
	}
	return "takes only " + noun + " " + model.Abridge(names, 3)
}

// addAccess checks a queue's lists of users, groups and hosts. The server's own have let hpcq in, so they pass.
func (s *site) addAccess(queue *level, terms *rules.Terms) {
	ask := terms.Ask
	host := cmp.Or(ask.Own[ownHost], s.loginHost)
	check := func(noun string, list accessList, matches func(string) answer) {
		switch list.admits(matches) {
		case no:
			words := queue.owner + " " + list.whom(noun)
			terms.Refusals = append(terms.Refusals, queue.refusal(rules.UserGate, words))
		case unsure:
			what := "whether the list of " + noun + "s of " + queue.owner + " takes it in"
			ask := "run qstat -Q -f " + shellescape.Quote(queue.id)
			terms.Unseen = append(terms.Unseen, rules.Unseen{What: what, Ask: ask})
		}
	}
	if queue.is("acl_user_enable") {
		check("user", queue.list("acl_users"), func(entry string) answer { return matchUser(entry, ask.User, host) })
	}
	if queue.is("acl_group_enable") {
		check("group", queue.list("acl_groups"), func(entry string) answer { return s.isMember(ask.User, entry) })
	}
	if queue.is("acl_host_enable") {
		hosts := queue.list("acl_hosts")
		if len(hosts) == 0 {
			hosts = []string{s.server.id}
		}
		check("submit host", hosts, func(entry string) answer { return matchHost(entry, host) })
	}
}

func matchUser(entry, user, host string) answer {
	name, hostPattern, hasHost := strings.Cut(entry, "@")
	switch {
	case user == "":
		return unsure
	case name != user:
		return no
	case !hasHost:
		return yes
	}
	return matchHost(hostPattern, host)
}

// matchHost is never sure of a miss, since the server may know a host by another name than the host's own.
func matchHost(pattern, host string) answer {
	domain, isWild := strings.CutPrefix(strings.ToLower(pattern), "*")
	if isWild && strings.HasSuffix(strings.ToLower(host), domain) || sameShortName(pattern, host) {
		return yes
	}
	return unsure
}

func sameShortName(a, b string) bool {
	a, _, _ = strings.Cut(a, ".")
	b, _, _ = strings.Cut(b, ".")
	return strings.EqualFold(a, b)
}

// groupsOf is nil if they are not known.
func (s *site) groupsOf(user string) []string {
	if user != s.user {
		return nil
	}
	return s.groups
}

func (s *site) isMember(user, group string) answer {
	groups := s.groupsOf(user)
	if groups == nil {
		return unsure
	}
	return answerOf(slices.Contains(groups, group))
}

func (l *level) namesGroups() bool {
	isOnGroups := func(limit entityLimit) bool { return limit.entity == groupEntity }
	return l.is("acl_group_enable") || slices.ContainsFunc(l.limits, isOnGroups)
}

func (l *level) namesHosts() bool {
	return l.is("acl_host_enable") || l.is("acl_user_enable") && strings.Contains(l.get("acl_users"), "@")
}
