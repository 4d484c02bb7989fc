package slurm

import (
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// Restates knows that a job starts in one of its partitions and QOS, for as little as its --time-min, and with
// memory and GPUs for each of the CPUs and nodes that it gets.
func (r shownRequest) Restates(rewrite rules.Rewrite, aspect model.Aspect) bool {
	has, wanted := r.Asks(), rewrite.Gives
	hasStarted := r.job.Started.Known()
	switch aspect {
	case model.TimeAspect:
		least := duration(r.shown.get("TimeMin")).Or(0)
		return hasStarted && least > 0 && least <= has.Time && has.Time < wanted.Time
	case model.MemoryAspect:
		return hasStarted && r.hasMemoryAsSet(rewrite)
	case model.GPUsAspect:
		perNode := readGPUs(r.shown.get("TresPerNode")).count
		return hasStarted && perNode > 0 && perNode == readGPUs(setting(rewrite, "Gres")).count
	case model.QueueAspect:
		return restatesNames(has.Queue, wanted.Queue, hasStarted)
	case model.QOSAspect:
		return restatesNames(strings.ToLower(has.QOS), strings.ToLower(wanted.QOS), hasStarted)
	case model.AccountAspect:
		return strings.EqualFold(has.Account, wanted.Account)
	}
	return false
}

func (r shownRequest) hasMemoryAsSet(rewrite rules.Rewrite) bool {
	return slices.ContainsFunc([]string{"MinMemoryCPU", "MinMemoryNode"}, func(name string) bool {
		set := memory(setting(rewrite, name))
		return set.Known() && set == memory(r.shown.get(name))
	})
}

// setting is the value that a rewrite gives to scontrol under a name, if any.
func setting(rewrite rules.Rewrite, name string) string {
	for _, written := range slices.Concat(rewrite.Commands...) {
		if value, isIt := strings.CutPrefix(written, name+"="); isIt {
			return value
		}
	}
	return ""
}

// restatesNames is for a choice of names, which Slurm puts in an order of its own.
func restatesNames(shown, wanted string, hasStarted bool) bool {
	choice := distinctNames(wanted)
	if hasStarted {
		return slices.Contains(choice, shown)
	}
	return slices.Equal(distinctNames(shown), choice)
}

func distinctNames(list string) []string {
	return slices.Compact(slices.Sorted(strings.SplitSeq(list, ",")))
}
