package gridengine

import (
	"slices"
	"strings"

	"hpcq/parse/rules"
)

// namesHost reports whether a host, a pattern or a "@group" takes in a host.
func (s *Site) namesHost(name, host string) answer {
	if !strings.HasPrefix(name, "@") {
		return surely(matchesHost(name, host))
	}
	found := surely(false)
	if !s.hasSettings() {
		found = maybe
	}
	for _, group := range s.groupNames {
		if matches(name, group) {
			found = max(found, s.groupHas(group, host))
		}
	}
	return found
}

func (s *Site) groupHas(group, host string) answer {
	members := s.groupMembers[group]
	switch {
	case members.hosts[host]:
		return yes
	case members.partial:
		return maybe
	}
	return no
}

// members is the hosts of a group, and of the groups within it.
type members struct {
	hosts   map[string]bool
	partial bool // some group was not read
}

func (s *Site) membersOf(group string) members {
	all := members{hosts: map[string]bool{}}
	seen := map[string]bool{}
	for names := []string{group}; len(names) > 0; names = names[1:] {
		name := names[0]
		inner, read := s.hostGroups[name]
		switch {
		case !strings.HasPrefix(name, "@"):
			all.hosts[name] = true
		case !read:
			all.partial = true
		case !seen[name]:
			seen[name] = true
			names = append(names, inner...)
		}
	}
	return all
}

// listHas reports whether an access list has a user, by name or by a Unix "@group".
func (s *Site) listHas(list, user string) answer {
	entries, read := s.accessLists[list]
	if !read {
		return maybe
	}
	found := no
	for _, entry := range entries {
		if group, isGroup := strings.CutPrefix(entry, "@"); isGroup {
			found = max(found, s.isInGroup(user, group))
		} else if entry == user {
			return yes
		}
	}
	return found
}

// isInGroup goes by the primary group. A job may be submitted under another, and some forks look at them all.
func (s *Site) isInGroup(user, group string) answer {
	if user != s.user || len(s.unixGroups) == 0 {
		return maybe
	}
	switch slices.Index(s.unixGroups, group) {
	case 0:
		return yes
	case -1:
		return no
	}
	return maybe
}

func (s *Site) anyListHas(lists []string, user string) answer {
	found := no
	for _, list := range lists {
		found = max(found, s.listHas(list, user))
	}
	return found
}

// checkUser holds a job to the lists of those who may, and who may not, use what owner names.
func (s *Site) checkUser(owner string, allowed, denied []string, user string, out *findings) {
	admitted := yes
	if len(allowed) > 0 {
		admitted = s.anyListHas(allowed, user)
	}
	excluded := s.anyListHas(denied, user)
	switch {
	case excluded == yes:
		lists := slices.DeleteFunc(slices.Clone(denied), func(list string) bool { return s.listHas(list, user) != yes })
		out.refuse(rules.UserGate, owner, " shuts out access list "+lists[0]+", and "+user+" is on it", "")
	case admitted == no:
		out.refuse(rules.UserGate, owner, " is only for access list "+either(allowed)+", and "+user+" is not on it", "")
	case admitted == maybe || excluded == maybe:
		lists := slices.Concat(allowed, denied)
		out.doubt("whether "+user+" is on access list "+either(lists), "run qconf -su "+strings.Join(lists, ","))
	}
}

// checkAccess holds a job to the access lists and projects of a queue, a host or a parallel environment.
func (s *Site) checkAccess(owner string, object settings, job *wish, out *findings) {
	s.checkUser(owner, object.list("user_lists"), object.list("xuser_lists"), job.user, out)
	projects := object.list("projects")
	switch {
	case slices.Contains(object.list("xprojects"), job.project):
		out.refuse(rules.AccountGate, owner, " shuts out project "+job.project, "give it another project, with -P")
	case len(projects) > 0 && !slices.Contains(projects, job.project):
		has := "has none"
		if job.project != "" {
			has = "is of project " + job.project
		}
		out.refuse(rules.AccountGate, owner, " is only for project "+either(projects)+", and this job "+has,
			"give it -P "+projects[0]+" if you are in that project")
	}
}

// checkProject does for a job that has yet to be submitted what qsub would do.
func (s *Site) checkProject(job *wish, out *findings) {
	owner := "project " + job.project
	project, read := s.projects[job.project]
	switch {
	case job.project == "" || job.projectChecked || !s.hasSettings():
	case !slices.Contains(s.projectNames, job.project):
		out.refuse(rules.AccountGate, owner, " does not exist", "choose one that qconf -sprjl lists")
	case !read:
		out.doubt("who may use "+owner, "run qconf -sprj "+job.project)
	default:
		s.checkUser(owner, project.list("acl"), project.list("xacl"), job.user, out)
	}
}

// either reads "a, b or c".
func either(names []string) string {
	const most = 4
	switch last := len(names) - 1; {
	case last >= most:
		return strings.Join(names[:most], ", ") + " or others"
	case last > 0:
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}
