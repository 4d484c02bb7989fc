package model

import (
	"math"
	"slices"
	"time"
)

// Use is one sample of what a running job uses, summed over its tasks and steps. What was not measured is unknown.
type Use struct {
	Sampled Time               // on the cluster's clock
	Ran     Opt[time.Duration] // how long the job had run when its CPU time was counted

	CPU  Opt[int] // percent of the CPUs that the job was given
	Load Opt[int] // the same in percent of one CPU, as top has it
	// CPUOver is the time before the sample that CPU and Load are the mean of.
	CPUOver time.Duration
	// CPUIsAverage says that this is all the time since the job started, so they may not tell what it does now.
	CPUIsAverage bool

	Memory     Opt[Bytes]
	MemoryKind MemoryKind

	GPU Opt[int] // percent of the GPUs that the job was given
}

// MemoryKind says what a scheduler counts as a running job's memory.
type MemoryKind uint8

// The kinds of memory.
const (
	ResidentMemory MemoryKind = iota // what it holds now
	VirtualMemory                    // its address space now, which may be far more than it holds
	PeakResident                     // the most that it has held
)

// Measured reports whether the sample has anything to show.
func (u Use) Measured() bool { return u.CPU.Known() || u.Memory.Known() || u.GPU.Known() }

// MemoryPercent is the sample's memory as a part of what the job asked for. It is unknown for a virtual size where
// the request is for real memory, since those do not compare.
func (u Use) MemoryPercent(job *Job) Opt[int] {
	asked := job.Memory.Or(0)
	isComparable := u.MemoryKind != VirtualMemory || job.MemoryIsVirtual
	if asked <= 0 || !u.Memory.Known() || !isComparable {
		return Opt[int]{}
	}
	return Some(int(math.Round(100 * float64(u.Memory.Or(0)) / float64(asked))))
}

// WithLoad is the sample with the CPU time that a job of so many CPUs used over a span.
func (u Use) WithLoad(used, over time.Duration, cpus Opt[int]) Use {
	if over <= 0 || used < 0 {
		return u
	}
	load := 100 * used.Seconds() / over.Seconds()
	u.Load = Some(int(math.Round(load)))
	u.CPUOver = over
	if cpus.Or(0) > 0 {
		u.CPU = Some(int(math.Round(load / float64(cpus.Or(0)))))
	}
	return u
}

// Trend is the latest samples of one run of a job, oldest first. It is shared, so it is never changed.
// The samples may be seconds or an hour apart.
type Trend []Use

// MaxTrend is the most samples in a Trend.
const MaxTrend = 48

// Last is the newest sample, or the zero Use.
func (t Trend) Last() Use {
	if len(t) == 0 {
		return Use{}
	}
	return t[len(t)-1]
}

// LastWith is the newest sample that has a figure, or the zero Use. Not every sample has them all.
func (t Trend) LastWith(hasFigure func(Use) bool) Use {
	for _, sample := range slices.Backward(t) {
		if hasFigure(sample) {
			return sample
		}
	}
	return Use{}
}

// HasCPU reports whether the sample has that figure.
func (u Use) HasCPU() bool { return u.CPU.Known() }

// HasMemory reports whether the sample has that figure.
func (u Use) HasMemory() bool { return u.Memory.Known() }

// HasGPU reports whether the sample has that figure.
func (u Use) HasGPU() bool { return u.GPU.Known() }

// trendStep is the least time between the samples that a Trend keeps, so that a full one spans over 20 minutes.
const trendStep = 30

// With is a new Trend that ends in the sample. That takes the place of the last, if the last came soon after another.
func (t Trend) With(sample Use) Trend {
	if n := len(t); n >= 2 && t[n-1].Sampled-t[n-2].Sampled < trendStep {
		if !sample.HasMemory() && sample.Sampled-t[n-1].Sampled < trendStep {
			sample.Memory, sample.MemoryKind = t[n-1].Memory, t[n-1].MemoryKind
		}
		if sample.HasMemory() || !t[n-1].HasMemory() {
			t = t[:n-1]
		}
	}
	return slices.Concat(t[max(0, len(t)+1-MaxTrend):], Trend{sample})
}
