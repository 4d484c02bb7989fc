package slurm

import (
	"io"
	"maps"
	"slices"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// measure is what a limit counts of its resource.
type measure uint8

const (
	atOnce       measure = iota
	minutesSpent         // a budget: the resource times the minutes that it has been held
	minutesAhead         // the resource times the minutes that jobs may yet hold it
)

// limitKind is one of Slurm's settings. Of two limits of one kind on one resource, the first in rank hides the other.
type limitKind struct {
	resource model.Resource // empty where the value is a TRES list
	per      model.Per
	minimum  bool
	measure  measure
}

var limitKinds = map[string]limitKind{
	"GrpJobs":          {resource: model.RunningJobs, per: model.InTotal},
	"GrpSubmitJobs":    {resource: model.QueuedJobs, per: model.InTotal},
	"GrpWall":          {resource: model.WallTime, per: model.InTotal, measure: minutesSpent},
	"GrpTRES":          {per: model.InTotal},
	"GrpTRESMins":      {per: model.InTotal, measure: minutesSpent},
	"GrpTRESRunMins":   {per: model.InTotal, measure: minutesAhead},
	"MaxJobs":          {resource: model.RunningJobs, per: model.PerUser},
	"MaxJobsPU":        {resource: model.RunningJobs, per: model.PerUser},
	"MaxJobsPA":        {resource: model.RunningJobs, per: model.PerAccount},
	"MaxSubmitJobs":    {resource: model.QueuedJobs, per: model.PerUser},
	"MaxSubmitJobsPU":  {resource: model.QueuedJobs, per: model.PerUser},
	"MaxSubmitJobsPA":  {resource: model.QueuedJobs, per: model.PerAccount},
	"MaxTRESPU":        {per: model.PerUser},
	"MaxTRESPA":        {per: model.PerAccount},
	"MaxTRESRunMinsPU": {per: model.PerUser, measure: minutesAhead},
	"MaxTRESRunMinsPA": {per: model.PerAccount, measure: minutesAhead},
	"MaxWallPJ":        {resource: model.WallTime, per: model.PerJob},
	"MaxTRESPJ":        {per: model.PerJob},
	"MaxTRESPN":        {per: model.PerNode},
	"MaxTRESMinsPJ":    {per: model.PerJob, measure: minutesAhead},
	"MinTRESPJ":        {per: model.PerJob, minimum: true},
}

// limit is one that is set, on one resource. It is in the model's unit, or in Slurm's times minutes.
type limit struct {
	limitKind
	value int64
	used  model.Opt[int64]
	// promised is how much more of a budget the running jobs may spend.
	promised int64
}

// appendLimits reads a line of settings such as "GrpJobs=N(1) GrpTRES=cpu=4(2),mem=N(0)". N is no limit.
func appendLimits(limits []limit, line string) []limit {
	for setting := range strings.FieldsSeq(line) {
		name, value, _ := strings.Cut(setting, "=")
		kind, known := limitKinds[name]
		if !known {
			continue
		}
		for entry := range strings.SplitSeq(value, ",") {
			limits = kind.appendEntry(limits, entry)
		}
	}
	return limits
}

func (k limitKind) appendEntry(limits []limit, entry string) []limit {
	tres, amounts, isTRES := strings.Cut(entry, "=")
	if !isTRES {
		amounts = entry
	}
	bound, usage, _ := strings.Cut(strings.TrimSuffix(amounts, ")"), "(")
	tellsOfBudget := k.measure == minutesAhead && k.per == model.InTotal && usage != "0"
	if !text.Digits(bound) && !tellsOfBudget {
		return limits
	}
	if isTRES {
		k.resource = trackedResource(tres)
	}
	wholeUsage, _, _ := strings.Cut(usage, ".")
	found := limit{limitKind: k, value: int64(text.Int(bound).Or(0)) * k.unit()}
	if used, ok := text.Int(wholeUsage).Get(); ok {
		found.used = model.Some(int64(used) * k.unit())
	}
	budget := limitKind{resource: k.resource, per: model.InTotal, measure: minutesSpent}
	if at := slices.IndexFunc(limits, func(l limit) bool { return l.limitKind == budget }); tellsOfBudget && at >= 0 {
		limits[at].promised = found.used.Or(0)
	}
	if !text.Digits(bound) {
		return limits
	}
	return append(limits, found)
}

func (k limitKind) unit() int64 {
	if k.measure != atOnce {
		return 1
	}
	return unitOf(k.resource)
}

// unitOf converts Slurm's MiB and minutes to the model's bytes and seconds.
func unitOf(resource model.Resource) int64 {
	switch resource {
	case model.Memory:
		return int64(model.MiB)
	case model.WallTime:
		return 60
	}
	return 1
}

// measured is the name of what the limit's numbers count.
func (k limitKind) measured() model.Resource {
	switch {
	case k.measure == atOnce:
		return k.resource
	case k.resource == model.WallTime:
		return "job-minute"
	case k.resource == model.Memory:
		return "megabyte-minute"
	case k.resource == billingUnits:
		return "billing-minute"
	}
	return k.resource + "-minute"
}

// in gives the limit the owner and the jobs of a scope.
func (l limit) in(scope model.Limit) model.Limit {
	scope.Resource = l.measured()
	scope.Per = l.per
	scope.Minimum = l.minimum
	scope.Value = l.value
	scope.Used = l.used
	return scope
}

// scope names an association as the owner of its limits.
func (a *association) scope() model.Limit {
	scope := model.Limit{Owner: "account " + a.account, Account: a.account, User: a.user, Queue: a.partition}
	if a.user != "" {
		scope.Owner += ", for " + a.user + ","
	}
	return scope
}

// binding leaves out an account's maximums, which are only defaults that its users' own records repeat.
func (a *association) binding() []limit {
	onlyDefault := func(l limit) bool { return a.user == "" && l.per != model.InTotal }
	return slices.DeleteFunc(slices.Clone(a.limits), onlyDefault)
}

func (q *qosRecord) scope() model.Limit { return model.Limit{Owner: "QOS " + q.name, QOS: q.name} }

// ReadLimits reads the limits that bind one user from the output of scontrol show assoc_mgr.
// It leaves open which of them wins, as a Site does not.
func ReadLimits(r io.Reader, user string) ([]model.Limit, error) {
	var records accounting
	if err := records.read(r); err != nil {
		return nil, err
	}
	var limits []model.Limit
	add := func(found []limit, scope model.Limit) {
		for _, l := range found {
			limits = append(limits, l.in(scope))
		}
	}
	var uid string
	for _, a := range records.inOrder {
		if a.user == user {
			uid = a.uid
		}
		if a.user == user || a.user == "" {
			add(a.binding(), a.scope())
		}
	}
	for _, q := range records.qosInOrder {
		add(q.limits, q.scope())
		for _, account := range slices.Sorted(maps.Keys(q.byAccount)) {
			scope := q.scope()
			scope.Account = account
			add(q.byAccount[account], scope)
		}
		scope := q.scope()
		scope.User = user
		add(limitsOfHolder(q.byUser, user, uid), scope)
	}
	return limits, nil
}
