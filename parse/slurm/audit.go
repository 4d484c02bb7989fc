package slurm

import (
	"cmp"
	"maps"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Audit implements rules.Auditable.
func (s *Site) Audit(user string) rules.Audit {
	var audit rules.Audit
	switch {
	case s.read[ConfigSource] && !s.config.hasDatabase:
		audit.Remarks = []string{"this site has no accounting database, and so no limits of QOS or accounts"}
	case !s.read[UsageSource]:
		audit.Unseen = []rules.Unseen{s.unseen(UsageSource, "the limits of QOS and accounts")}
	default:
		audit = s.auditAccounting(user)
	}
	if !s.read[LicenceSource] {
		audit.Unseen = append(audit.Unseen, s.unseen(LicenceSource, "the licences"))
		return audit
	}
	for _, name := range slices.Sorted(maps.Keys(s.licences)) {
		audit.Lines = append(audit.Lines, s.licenceLine(s.licences[name]))
	}
	return audit
}

// licenceLine keeps those that are reserved apart from those in use, which may be the same ones.
func (s *Site) licenceLine(stock licence) rules.AuditLine {
	line := rules.LineOf(model.Limit{
		Resource: licenceResource(stock.name), Per: model.InTotal, Value: stock.total, Used: model.Some(stock.used),
	})
	inForce, _ := s.setAside(stock)
	for _, part := range inForce {
		line.Notes = append(line.Notes, part.String())
	}
	return line
}

func (s *Site) auditAccounting(user string) rules.Audit {
	var audit rules.Audit
	if user == "" {
		audit = s.auditEveryone()
	} else {
		audit = s.auditUser(user)
	}
	if !s.read[QOSFlagSource] {
		const what = "the flags of each QOS, and the limits for each user of one that has had no job"
		audit.Unseen = append(audit.Unseen, s.unseen(QOSFlagSource, what))
	}
	enforced := model.AnswerOf(s.config.enforcesLimits)
	switch {
	case !s.read[ConfigSource]:
		enforced = model.Unsure
		audit.Unseen = append(audit.Unseen, s.unseen(ConfigSource, "whether the site enforces these limits"))
	case enforced == model.No:
		audit.Remarks = append(audit.Remarks, "this site does not enforce the limits of QOS and accounts")
	}
	for i := range audit.Lines {
		audit.Lines[i].Enforced = enforced
	}
	return audit
}

// lineOf is a limit with the owner and the holder that the scope names.
func (s *Site) lineOf(l limit, scope model.Limit) rules.AuditLine {
	line := rules.LineOf(l.in(scope))
	switch queues := s.partitionsWithQOS(scope.QOS); {
	case scope.QOS != "" && len(queues) > 0:
		line.Jobs.QOS, line.Jobs.Queues = nil, queues
	case scope.QOS == "" && scope.User == "":
		line.Jobs.Accounts = s.accounting.family(scope.Account)
	}
	if l.measure == minutesAhead && l.per != model.PerJob {
		line.Notes = []string{"counts the time that running jobs have left"}
	}
	switch {
	case l.measure == minutesSpent:
		s.markBudget(&line, scope.QOS)
	case !s.enforcesLimits():
		leaveToTally(&line)
	}
	return line
}

func (s *Site) markBudget(line *rules.AuditLine, qos string) {
	line.Budget = true
	if !s.read[ConfigSource] {
		return
	}
	line.Notes = []string{"a budget; " + s.renewalWords(qos)}
	line.StopsJobs = s.config.enforcesLimits && !s.config.safe
	if line.StopsJobs {
		line.Notes = append(line.Notes, "running jobs are stopped when it is spent")
	}
}

// renewalWords says how a budget of a QOS, or with none of an account, comes back.
func (s *Site) renewalWords(qos string) string {
	if s.config.budgetRenewal == rules.ByAnAdmin || s.traitsOf(qos).flagged("NoDecay") {
		return "only an admin renews it"
	}
	return s.config.budgetPace
}

// leaveToTally drops a use that Slurm counts only where it enforces limits, and shows as zero elsewhere.
func leaveToTally(line *rules.AuditLine) {
	line.Used = model.Opt[int64]{}
	countable := []model.Resource{model.CPUs, model.GPUs, model.Memory, model.RunningJobs, model.QueuedJobs}
	isOfEachAccount := line.Per == model.PerAccount && line.Account == ""
	isOnEachJob := model.Limit{Per: line.Per}.OnRequest()
	if slices.Contains(countable, line.Resource) && !isOfEachAccount && !isOnEachJob {
		line.Tally = &rules.Tally{Started: true, Waiting: line.Resource == model.QueuedJobs}
	}
}

// auditEveryone lists all that is set. Which of two limits wins depends on the job.
func (s *Site) auditEveryone() rules.Audit {
	var audit rules.Audit
	userByNumber := map[string]string{}
	for _, a := range s.accounting.inOrder {
		userByNumber[a.uid] = a.user
		for _, l := range a.binding() {
			audit.Lines = append(audit.Lines, s.lineOf(l, a.scope()))
		}
	}
	for _, q := range s.accounting.qosInOrder {
		lines := s.linesOfQOS(q, userByNumber)
		for i := range lines {
			lines[i].Notes = append(lines[i].Notes, s.partitionNote(q.name)...)
		}
		audit.Lines = append(audit.Lines, lines...)
	}
	if s.config.hidesUsage && s.isSaved { // a live cluster is asked whether the user is exempt
		audit.Remarks = []string{"this site shows only its admins the limits of other users and of whole accounts"}
	}
	return audit
}

// linesOfQOS gives a limit for each user or account once, and again for each that uses some of it.
func (s *Site) linesOfQOS(q *qosRecord, userByNumber map[string]string) []rules.AuditLine {
	var lines []rules.AuditLine
	for _, r := range (&hearing{site: s, partition: &partition{}}).limitsOfQOS(q.name) {
		if r.per == model.PerUser || r.per == model.PerAccount {
			r.used = model.Opt[int64]{}
		}
		lines = append(lines, s.lineOf(r.limit, q.scope()))
	}
	addInUse := func(limits []limit, scope model.Limit) {
		for _, l := range limits {
			if l.used.Or(0) > 0 && s.enforcesLimits() {
				lines = append(lines, s.lineOf(l, scope))
			}
		}
	}
	for _, account := range slices.Sorted(maps.Keys(q.byAccount)) {
		addInUse(q.byAccount[account], model.Limit{QOS: q.name, Account: account})
	}
	for _, holder := range slices.Sorted(maps.Keys(q.byUser)) {
		addInUse(q.byUser[holder], model.Limit{QOS: q.name, User: cmp.Or(userByNumber[holder], holder)})
	}
	return lines
}

func (s *Site) partitionNote(qos string) []string {
	queues := s.partitionsWithQOS(qos)
	if len(queues) == 0 {
		return nil
	}
	return []string{"for every job in queue " + eitherOf(queues)}
}
