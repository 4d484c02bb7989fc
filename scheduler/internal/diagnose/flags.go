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

// memoryFlag asks for a job's total memory.
func (r *report) memoryFlag(total model.Bytes) string {
	return fmt.Sprintf(r.flags.Memory, r.memorySize(total))
}

// moreMemoryFlag raises the limit that the job ran into. It is empty if nothing tells by how much.
func (r *report) moreMemoryFlag() string {
	overrun := r.job.MemoryOverrun()
	more := overrun.More()
	switch {
	case more == 0:
		return ""
	case overrun.Resource == "":
		return r.memoryFlag(more)
	}
	return fmt.Sprintf(r.flags.OtherMemory, overrun.Resource, r.memorySize(more))
}

// memorySize divides a job's total as the scheduler wants it, and rounds up to whole units.
func (r *report) memorySize(total model.Bytes) string {
	shares := r.job.Nodes.Or(1)
	switch {
	case r.flags.MemoryIsPerCPU:
		shares = r.job.CPUs.Or(1)
	case r.flags.MemoryIsPerJob:
		shares = 1
	}
	each := total / model.Bytes(max(1, shares))
	if each >= model.GiB {
		return fmt.Sprintf("%dG", (each+model.GiB-1)/model.GiB)
	}
	return fmt.Sprintf("%dM", (each+model.MiB-1)/model.MiB)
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
