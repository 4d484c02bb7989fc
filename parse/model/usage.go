package model

import (
	"math"
	"time"
)

// CPUShare is the part of its CPUs that the job kept busy, from 0 to 1.
func (j *Job) CPUShare() (float64, bool) {
	offered := j.Elapsed.Or(0).Seconds() * float64(j.CPUs.Or(0))
	if offered == 0 || !j.CPUTime.Known() {
		return 0, false
	}
	return j.CPUTime.Or(0).Seconds() / offered, true
}

// Enough is a request with room to spare for a completed job that used under a third of what it asked for.
// Each resource is zero where the gap is narrow, or the job too short for its usage to have been sampled.
func (j *Job) Enough() Request {
	var enough Request
	elapsed := j.Elapsed.Or(0)
	wentWell := j.State == Completed && j.Why == ""
	if !wentWell || elapsed < time.Minute {
		return enough
	}
	share, measured := j.CPUShare()
	cpus := j.CPUs.Or(0)
	if measured && share < 1.0/3 && cpus > 1 && j.GPUs.Or(0) == 0 {
		enough.CPUs = max(1, int(math.Ceil(1.25*share*float64(cpus))))
	}
	// The sum over several nodes does not tell what the fullest of them needs.
	peak, asked := j.PeakMemory.Or(0), j.Memory.Or(0)
	peakTells := peak > 0 && !j.PeakIsOfOneTask && j.Nodes.Or(1) == 1
	if peakTells && 3*peak < asked && asked > 2*GiB {
		enough.Memory = (peak*3/2/GiB + 1) * GiB
	}
	if limit := j.Limit.Or(0); 3*elapsed < limit && limit >= time.Hour {
		enough.Time = (elapsed * 3 / 2).Truncate(15*time.Minute) + 15*time.Minute
	}
	return enough
}

// Overrun is a limit on memory that a job broke. The amounts are those of the whole job.
type Overrun struct {
	Resource    string // the scheduler's name for it, such as "vmem"
	Limit, Peak Opt[Bytes]
}

// More is what to ask for next: twice the limit, or twice the peak if that was higher.
// It is zero if neither is known.
func (o Overrun) More() Bytes {
	if o.Peak.Or(0) > o.Limit.Or(0) {
		return RoundUp(2*o.Peak.Or(0), 100*MiB)
	}
	return 2 * o.Limit.Or(0)
}

// MemoryOverrun is the limit that a job which ran out of memory broke. The usual one has no Resource.
func (j *Job) MemoryOverrun() Overrun {
	if j.Overrun.Resource != "" {
		return j.Overrun
	}
	return Overrun{Limit: j.Memory, Peak: j.PeakMemory}
}
