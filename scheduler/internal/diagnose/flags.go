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
	return r.flags.MemoryFor(r.job, total)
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
	return fmt.Sprintf(r.flags.OtherMemory, overrun.Resource, r.flags.MemorySize(r.job, more))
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
func (r *report) probe() string { return "run " + r.command(r.flags.Probe) }
