package gridengine

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"math"
	"slices"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Audit implements rules.Auditable.
func (b book) Audit(user string) rules.Audit {
	audit := rules.Audit{Unseen: slices.Clone(b.unseen)}
	if !b.hasSettings() {
		return audit
	}
	audit.Lines = slices.Concat(b.quotaLines(user), b.runningJobLines(user), b.stockLines(), b.environmentLines())
	for i := range audit.Lines {
		line := &audit.Lines[i]
		line.Enforced = model.Yes
		// With the settings read, what is unseen is the running jobs.
		if len(b.unseen) > 0 {
			line.Used = model.Opt[int64]{}
		}
	}
	return audit
}

func (s *Site) inUse(of store) model.Opt[int64] { return model.Some(whole(math.Ceil(s.usedOf(of)))) }

// runningJobLines is maxujobs. With no user it is there once for all, and again for each who has jobs running.
func (b book) runningJobLines(user string) []rules.AuditLine {
	most := text.Int(b.scheduling["maxujobs"]).Or(0)
	if most == 0 {
		return nil
	}
	users := []string{user}
	for _, one := range b.running {
		if user == "" {
			users = append(users, one.seat.user)
		}
	}
	var lines []rules.AuditLine
	for _, name := range distinct(users) {
		limit := model.Limit{
			Owner: "maxujobs", Resource: model.RunningJobs, Per: model.PerUser, Value: int64(most), User: name,
		}
		if name != "" {
			limit.Used = b.inUse(seatStore(seat{user: name}, runningJobs))
		}
		lines = append(lines, rules.LineOf(limit))
	}
	return lines
}

// stockLines is the consumables of the whole cell, such as licences.
func (b book) stockLines() []rules.AuditLine {
	var lines []rules.AuditLine
	for _, name := range slices.Sorted(maps.Keys(b.stock)) {
		a := b.attributes[name]
		if a == nil || a.charge == notConsumed || a.isExclusive() {
			continue
		}
		size, isNumber := a.number(b.stock[name])
		if !isNumber || whole(size) == rules.Endless {
			continue
		}
		line := rules.LineOf(model.Limit{
			Owner: a.name, Resource: a.resource(), Per: model.InTotal,
			Value: whole(size), Used: b.inUse(cellStore(a.name)),
		})
		if line.Resource == model.Resource(a.name+" unit") {
			line.Setter = model.SetByLicence
		}
		lines = append(lines, line)
	}
	return lines
}

// environmentLines leaves out those with more slots than the cell has, which can never bind.
func (b book) environmentLines() []rules.AuditLine {
	slots := 0
	for _, in := range b.instances {
		slots += in.slots
	}
	var lines []rules.AuditLine
	for _, name := range slices.Sorted(maps.Keys(b.environments)) {
		most := text.Int(b.environments[name][slotsName]).Or(slots)
		if most >= slots {
			continue
		}
		line := rules.LineOf(model.Limit{
			Owner: name, Resource: model.CPUs, Per: model.InTotal,
			Value: int64(most), Used: b.inUse(seatStore(seat{environment: name}, slotsName)),
		})
		line.Setter = model.SetByEnvironment
		lines = append(lines, line)
	}
	return lines
}

// ReadSubmitLimits reads from qconf -sconf how many jobs the master takes of a user, and of everyone.
func ReadSubmitLimits(r io.Reader, user string) ([]rules.AuditLine, error) {
	global := settings{}
	lines := text.NewLines(r)
	for lines.NextContent() {
		name, value := nextSetting(lines)
		global[name] = value
	}
	if global["max_u_jobs"] == "" {
		return nil, cmp.Or(lines.Err(), errors.New("its output has no max_u_jobs"))
	}
	var found []rules.AuditLine
	for _, limit := range []model.Limit{
		{Owner: "max_u_jobs", Per: model.PerUser, User: user},
		{Owner: "max_jobs", Per: model.InTotal},
	} {
		limit.Resource = model.QueuedJobs
		limit.Value = int64(text.Int(global[limit.Owner]).Or(0))
		line := rules.LineOf(limit)
		line.Tally = &rules.Tally{Started: true, Waiting: true, ArrayIsOne: true}
		if limit.Value > 0 {
			found = append(found, line)
		}
	}
	return found, lines.Err()
}
