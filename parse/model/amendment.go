package model

import (
	"cmp"
	"strconv"
	"time"
)

// Amendment is values for parts of a request. Sizes are those of one task, in total over its nodes.
// As a change, it leaves alone what is zero or unknown.
type Amendment struct {
	Time                time.Duration
	Memory              Bytes
	CPUs                int
	GPUs                Opt[int]
	Queue, QOS, Account string
}

// Aspect is one part of an Amendment.
type Aspect uint8

// The aspects, in the order in which they are shown.
const (
	TimeAspect Aspect = iota
	MemoryAspect
	CPUsAspect
	GPUsAspect
	QueueAspect
	QOSAspect
	AccountAspect
)

var aspectNames = [...]struct{ noun, flag string }{
	TimeAspect:    {"time", "time"},
	MemoryAspect:  {"memory", "mem"},
	CPUsAspect:    {"CPUs", "cpus"},
	GPUsAspect:    {"GPUs", "gpus"},
	QueueAspect:   {"queue", "to-queue"},
	QOSAspect:     {"QOS", "qos"},
	AccountAspect: {"account", "account"},
}

// Aspects lists them all.
func Aspects() []Aspect {
	all := make([]Aspect, len(aspectNames))
	for i := range all {
		all[i] = Aspect(i)
	}
	return all
}

func (a Aspect) String() string { return aspectNames[a].noun }

// Flag is the name of the hpcq flag that sets it.
func (a Aspect) Flag() string { return aspectNames[a].flag }

// IsZero reports whether it sets nothing.
func (a Amendment) IsZero() bool { return a == Amendment{} }

// Resizes reports whether it sets CPUs, memory or GPUs.
func (a Amendment) Resizes() bool { return a.CPUs > 0 || a.Memory > 0 || a.GPUs.Known() }

// Sets lists the aspects that it has a value for.
func (a Amendment) Sets() []Aspect {
	var set []Aspect
	for _, aspect := range Aspects() {
		if a.Text(aspect) != "" {
			set = append(set, aspect)
		}
	}
	return set
}

// Over is the request with the amendment's values in place of its own.
func (a Amendment) Over(request Amendment) Amendment {
	return Amendment{
		Time:    cmp.Or(a.Time, request.Time),
		Memory:  cmp.Or(a.Memory, request.Memory),
		CPUs:    cmp.Or(a.CPUs, request.CPUs),
		GPUs:    cmp.Or(a.GPUs, request.GPUs),
		Queue:   cmp.Or(a.Queue, request.Queue),
		QOS:     cmp.Or(a.QOS, request.QOS),
		Account: cmp.Or(a.Account, request.Account),
	}
}

// Text is a value as its flag takes it, to the second and the kibibyte. It is empty for one that is not set.
func (a Amendment) Text(aspect Aspect) string {
	switch aspect {
	case TimeAspect:
		return exactSpan(a.Time)
	case MemoryAspect:
		return a.Memory.Exact()
	case CPUsAspect:
		return wholeUnits(int64(a.CPUs), "")
	case GPUsAspect:
		if count, known := a.GPUs.Get(); known {
			return strconv.Itoa(count)
		}
	case QueueAspect:
		return a.Queue
	case QOSAspect:
		return a.QOS
	case AccountAspect:
		return a.Account
	}
	return ""
}

// Flags spells the amendment out for hpcq's command line.
func (a Amendment) Flags() []string {
	var words []string
	for _, aspect := range a.Sets() {
		words = append(words, "--"+aspect.Flag(), a.Text(aspect))
	}
	return words
}

// exactSpan reads "2d4h30s".
func exactSpan(d time.Duration) string {
	d = RoundUp(d, time.Second)
	return wholeUnits(int64(d/day), "d") +
		wholeUnits(int64(d%day/time.Hour), "h") +
		wholeUnits(int64(d%time.Hour/time.Minute), "m") +
		wholeUnits(int64(d%time.Minute/time.Second), "s")
}

// Exact reads "1500M": the largest unit that leaves no fraction, after rounding up to kibibytes. Zero is empty.
func (b Bytes) Exact() string {
	b = RoundUp(b, KiB)
	switch {
	case b%GiB == 0:
		return wholeUnits(int64(b/GiB), "G")
	case b%MiB == 0:
		return wholeUnits(int64(b/MiB), "M")
	}
	return wholeUnits(int64(b/KiB), "K")
}

// wholeUnits is empty for none.
func wholeUnits(count int64, unit string) string {
	if count == 0 {
		return ""
	}
	return strconv.FormatInt(count, 10) + unit
}

// RoundUp is the least multiple of the unit that is no less than the amount.
func RoundUp[T ~int | ~int64](amount, unit T) T { return (amount + unit - 1) / unit * unit }

// Share is each one's part of an amount of memory, rounded up to whole mebibytes.
func (b Bytes) Share(among int) Bytes {
	count := Bytes(max(1, among))
	return RoundUp(b, count*MiB) / count
}

// Only is the amendment with just the aspects that keep picks.
func (a Amendment) Only(keep func(Aspect) bool) Amendment {
	var kept Amendment
	for _, aspect := range a.Sets() {
		if !keep(aspect) {
			continue
		}
		switch aspect {
		case TimeAspect:
			kept.Time = a.Time
		case MemoryAspect:
			kept.Memory = a.Memory
		case CPUsAspect:
			kept.CPUs = a.CPUs
		case GPUsAspect:
			kept.GPUs = a.GPUs
		case QueueAspect:
			kept.Queue = a.Queue
		case QOSAspect:
			kept.QOS = a.QOS
		case AccountAspect:
			kept.Account = a.Account
		}
	}
	return kept
}
