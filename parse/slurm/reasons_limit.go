package slurm

import (
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/model"
)

// limitReason is a reason such as QOSMaxCpuPerJobLimit, in its parts. Only bound and thing are never empty.
type limitReason struct {
	owner   string // QOS or Assoc
	bound   string // Grp, Max or Min
	thing   string // what is limited, in plain words
	minutes string // Minutes, RunMinutes or RunMins, where the thing is multiplied by time
	per     string // PerJob, PerNode, PerUser or PerAccount
}

var limitPattern = lazy.Compile(`^(QOS|Assoc)?(Grp|Max|Min)(\w+?)(RunMinutes|RunMins|Minutes)?` +
	`(PerJob|PerNode|PerUser|PerAccount)?(?:Limit|NotSatisfied)?$`)

var limitedThings = map[string]string{
	"cpu":          "CPUs",
	"gres":         "GPUs",
	"mem":          "memory",
	"memory":       "memory",
	"node":         "nodes",
	"wall":         "time",
	"wallduration": "time",
	"jobs":         "running jobs",
	"submitjob":    "submitted jobs",
	"submitjobs":   "submitted jobs",
	"license":      "licences",
	"bb":           "burst buffer space",
	"billing":      "billing units",
	"energy":       "energy",
	"unknown":      "resources",
}

func splitLimitReason(reason string) (limitReason, bool) {
	parts := limitPattern.FindStringSubmatch(reason)
	if parts == nil {
		return limitReason{}, false
	}
	thing, known := limitedThings[strings.ToLower(parts[3])]
	return limitReason{owner: parts[1], bound: parts[2], thing: thing, minutes: parts[4], per: parts[5]}, known
}

func (l limitReason) kind() model.LimitKind {
	if l.bound != "Min" && l.minutes == "Minutes" && l.per == "" {
		return model.BudgetLimit
	}
	return model.OtherLimit
}

func (l limitReason) meaning() meaning {
	setter := "QOS"
	if l.owner == "Assoc" {
		setter = "account"
	}
	thing := l.thing
	if l.minutes != "" {
		thing += " × time"
	}
	switch {
	case l.bound == "Min" && strings.HasSuffix(thing, "s"):
		return overRequestLimit("asks for too few " + thing)
	case l.bound == "Min":
		return overRequestLimit("asks for too little " + thing)
	case l.per == "PerJob":
		return overRequestLimit("asks for more " + thing + " than its " + setter + " allows")
	case l.per == "PerNode":
		return overRequestLimit("asks for more " + thing + " per node than its " + setter + " allows")
	case l.per == "PerUser":
		return atUsageLimit("at the limit on " + thing + " per user")
	case l.per == "PerAccount":
		return atUsageLimit("at the limit on " + thing + " per account")
	case l.kind() == model.BudgetLimit:
		return atUsageLimit("the " + setter + "'s budget of " + thing + " is used up")
	}
	return atUsageLimit("at the " + setter + "'s limit on " + thing)
}

// limitedByAccount is what a reason says that an association has too much of in all, if it says so.
func limitedByAccount(reason string) string {
	l, isLimit := splitLimitReason(reason)
	switch {
	case !isLimit || l.owner != "Assoc" || l.bound != "Grp":
		return ""
	case l.minutes != "":
		return l.thing + " × time"
	}
	return l.thing
}

func overRequestLimit(why string) meaning { return meaning{model.Errored, model.RequestLimit, why} }
func atUsageLimit(why string) meaning     { return meaning{model.Pending, model.UsageLimit, why} }

// limitReasonsFrom lists the reasons of the family that a cut one, such as "QOSMaxCpuPerU", belongs to.
func limitReasonsFrom(start string) []string {
	family, _, reachesPer := strings.Cut(start, "Pe")
	switch {
	case strings.HasSuffix(family, "WallDuration"):
		return []string{family + "PerJobLimit"} // the only limit on it
	case reachesPer && limitPattern.MatchString(family):
		return []string{
			family + "PerJobLimit", family + "PerUserLimit", family + "PerNodeLimit", family + "PerAccountLimit",
		}
	}
	return nil
}
