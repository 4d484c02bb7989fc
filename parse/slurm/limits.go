package slurm

import (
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

var tresResources = map[string]model.Resource{"cpu": model.CPUs, "mem": model.Memory, "node": model.Nodes, "gres/gpu": model.GPUs}

// "4", or "4(2)" with the usage. "N(2)" is no limit.
var boundAndUsage = regexp.MustCompile(`^(\d+)(?:\((\d+)[\d.]*\))?$`)

// ReadLimits reads the limits that bind one user from the output of scontrol show assoc_mgr.
// Older versions list the users of a QOS by number, which the association record of the user supplies.
func ReadLimits(r io.Reader, user string) ([]model.Limit, error) {
	var limits []model.Limit
	var scope model.Limit
	var uid, section string
	applies := false
	lines := text.NewLines(r)
	for lines.NextContent() {
		line := strings.TrimSpace(lines.Text)
		fields := splitAttributes(line)
		switch {
		case strings.HasPrefix(line, "ClusterName="):
			name, number, _ := strings.Cut(strings.TrimSuffix(fields.get("UserName"), ")"), "(")
			scope = model.Limit{Owner: "account " + fields.get("Account"), Account: fields.get("Account"), User: name, Queue: fields.get("Partition")}
			if applies, section = name == "" || name == user, "association"; name == user {
				uid = number
			}
		case strings.HasPrefix(line, "QOS="):
			name, _, _ := strings.Cut(fields.get("QOS"), "(")
			scope, applies, section = model.Limit{Owner: "QOS " + name, QOS: name}, true, ""
		case line == "Account Limits" || line == "User Limits":
			section = line
		case len(fields) == 0 && section == "Account Limits":
			scope.Account = line
		case len(fields) == 0 && section == "User Limits":
			name, _, _ := strings.Cut(line, "(")
			scope.Account, scope.User, applies = "", user, name == user || name == uid
		case applies:
			for _, field := range fields {
				// A per-user maximum on an account is only a default, which the user's own record repeats.
				if kind, ok := limitKinds[field.Name]; ok && (section != "association" || scope.User != "" || kind.per == model.InTotal) {
					limits = append(limits, kind.read(scope, field.Value)...)
				}
			}
		}
	}
	return limits, lines.Err()
}

func (k limitKind) read(limit model.Limit, value string) []model.Limit {
	var limits []model.Limit
	limit.Per, limit.Minimum = k.per, k.minimum
	for entry := range strings.SplitSeq(value, ",") {
		limit.Resource = k.resource
		if name, bound, isTRES := strings.Cut(entry, "="); isTRES {
			if entry, limit.Resource = bound, tresResources[name]; limit.Resource == "" {
				limit.Resource = model.Resource(name + " unit")
			}
		}
		if k.minutes {
			limit.Resource += "-minute"
		}
		parts := boundAndUsage.FindStringSubmatch(entry)
		if parts == nil {
			continue
		}
		scale := max(1, map[model.Resource]int64{model.Memory: int64(model.MiB), model.WallTime: 60}[limit.Resource])
		limit.Value, limit.Used = int64(text.Int(parts[1]).Or(0))*scale, model.Opt[int64]{}
		if used, ok := text.Int(parts[2]).Get(); ok {
			limit.Used = model.Some(int64(used) * scale)
		}
		limits = append(limits, limit)
	}
	return limits
}

// ReadShares reads each user's fair-share factor from sshare -P -o User,FairShare. A user with several accounts gets the best.
func ReadShares(r io.Reader) (map[string]float64, error) {
	shares := map[string]float64{}
	lines := text.NewLines(r)
	for lines.NextContent() {
		user, value, _ := strings.Cut(lines.Text, "|")
		if share, ok := text.Float(value); ok && user != "" {
			shares[user] = max(shares[user], share)
		}
	}
	return shares, lines.Err()
}
