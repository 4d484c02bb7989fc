package backend

import (
	"fmt"

	"hpcq/parse/model"
)

// MemoryFor asks for a total of memory, for a job of this shape.
func (f Flags) MemoryFor(job *model.Job, total model.Bytes) string {
	return fmt.Sprintf(f.Memory, f.MemorySize(job, total))
}

// MemorySize divides a job's total as the scheduler wants it, and rounds up to whole units.
func (f Flags) MemorySize(job *model.Job, total model.Bytes) string {
	shares := job.Nodes.Or(1)
	switch {
	case f.MemoryIsPerCPU:
		shares = job.CPUs.Or(1)
	case f.MemoryIsPerJob:
		shares = 1
	}
	each := total / model.Bytes(max(1, shares))
	if each >= model.GiB {
		return fmt.Sprintf("%dG", (each+model.GiB-1)/model.GiB)
	}
	return fmt.Sprintf("%dM", (each+model.MiB-1)/model.MiB)
}
