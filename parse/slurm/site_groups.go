package slurm

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/rules"
)

// Groups names the Unix groups that partitions and reservations are kept for.
func (s *Site) Groups() []string {
	var groups []string
	for _, p := range s.partitions {
		groups = append(groups, p.groups.allowed...)
	}
	for _, r := range s.reservations {
		groups = append(groups, r.groups.allowed...)
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// SetGroups gives all the groups of one user, which GroupSource cannot: it leaves out a user's first group,
// and a directory service may list no members at all.
func (s *Site) SetGroups(user string, groups []string) {
	s.groupsOf = map[string][]string{user: groups}
}

func (s *Site) readGroups(r io.Reader) error {
	s.members = map[string][]string{}
	s.groupNames = map[string]string{}
	lines := text.NewLines(r)
	for lines.NextContent() {
		if fields := strings.Split(lines.Text, ":"); len(fields) == 4 {
			s.members[fields[0]] = commaList(fields[3])
			s.groupNames[fields[2]] = fields[0]
		}
	}
	return lines.Err()
}

// inGroup reports whether a job's owner is in one of the groups, and whether that is known.
func (s *Site) inGroup(ask rules.Ask, groups []string) (member, known bool) {
	own, known := s.groupsOf[ask.User]
	submittedUnder := cmp.Or(s.groupNames[ask.Own[ownGroup]], ask.Own[ownGroup])
	member = slices.ContainsFunc(groups, func(group string) bool {
		return group == submittedUnder || slices.Contains(own, group) || slices.Contains(s.members[group], ask.User)
	})
	return member, member || known
}
