package pbs

import (
	"strings"

	"hpcq/parse/model"
)

// memoryUse is one of a job's two limits on memory, "mem" and "vmem", with what it used of it.
func memoryUse(r *record, resource string) model.Overrun {
	return model.Overrun{
		Resource: resource,
		Limit:    size(r.get("Resource_List." + resource)),
		Peak:     size(r.get("resources_used." + resource)),
	}
}

func isReached(use model.Overrun) bool {
	return use.Limit.Or(0) > 0 && use.Peak.Or(0) >= use.Limit.Or(0)
}

// killedAtItsMemory reports whether the job, or the program that its script ran, got SIGKILL with its memory used up.
// That is all that shows of a kill by the kernel.
func killedAtItsMemory(r *record, exit int) bool {
	const sigkill = 9
	killed := exit == signalBase+sigkill || exit == model.SignalExit+sigkill
	return killed && isReached(memoryUse(r, "mem"))
}

// setOverrun tells a job that broke its limit on virtual memory from one that broke that on memory.
// Torque has one code for both.
func setOverrun(job *model.Job, r *record, exit int) {
	resident, virtual := memoryUse(r, "mem"), memoryUse(r, "vmem")
	named := exit == exitOverVirtual || strings.Contains(r.get("comment"), "exceeded resource vmem")
	onlyVirtualFits := virtual.Limit.Known() && !isReached(resident) && (isReached(virtual) || !resident.Limit.Known())
	if named || exit == torqueExitOverMemory && onlyVirtualFits {
		job.Overrun = virtual
		job.OverrunIsApart = true
	}
}
