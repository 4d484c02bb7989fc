package backend

import (
	"fmt"

	"hpcq/parse/model"
)

// MemoryFor asks for a total of memory, for a job of this shape.
func (f Flags) MemoryFor(job *model.Job, total model.Bytes) string {
	return fmt.Sprintf(f.Memory, f.MemorySize(job, total))
}

// MemoryShares is what the scheduler's memory flag is for each of, and how many of those the job has.
func (f Flags) MemoryShares(job *model.Job) (count int, each string) {
	switch {
	case f.MemoryIsPerCPU:
		return job.CPUs.Or(1), "CPU"
	case f.MemoryIsPerJob:
		return 1, "job"
	}
	return job.Nodes.Or(1), "node"
}

// MemorySize divides a job's total as the scheduler wants it, and rounds up to whole units.
func (f Flags) MemorySize(job *model.Job, total model.Bytes) string {
	shares, _ := f.MemoryShares(job)
	each := total / model.Bytes(max(1, shares))
	if each >= model.GiB {
		return fmt.Sprintf("%dG", (each+model.GiB-1)/model.GiB)
	}
	return fmt.Sprintf("%dM", (each+model.MiB-1)/model.MiB)
}
