package model

import (
	"strconv"
	"time"
)

// QueueState says whether a queue starts jobs.
type QueueState uint8

// The states of a queue.
const (
	QueueUp QueueState = iota
	QueueDisabled
	QueueError
)

func (s QueueState) String() string { return [...]string{"up", "disabled", "error"}[s] }

// Queue is a Slurm partition, a Grid Engine cluster queue or a PBS queue.
type Queue struct {
	Cluster, Name string
	State         QueueState
	RawState      string
	QOS           string // whose limits apply to every job in the queue
	Routes        bool   // it only passes jobs on to other queues
	Limits        []Limit
}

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

// Amount reads "2 GPUs", "64G of memory" or "12h".
func (r Resource) Amount(n int64) string {
	switch r {
	case Memory:
		return Bytes(n).String() + " of memory"
	case WallTime:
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

// Request is the size of a job, in total over its nodes.
type Request struct {
	Resources
	Nodes int
	Time  time.Duration
}

// Request is what one task of the job asks for. What is unknown is zero.
func (j *Job) Request() Request {
	return Request{Resources{j.CPUs.Or(0), j.GPUs.Or(0), j.Memory.Or(0)}, j.Nodes.Or(0), j.Limit.Or(0)}
}

// PerNode spreads the request evenly over its nodes, rounding up.
func (r Request) PerNode() Resources {
	n := max(1, r.Nodes)
	return Resources{(r.CPUs + n - 1) / n, (r.GPUs + n - 1) / n, (r.Memory + Bytes(n) - 1) / Bytes(n)}
}

// Asks is how much of the limit's resource the request takes. It is false for a resource that hpcq does not track.
func (r Request) Asks(limit Limit) (int64, bool) {
	size := r.Resources
	if limit.Per == PerNode {
		size = r.PerNode()
	}
	switch limit.Resource {
	case CPUs:
		return int64(size.CPUs), size.CPUs > 0
	case GPUs:
		return int64(size.GPUs), true
	case Memory:
		return int64(size.Memory), size.Memory > 0
	case Nodes:
		return int64(r.Nodes), r.Nodes > 0
	case WallTime:
		return int64(r.Time / time.Second), r.Time > 0
	case RunningJobs:
		return 1, true
	}
	return 0, false
}

// Breaks reports whether the request could not run under the limit even with nothing else running.
func (r Request) Breaks(limit Limit) bool {
	asked, known := r.Asks(limit)
	if limit.Minimum {
		return known && asked < limit.Value
	}
	return known && asked > limit.Value
}

// Exhausts reports whether the request would take usage past the limit, given what is running now.
func (r Request) Exhausts(limit Limit) bool {
	used, counted := limit.Used.Get()
	asked, known := r.Asks(limit)
	if !known {
		asked = 1
	}
	return counted && !limit.Minimum && used+asked > limit.Value
}
