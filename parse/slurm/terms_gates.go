package slurm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/rules"
)

// identify settles the account and the QOS that the job runs under, and whether its owner may use them.
func (h *hearing) identify() {
	h.identifyAccount()
	h.identifyQOS()
	h.traits = h.site.traitsOf(h.Ask.QOS)
}

func (s *Site) traitsOf(qos string) qosTraits {
	if traits, known := s.qosTraits[qos]; known && s.read[QOSFlagSource] {
		return traits
	}
	return qosTraits{usageFactor: 1}
}

func (h *hearing) identifyAccount() {
	site, user := h.site, h.Ask.User
	if !site.read[UsageSource] || user == "" {
		if site.config.enforcesLimits || site.config.enforcesAssociations && !h.identityAccepted {
			h.miss(UsageSource, "the limits of its account and QOS")
		}
		return
	}
	h.Ask.Account = cmp.Or(h.Ask.Account, site.accounting.defaultAccounts[user])
	h.association = site.accounting.associationOf(h.Ask.Account, user, h.Queue)
	accounts := site.accounting.accountsOf(user)
	mayBeHidden := len(accounts) == 0 && (site.config.hidesUsage || h.submitted)
	switch {
	case h.association != nil || !site.config.enforcesAssociations:
	case mayBeHidden:
		h.Unseen = append(h.Unseen, rules.Unseen{What: "the accounts of " + user + ", which the site keeps private"})
	case len(accounts) == 0:
		h.refuse(rules.UserGate, "the cluster", user+" has no account on this cluster")
	case slices.Contains(accounts, h.Ask.Account):
		h.refuse(rules.AccountGate, "account "+h.Ask.Account,
			fmt.Sprintf("%s may use account %s only in other queues than %s", user, h.Ask.Account, h.Queue))
	default:
		h.refuse(rules.AccountGate, "account "+h.Ask.Account,
			fmt.Sprintf("%s may use account %s, and not %s", user, eitherOf(accounts), h.Ask.Account))
	}
}

func (a *accounting) accountsOf(user string) []string {
	return slices.Compact(slices.Sorted(slices.Values(a.accountsByUser[user])))
}

func (h *hearing) identifyQOS() {
	site := h.site
	if h.association == nil || h.identityAccepted {
		return
	}
	allowed, listed := site.qosLists[h.association.associationKey]
	if !listed || !site.read[QOSListSource] {
		if site.config.enforcesQOS || site.config.enforcesLimits && h.Ask.QOS == "" {
			unseen := site.unseen(QOSListSource, "which QOS "+h.Ask.User+" has in account "+h.Ask.Account)
			h.Unseen = append(h.Unseen, unseen)
		}
		return
	}
	h.Ask.QOS = cmp.Or(h.Ask.QOS, allowed.byDefault())
	switch owner := "QOS " + h.Ask.QOS; {
	case site.accounting.qos[h.Ask.QOS] == nil:
		h.refuse(rules.QOSGate, owner, "there is no "+owner)
	case site.config.enforcesQOS && !hasWord(allowed.allowed, h.Ask.QOS):
		const format = "%s may use QOS %s in account %s, and not %s"
		h.refuse(rules.QOSGate, owner,
			fmt.Sprintf(format, h.Ask.User, eitherOf(allowed.allowed), h.Ask.Account, h.Ask.QOS))
	}
}

func (l qosList) byDefault() string {
	if l.usual == "" && len(l.allowed) == 1 {
		return l.allowed[0]
	}
	return cmp.Or(l.usual, "normal")
}

// checkGates applies the partition's rules on who may use it.
func (h *hearing) checkGates() {
	p := h.partition
	// A draining partition takes no more jobs, and still starts those that it has.
	switch state := strings.ToLower(p.RawState); {
	case state == "drain" && h.submitted, state == "up":
	default:
		closed := rules.Closed(p.Name, state)
		closed.AtSubmission = state == "drain" || state == "inactive"
		if state == "drain" {
			closed.Words = h.queue() + " is draining, and takes no new jobs"
		}
		h.Refusals = append(h.Refusals, closed)
	}
	if p.rootOnly && !h.submitted && h.Ask.User != "root" {
		h.refuse(rules.UserGate, h.queue(), h.queue()+" takes only jobs that root submits")
	}
	if h.Ask.Reservation == "" && p.needsReservation {
		h.refuse(rules.ReservationGate, h.queue(), h.queue()+" takes only jobs that have a reservation")
	}
	if h.Ask.Reservation == "" && h.traits.flagged("RequiresReservation") {
		h.refuse(rules.ReservationGate, "QOS "+h.Ask.QOS, "QOS "+h.Ask.QOS+" is only for jobs that have a reservation")
	}
	h.checkAccountGate()
	// An open QOS has been reported as unseen.
	qosIsKnown := h.Ask.QOS != "" || h.submitted
	if qosIsKnown && !p.qos.admits(h.Ask.QOS) {
		h.refuse(rules.QOSGate, h.queue(), h.queue()+p.qos.refusal("QOS", h.Ask.QOS))
	}
	h.checkGroupGate()
}

// refusal reads " takes only account physics, and this job's is bio".
func (a access) refusal(kind, own string) string {
	if len(a.allowed) == 0 {
		return " does not take " + kind + " " + own
	}
	has := pick.If(own == "", "this job has none", "this job's is "+own)
	return " takes only " + kind + " " + eitherOf(a.allowed) + ", and " + has
}

func (h *hearing) checkAccountGate() {
	site, gate, account := h.site, h.partition.accounts, h.Ask.Account
	isOld := site.read[ConfigSource] && site.config.release < release2302
	switch {
	case len(gate.allowed)+len(gate.denied) == 0:
		return
	case site.read[ConfigSource] && !isOld && !site.config.enforcesAssociations:
		return // the lists are then ignored
	}
	names, whole := site.accounting.lineage(account)
	if isOld {
		names, whole = []string{account}, true
	}
	isNamed := slices.ContainsFunc(names, func(name string) bool {
		return hasWord(gate.allowed, name) || hasWord(gate.denied, name)
	})
	switch {
	case !isNamed && !whole:
		h.miss(UsageSource, "whether "+h.queue()+" takes account "+account+" by way of an account above it")
	case !gate.admits(names...):
		h.refuseAtLaunch(rules.AccountGate, h.queue()+gate.refusal("account", account))
	}
}

// lineage names an account and those above it, and reports whether they reach the top.
func (a *accounting) lineage(account string) (names []string, whole bool) {
	names = []string{account}
	for _, ancestor := range a.ancestry(account) {
		if ancestor.parent == "" {
			return names, true
		}
		names = append(names, ancestor.parent)
	}
	return names, false
}

func (h *hearing) checkGroupGate() {
	groups := h.partition.groups.allowed
	if len(groups) == 0 || h.Ask.User == "root" {
		return
	}
	switch member, known := h.site.inGroup(h.Ask, groups); {
	case !known:
		owner := cmp.Or(h.Ask.User, "its owner")
		h.miss(GroupSource, "whether "+owner+" is in group "+eitherOf(groups)+", as "+h.queue()+" requires")
	case !member:
		const format = "%s is only for group %s, which %s is not in"
		h.refuseAtLaunch(rules.UserGate, fmt.Sprintf(format, h.queue(), eitherOf(groups), h.Ask.User))
	}
}

// refuseAtLaunch is for the partition's gates that select_nodes checks, and backfill does not.
func (h *hearing) refuseAtLaunch(gate rules.Gate, words string) {
	h.Refusals = append(h.Refusals, rules.Refusal{Gate: gate, Owner: h.queue(), Words: words, AtLaunch: true})
}
