package slurm

import (
	"cmp"
	"io"
	"regexp"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

type limitKind struct {
	resource model.Resource // empty where the value is a TRES list
	per      model.Per
	minimum  bool
	minutes  bool // the TRES list counts resource-minutes
}

var limitKinds = map[string]limitKind{
	"GrpJobs":         {resource: model.RunningJobs, per: model.InTotal},
	"GrpSubmitJobs":   {resource: model.QueuedJobs, per: model.InTotal},
	"GrpTRES":         {per: model.InTotal},
	"GrpTRESMins":     {per: model.InTotal, minutes: true},
	"GrpTRESRunMins":  {per: model.InTotal, minutes: true},
	"MaxJobs":         {resource: model.RunningJobs, per: model.PerUser},
	"MaxJobsPU":       {resource: model.RunningJobs, per: model.PerUser},
	"MaxJobsPA":       {resource: model.RunningJobs, per: model.PerAccount},
	"MaxTRESPU":       {per: model.PerUser},
	"MaxTRESPA":       {per: model.PerAccount},
	"MaxWallPJ":       {resource: model.WallTime, per: model.PerJob},
	"MaxTRESPJ":       {per: model.PerJob},
	"MaxTRESPN":       {per: model.PerNode},
	"MaxTRESMinsPJ":   {per: model.PerJob, minutes: true},
	"MinTRESPJ":       {per: model.PerJob, minimum: true},
	"MaxSubmitJobsPU": {resource: model.QueuedJobs, per: model.PerUser},
}

var tresResources = map[string]model.Resource{
	"cpu":      model.CPUs,
	"mem":      model.Memory,
	"node":     model.Nodes,
	"gres/gpu": model.GPUs,
}

// "4", or "4(2)" with the usage. "N(2)" is no limit.
var boundAndUsage = regexp.MustCompile(`^(\d+)(?:\((\d+)[\d.]*\))?$`)

// section is a part of the output of scontrol show assoc_mgr.
type section uint8

const (
	inQOS section = iota
	inAssociation
	inAccountLimits // of a QOS
	inUserLimits    // of a QOS
)

// limitReader follows whose limits the lines are about.
type limitReader struct {
	user    string
	uid     string // older versions list the users of a QOS by number, which the user's association supplies
	section section
	scope   model.Limit // the owner of the limits that follow, and the jobs that they bind
	applies bool        // they bind the user
	limits  []model.Limit
}

// ReadLimits reads the limits that bind one user from the output of scontrol show assoc_mgr.
func ReadLimits(r io.Reader, user string) ([]model.Limit, error) {
	reader := limitReader{user: user}
	lines := text.NewLines(r)
	for lines.NextContent() {
		reader.read(strings.TrimSpace(lines.Text))
	}
	return reader.limits, lines.Err()
}

func (r *limitReader) read(line string) {
	fields := splitAttributes(line)
	switch {
	case strings.HasPrefix(line, "ClusterName="):
		r.startAssociation(fields)
	case strings.HasPrefix(line, "QOS="):
		name, _, _ := strings.Cut(fields.get("QOS"), "(")
		r.section = inQOS
		r.scope = model.Limit{Owner: "QOS " + name, QOS: name}
		r.applies = true
	case line == "Account Limits":
		r.section = inAccountLimits
	case line == "User Limits":
		r.section = inUserLimits
	case len(fields) == 0 && r.section == inAccountLimits:
		r.scope.Account = line
	case len(fields) == 0 && r.section == inUserLimits:
		name, _, _ := strings.Cut(line, "(")
		r.scope.Account = ""
		r.scope.User = r.user
		r.applies = name == r.user || name == r.uid
	case r.applies:
		r.addLimits(fields)
	}
}

func (r *limitReader) startAssociation(fields attributes) {
	name, uid, _ := strings.Cut(strings.TrimSuffix(fields.get("UserName"), ")"), "(")
	account := fields.get("Account")
	r.section = inAssociation
	r.scope = model.Limit{Owner: "account " + account, Account: account, User: name, Queue: fields.get("Partition")}
	r.applies = name == "" || name == r.user
	if name == r.user {
		r.uid = uid
	}
}

func (r *limitReader) addLimits(fields attributes) {
	ofWholeAccount := r.section == inAssociation && r.scope.User == ""
	for _, field := range fields {
		kind, known := limitKinds[field.Name]
		// Any other maximum on an account is only a default, which the user's own record repeats.
		onlyDefault := ofWholeAccount && kind.per != model.InTotal
		if known && !onlyDefault {
			r.limits = append(r.limits, kind.read(r.scope, field.Value)...)
		}
	}
}

func (k limitKind) read(scope model.Limit, value string) []model.Limit {
	var limits []model.Limit
	for entry := range strings.SplitSeq(value, ",") {
		resource, bound := k.splitEntry(entry)
		parts := boundAndUsage.FindStringSubmatch(bound)
		if parts == nil {
			continue
		}
		limit := scope
		limit.Resource = resource
		limit.Per = k.per
		limit.Minimum = k.minimum
		limit.Value = int64(text.Int(parts[1]).Or(0)) * unitOf(resource)
		if used, ok := text.Int(parts[2]).Get(); ok {
			limit.Used = model.Some(int64(used) * unitOf(resource))
		}
		limits = append(limits, limit)
	}
	return limits
}

// splitEntry reads "4(2)", or "cpu=4(2)" in a TRES list.
func (k limitKind) splitEntry(entry string) (resource model.Resource, bound string) {
	resource, bound = k.resource, entry
	if name, value, isTRES := strings.Cut(entry, "="); isTRES {
		resource = cmp.Or(tresResources[name], model.Resource(name+" unit"))
		bound = value
	}
	if k.minutes {
		resource += "-minute"
	}
	return resource, bound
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
