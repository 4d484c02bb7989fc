package gridengine

import (
	"cmp"
	"strings"
	"time"

	"hpcq/parse/model"
)

// use is what one attempt used, with the requests that it was held to.
type use struct {
	job               *model.Job
	asked             map[string]string
	virtual, resident model.Opt[model.Bytes]
}

func (r accountingRecord) use(job *model.Job, requests string) use {
	u := use{job: job, asked: map[string]string{}, virtual: job.PeakMemory}
	for entry := range strings.SplitSeq(requests, ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(entry), "=")
		u.asked[name] = value
	}
	// ru_maxrss is in KiB, even where qacct gives it a unit as if it were in bytes.
	u.resident = cmp.Or(memory(r["maxrss"]), memory(r["ru_maxrss"]).Times(1024))
	return u
}

func (u use) reachedTime(limit string) bool { return reached(u.job.Elapsed, duration(u.asked[limit])) }

func (u use) reachedCPUTime() bool {
	slots := u.job.CPUs.Or(1)
	hard, soft := duration(u.asked["h_cpu"]).Times(slots), duration(u.asked["s_cpu"]).Times(slots)
	used := u.job.CPUTime.Plus(model.Some(time.Second)) // the kernel's count runs a little ahead of the recorded one
	return reached(used, hard) || reached(used, soft)
}

func reached(used, limit model.Opt[time.Duration]) bool {
	return limit.Or(0) > 0 && used.Or(0) >= limit.Or(0)
}

// usualMemoryLimit is the one that hpcq's advice names, unless a job broke another.
const usualMemoryLimit = "h_vmem"

// memoryLimits are those for which a job is killed. Others, such as mem_free, only choose its host.
func (u use) memoryLimits() []model.Overrun {
	var limits []model.Overrun
	for _, limit := range []model.Overrun{
		{Resource: usualMemoryLimit, Peak: u.virtual},
		{Resource: "s_vmem", Peak: u.virtual},
		{Resource: "h_data", Peak: u.virtual},
		{Resource: "h_rss", Peak: u.resident},
		{Resource: "m_mem_free", Peak: u.resident},
	} {
		limit.Limit = memory(u.asked[limit.Resource]).Times(u.job.CPUs.Or(1))
		if limit.Limit.Or(0) > 0 {
			limits = append(limits, limit)
		}
	}
	return limits
}

// reachedMemory is the first limit at which use stands. The peak is sampled, so it may fall just short.
func (u use) reachedMemory() (model.Overrun, bool) {
	const nearEnough = 0.98
	for _, limit := range u.memoryLimits() {
		if float64(limit.Peak.Or(0)) >= nearEnough*float64(limit.Limit.Or(0)) {
			return limit, true
		}
	}
	return model.Overrun{}, false
}

// overrun is the limit that a job which ran out of memory broke. It is zero for the usual one.
func (u use) overrun() model.Overrun {
	broken, found := u.reachedMemory()
	if limits := u.memoryLimits(); !found && len(limits) > 0 {
		broken = limits[0]
	}
	if broken.Resource == usualMemoryLimit {
		return model.Overrun{}
	}
	return broken
}
