package model

import "time"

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
