package slurm

import (
	"strings"

	"hpcq/parse/model"
)

// ReadRefusalCode explains the code of a reason, which a submit command prints for a limit that turns a job away.
// Only a limit's has a Next. It reports whether the code is known.
func ReadRefusalCode(code string) (model.Refusal, bool) {
	found, known := lookUpReason(code)
	refusal := model.Refusal{Why: found.why, OfRequest: true}
	limit, isLimit := splitLimitReason(code)
	if !isLimit {
		return refusal, known
	}
	see := " See the limit with sacctmgr show qos."
	if limit.owner == "Assoc" {
		see = " See the limit with sacctmgr show assoc user=$USER."
	}
	switch {
	case limit.bound == "Min" && limit.thing == "GPUs":
		refusal.Next = "Ask for a GPU, as with --gres=gpu:1, or choose another partition or QOS." + see
	case limit.bound == "Min":
		refusal.Next = "Ask for more " + limit.thing + ", or choose another partition or QOS." + see
	case limit.kind() == model.BudgetLimit:
		refusal.Next = "Ask for less time, use another account, or ask the admins for more." + see
	case strings.HasSuffix(limit.thing, "jobs"):
		refusal.OfRequest = false
		refusal.Next = "Submit it when some jobs have ended; each task of an array counts. If you have none, " +
			"the limit may be 0 for this account: name another with --account, or ask the admins." + see
	default:
		// A job that fits by itself is let in to wait, so this one is over the limit alone.
		if found.cause == model.UsageLimit {
			refusal.Why = "by itself it is over" + strings.TrimPrefix(found.why, "at")
		}
		less := "less "
		if strings.HasSuffix(limit.thing, "s") {
			less = "fewer "
		}
		refusal.Next = "Ask for " + less + limit.thing + ", or choose another partition, QOS or account." + see
	}
	return refusal, true
}
