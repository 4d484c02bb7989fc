package gridengine

import (
	"cmp"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// request applies one hard resource request. Memory is asked for per slot, so the slots must be set first.
func request(job *model.Job, name, value string) {
	switch {
	case name == "h_rt":
		job.Limit = duration(value)
		job.Unlimited = strings.EqualFold(value, "INFINITY")
	case name == "s_rt":
		job.Limit = cmp.Or(job.Limit, duration(value))
	case isMemory(name):
		total := memory(value).Times(job.CPUs.Or(1))
		isVirtual := name == "h_vmem" || name == "s_vmem"
		if total.Or(0) > job.Memory.Or(0) || isVirtual && total.Or(0) > 0 && total == job.Memory {
			job.Memory = total
			job.MemoryIsVirtual = isVirtual
		}
	case isGPU(name):
		amount, _, _ := strings.Cut(value, "(")
		job.GPUs = cmp.Or(count(amount), job.GPUs)
	}
}

// memoryNames are the resources by which sites have jobs ask for memory.
var memoryNames = []string{"h_vmem", "s_vmem", "h_data", "h_rss", "mem_free", "m_mem_free", "virtual_free", "mem_req"}

func isMemory(name string) bool { return slices.Contains(memoryNames, name) }

func requestAll(job *model.Job, list string) {
	for entry := range strings.SplitSeq(list, ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(entry), "=")
		request(job, name, value)
	}
}
