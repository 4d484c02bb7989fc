package pbs

import (
	"cmp"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Audit implements rules.Auditable.
func (s *site) Audit(user string) rules.Audit {
	var audit rules.Audit
	if s.missed[ServerPart] != nil || s.server.id == "" {
		audit.Unseen = append(audit.Unseen, s.unseen(ServerPart, "the server's own limits", "run qstat -B -f"))
	}
	if s.torque {
		const what = "the limits of Torque's scheduler, such as Maui or Moab"
		audit.Unseen = append(audit.Unseen, rules.Unseen{What: what, Ask: "run showconfig"})
	}
	if s.missed[GroupsPart] != nil {
		audit.Unseen = append(audit.Unseen, s.unseen(GroupsPart, "the groups of "+user, "run id -Gn "+user))
	}
	for _, setter := range append([]*level{s.server}, s.queues...) {
		if s.isClosedTo(setter, user) {
			continue
		}
		for _, limit := range setter.limits {
			if user == "" || s.mayBind(setter, limit, user) {
				audit.Lines = append(audit.Lines, s.lineOf(setter, limit, user))
			}
		}
		audit.Lines = append(audit.Lines, s.stockLines(setter)...)
	}
	return audit
}

// isClosedTo also leaves out the queue of a maintenance, which is for no user's jobs.
func (s *site) isClosedTo(setter *level, user string) bool {
	if setter == s.server {
		return false
	}
	terms := rules.Terms{Ask: rules.Ask{User: user}}
	s.addAccess(setter, &terms)
	isMaintenance := setter.isReservation() && strings.HasPrefix(setter.id, "M")
	return isMaintenance || user != "" && len(terms.Refusals) > 0
}

// mayBind takes in every project, since a job may name any.
func (s *site) mayBind(setter *level, limit entityLimit, user string) bool {
	bindsGroup := func(group string) bool { return setter.binds(limit, group) }
	switch groups := s.groupsOf(user); limit.entity {
	case userEntity:
		return setter.binds(limit, user)
	case groupEntity:
		return groups == nil || slices.ContainsFunc(groups, bindsGroup)
	}
	return true
}

func (s *site) lineOf(setter *level, limit entityLimit, user string) rules.AuditLine {
	bound := s.boundOf(setter, limit, rules.Ask{})
	if limit.entity == userEntity {
		bound.Per = model.PerUser
		bound.User = cmp.Or(limit.name, user)
	}
	line := rules.LineOf(bound.Limit)
	if setter == s.server {
		line.Name = "server"
	}
	tally := &rules.Tally{Started: !limit.onlyWaiting, Waiting: limit.stage == onQueued}
	switch {
	case limit.onlyWaiting:
		line.Notes = []string{"counts waiting jobs"}
	case limit.stage == onQueued && limit.resource != model.QueuedJobs:
		line.Notes = []string{"counts waiting and running jobs"}
	}
	switch {
	case limit.entity == userEntity:
		tally.NotOf = setter.usersWithOwn(limit)
		line.Tally = tally
	case limit.entity != allEntity:
		line.Jobs = model.JobScope{}
		line.Notes = append(line.Notes, "PBS does not tell its use")
	case !line.Used.Known():
		line.Tally = tally
	}
	return line
}

// usersWithOwn is those for whom a limit of their own overrules this one.
func (l *level) usersWithOwn(limit entityLimit) []string {
	var users []string
	for _, other := range l.limits {
		if other.entity == userEntity && other.name != "" && !l.binds(limit, other.name) {
			users = append(users, other.name)
		}
	}
	return users
}

// stockLines is resources_available, as addStock holds a job to it.
func (s *site) stockLines(setter *level) []rules.AuditLine {
	var lines []rules.AuditLine
	for _, name := range setter.available.names() {
		resource, value, isAmount := measure(name, setter.available[name])
		if !isAmount || resource == model.Nodes || resource == model.WallTime {
			continue
		}
		line := s.lineOf(setter, entityLimit{entity: allEntity, resource: resource, value: value}, "")
		if setter == s.server && !isBuiltIn(resource) && !resource.InBytes() {
			line.Setter, line.Name = model.SetByLicence, name
		}
		if own := s.reservationOf(setter); own != nil {
			line.Notes = append(line.Notes, "the size of reservation "+own.listed.Name)
		}
		lines = append(lines, line)
	}
	return lines
}
