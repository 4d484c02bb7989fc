package model

import (
	"strconv"
	"strings"
	"time"
)

// Resource is something that a Limit measures.
type Resource string

// The resources that hpcq can compare with a request. A scheduler may name others.
const (
	CPUs        Resource = "CPU"
	GPUs        Resource = "GPU"
	Nodes       Resource = "node"
	Memory      Resource = "memory" // in bytes
	WallTime    Resource = "time"   // in seconds
	RunningJobs Resource = "running job"
	QueuedJobs  Resource = "submitted job"
)

// BytesOf is a site's own resource that is measured in bytes, such as scratch space.
func BytesOf(name string) Resource { return Resource(name + bytesSuffix) }

const bytesSuffix = " byte"

// InBytes reports whether the resource is measured in bytes.
func (r Resource) InBytes() bool { return r == Memory || strings.HasSuffix(string(r), bytesSuffix) }

// Amount reads "2 GPUs", "64G of memory" or "12h".
func (r Resource) Amount(n int64) string {
	switch {
	case r.InBytes():
		return Bytes(n).String() + " of " + strings.TrimSuffix(string(r), bytesSuffix)
	case r == WallTime:
		span := time.Duration(n) * time.Second
		if span < time.Hour && span > time.Minute && span%time.Minute != 0 {
			return Span(span) + strconv.FormatInt(n%60, 10) + "s"
		}
		return Span(span)
	}
	return Plural(int(n), string(r))
}

// Per is what a Limit applies to.
type Per string

// A limit per job or per node judges the request alone. The others count what is running.
const (
	PerJob     Per = "per job"
	PerNode    Per = "per node"
	PerUser    Per = "per user"
	PerAccount Per = "per account"
	InTotal    Per = "in total"
)

// Limit is one bound that a site sets.
type Limit struct {
	Owner    string // who sets it: "queue gpu", "QOS onejob", "account science"
	Resource Resource
	Per      Per
	Minimum  bool
	Value    int64
	Used     Opt[int64]

	// The jobs that it binds. An empty one matches all.
	User, Account, QOS, Queue string
}

// String reads "QOS onejob allows 1 running job per user".
func (l Limit) String() string {
	verb := " allows "
	if l.Minimum {
		verb = " requires at least "
	}
	return l.Owner + verb + l.Resource.Amount(l.Value) + " " + string(l.Per)
}

// OnRequest reports whether the limit judges one job alone, so that waiting cannot clear it.
func (l Limit) OnRequest() bool { return l.Per == PerJob || l.Per == PerNode }
