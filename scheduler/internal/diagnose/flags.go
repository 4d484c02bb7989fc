package diagnose

import (
	"fmt"
	"time"

	"hpcq/parse/model"
)

func (r *report) timeFlag(limit time.Duration) string {
	return fmt.Sprintf(r.flags.Time, model.Clock(limit))
}

func (r *report) gpusFlag(count int64) string { return fmt.Sprintf(r.flags.GPUs, count) }

// memoryFlag asks for a job's total memory, divided as the scheduler wants it and rounded up to whole units.
func (r *report) memoryFlag(total model.Bytes) string {
	shares := r.job.Nodes.Or(1)
	if r.flags.MemoryIsPerCPU {
		shares = r.job.CPUs.Or(1)
	}
	each := total / model.Bytes(max(1, shares))
	size := fmt.Sprintf("%dM", (each+model.MiB-1)/model.MiB)
	if each >= model.GiB {
		size = fmt.Sprintf("%dG", (each+model.GiB-1)/model.GiB)
	}
	return fmt.Sprintf(r.flags.Memory, size)
}

// arrayFlags asks for some tasks, with one flag for each submission that this takes.
func (r *report) arrayFlags(tasks model.TaskSet) []string {
	if !r.flags.OneSpanAtATime {
		return []string{fmt.Sprintf(r.flags.Array, tasks)}
	}
	var flags []string
	for _, span := range tasks {
		indexes := span.String()
		if span.First == span.Last && r.flags.NoSingleIndex {
			indexes = fmt.Sprintf("%d-%d:2", span.First, span.First+1)
		}
		flags = append(flags, fmt.Sprintf(r.flags.Array, indexes))
	}
	return flags
}

// probe is how a user asks the scheduler itself about the job.
func (r *report) probe() string { return "run " + fmt.Sprintf(r.flags.Probe, r.job.Base) }
