package slurm

import (
	"maps"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// userAudit gathers the limits that win in each way in which a user could submit a job.
type userAudit struct {
	site *Site
	rules.Audit
	found []finding
	won   map[finding]ways
	tried map[model.Limit]ways // by the scope of a QOS or an association
}

// finding is a limit, its owner, and the user or account whose use it has.
type finding struct {
	limit
	owner         model.Limit
	user, account string
}

// ways is some of the QOS and partitions that a job may have.
type ways struct{ qos, queues map[string]bool }

func (w ways) with(h *hearing) ways {
	if w.qos == nil {
		w = ways{qos: map[string]bool{}, queues: map[string]bool{}}
	}
	w.qos[h.Ask.QOS] = true
	w.queues[h.Queue] = true
	return w
}

// auditUser ranks the limits as for a job, so it has just those that a job could meet.
func (s *Site) auditUser(user string) rules.Audit {
	u := userAudit{site: s, won: map[finding]ways{}, tried: map[model.Limit]ways{}}
	accounts := s.accounting.accountsOf(user)
	switch {
	case len(accounts) == 0 && s.config.hidesUsage:
		u.Unseen = []rules.Unseen{{What: "the accounts and limits of " + user + ", which the site keeps private"}}
	case len(accounts) == 0:
		u.Remarks = []string{user + " has no account on this cluster"}
	case s.read[QOSFlagSource] && !s.read[QOSListSource]:
		u.Unseen = []rules.Unseen{s.unseen(QOSListSource, "which of these QOS "+user+" may use")}
	}
	for _, account := range accounts {
		u.hearAccount(user, account)
	}
	for _, f := range u.found {
		u.Lines = append(u.Lines, u.lineOf(f))
	}
	return u.Audit
}

func (u *userAudit) hearAccount(user, account string) {
	s := u.site
	if _, whole := s.accounting.lineage(account); !whole {
		what := "the limits on account " + account + " as a whole, which the site keeps private"
		u.Unseen = append(u.Unseen, rules.Unseen{What: what})
	}
	for i := range s.partitions {
		p := &s.partitions[i]
		own := s.accounting.associationOf(account, user, p.Name)
		if own == nil {
			continue
		}
		for _, qos := range s.qosOpenTo(own) {
			h := &hearing{site: s, partition: p, association: own, traits: s.traitsOf(qos)}
			h.Terms = rules.Terms{Queue: p.Name, Ask: rules.Ask{User: user, Account: account, QOS: qos}}
			h.checkAccountGate()
			if len(h.Refusals) == 0 && p.qos.admits(qos) {
				u.take(h)
			}
		}
	}
}

// qosOpenTo is all of them where the site lets anyone use any, or where that is not known.
func (s *Site) qosOpenTo(a *association) []string {
	list, listed := s.qosLists[a.associationKey]
	if listed && s.read[QOSListSource] && s.config.enforcesQOS {
		return list.allowed
	}
	return orDefault(slices.Sorted(maps.Keys(s.accounting.qos)))
}

func (u *userAudit) take(h *hearing) {
	records := &u.site.accounting
	owners := []model.Limit{h.association.scope()}
	for _, ancestor := range records.ancestry(h.Ask.Account) {
		owners = append(owners, ancestor.scope())
	}
	for _, name := range []string{h.Ask.QOS, h.partition.QOS} {
		if record := records.qos[name]; record != nil {
			owners = append(owners, record.scope())
		}
	}
	for _, owner := range owners {
		u.tried[owner] = u.tried[owner].with(h)
	}
	for _, r := range h.winningLimits() {
		f := finding{limit: r.limit, owner: r.scope, user: r.scope.User, account: r.scope.Account}
		switch r.per {
		case model.PerUser:
			f.user = h.Ask.User
		case model.PerAccount:
			f.account = h.Ask.Account
		}
		if _, seen := u.won[f]; !seen {
			u.found = append(u.found, f)
		}
		u.won[f] = u.won[f].with(h)
	}
}

func (u *userAudit) lineOf(f finding) rules.AuditLine {
	scope := f.owner
	scope.User, scope.Account = f.user, f.account
	line := u.site.lineOf(f.limit, scope)
	// Only a QOS that has had no job leaves the use of such a limit untold.
	isForEach := f.per == model.PerUser || f.per == model.PerAccount
	if isForEach && scope.QOS != "" && !f.used.Known() && !u.site.config.hidesUsage && u.site.enforcesLimits() {
		line.Used = model.Some[int64](0)
	}
	if scope.QOS != "" {
		line.Notes = append(line.Notes, u.site.partitionNote(scope.QOS)...)
	}
	won, tried := u.won[f], u.tried[f.owner]
	line.WinsIn = slices.Sorted(maps.Keys(won.queues))
	line.Notes = slices.Concat(line.Notes,
		exceptions("with QOS ", won.qos, tried.qos), exceptions("in queue ", won.queues, tried.queues))
	return line
}

// exceptions reads "not with QOS high" or "only with QOS double", whichever is shorter. It is empty if there are none.
func exceptions(kind string, won, tried map[string]bool) []string {
	lost := slices.DeleteFunc(slices.Sorted(maps.Keys(tried)), func(name string) bool { return won[name] })
	switch {
	case len(lost) == 0:
		return nil
	case len(lost) <= len(won):
		return []string{"not " + kind + eitherOf(lost)}
	}
	return []string{"only " + kind + eitherOf(slices.Sorted(maps.Keys(won)))}
}
