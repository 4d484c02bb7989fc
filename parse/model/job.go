package model

import (
	"slices"
	"strings"
	"time"
)

// Shape says how a Job relates to the scheduler's job that it is part of.
type Shape uint8

// The shapes of a Job.
const (
	Single    Shape = iota
	Task            // one task of an array
	Unstarted       // all the tasks of an array that have not started
	Subrange        // several tasks of an array, named by Job.Task and no others
	Component       // one part of a heterogeneous job
	Whole           // an array or heterogeneous job with all its parts
)

// Job is one job, one task of an array, or a range of its tasks. Resources are those of one task.
// Text is as the scheduler gave it: pass it through Printable before it reaches a terminal.
// A Job is shared between snapshots, so change a copy.
type Job struct {
	Cluster string
	ID      string // what a user would type
	Base    string // the id that all parts of an array or heterogeneous job share
	Task    string // index, range or component within Base

	Name, User, Account, Queue, QOS string

	RawState string // the scheduler's own state
	Reason   string // the scheduler's own reason
	Why      string // the reason in a few plain words
	Path     string // the path at fault, where Cause is BadWorkDir or BadOutput
	Depends  Depends
	WorkDir  string
	Hosts    HostList
	GPUType  string

	Tasks, CPUs, GPUs, Nodes Opt[int]
	ExitCode, Signal         Opt[int]
	Memory, PeakMemory       Opt[Bytes]
	Elapsed, Limit, CPUTime  Opt[time.Duration]

	Submitted, Started, Estimated, Ended Time

	Priority  float64
	Scheduler Scheduler
	Shape     Shape
	State     State
	Cause     Cause
	Unlimited bool      // there is no time limit, as opposed to an unknown one
	LimitKind LimitKind // the kind of limit, where Cause is UsageLimit
	// OthersWait marks an Unstarted range that is not all that waits of its array: held tasks have their own row.
	OthersWait bool

	Holds Holds // zero where the scheduler lifts all its holds in one way

	// Stuck is what keeps a pending job from ever starting by itself. Only a Watch finds that out.
	Stuck string
	// Comment is the note that the job was given by its owner, or by a workflow manager. Only Slurm has one.
	Comment string
	// Vnodes has those that it runs on which Hosts does not name, as where one PBS daemon serves several nodes.
	Vnodes HostList
	// LeavingSince is the latest that its cleaning up can have begun, where Cause is Leaving and the scheduler tells.
	LeavingSince Time

	// Overrun is set where Cause is OutOfMemory, and the limit was not the scheduler's usual one on memory.
	Overrun Overrun
	// OverrunIsApart says that this limit stays as it is when the job's Memory is changed.
	OverrunIsApart bool
	// PeakIsOfOneTask says that PeakMemory is that of the largest of what may have been several tasks.
	PeakIsOfOneTask bool
	// ExitMayBeHigher says that the real exit code is either ExitCode or 128 more, and the record does not tell which.
	ExitMayBeHigher bool
	// ReasonIsPast says that Reason is only what the job waited for before it ran, and not why it ended.
	ReasonIsPast bool

	// Throttle is how many tasks of its array may run at once, where the row of a waiting range tells. Otherwise zero.
	Throttle int32
	// MemoryIsVirtual says that Memory is a limit on the job's address space.
	MemoryIsVirtual bool
	// AccountUntold says that the listing left accounts out, so the job may have one.
	AccountUntold bool
	// Pausing says that its start time is the scheduler's pause after a requeue, and not its owner's wish.
	Pausing bool
}

// Key identifies a job from one poll to the next.
type Key struct{ Cluster, Base, Task string }

// Key stays the same for an array's unstarted tasks, although their id changes whenever one starts.
func (j *Job) Key() Key {
	if j.Shape == Unstarted {
		return Key{j.Cluster, j.Base, "*"}
	}
	return Key{j.Cluster, j.Base, j.Task}
}

// Queues lists those that the job may run in. It is empty if the job names none.
func (j *Job) Queues() []string {
	return strings.FieldsFunc(j.Queue, func(r rune) bool { return r == ',' })
}

// InArray reports whether the job is a task, or a range of tasks, of an array.
func (j *Job) InArray() bool { return j.Shape == Task || j.IsRange() }

// IsRange reports whether Task is a range of indexes.
func (j *Job) IsRange() bool { return j.Shape == Unstarted || j.Shape == Subrange }

// IsOneRun reports whether the job is running, and stands for no group of jobs.
func (j *Job) IsOneRun() bool { return j.State == Running && j.Shape != Whole && !j.IsRange() }

// Whole is the array or heterogeneous job that the job is part of.
func (j *Job) Whole() *Job {
	whole := *j
	if j.Shape == Single {
		return &whole
	}
	whole.ID = schedulers[j.Scheduler].wholeID(j)
	whole.Task = ""
	whole.Shape = Whole
	return &whole
}

// Overlaps reports whether two jobs of one cluster are the same job or share a task.
func (j *Job) Overlaps(other *Job) bool {
	switch {
	case j.Base != other.Base:
		return false
	case j.Task == "" || other.Task == "" || j.Task == other.Task:
		return true
	case !j.IsRange() && !other.IsRange():
		return false
	}
	ours, _ := ParseTasks(j.Task)
	theirs, _ := ParseTasks(other.Task)
	return ours.Overlaps(theirs)
}

// liveFirst decides an array's state: one that is still going has not failed, whatever some of its tasks did.
var liveFirst = [...]State{Errored, Running, Suspended, Pending, Held, Failed, Unknown, Cancelled, Completed}

// Summarize describes the parts of one array as a whole, and counts their tasks by state.
func Summarize(parts []*Job) (*Job, Counts) {
	var counts Counts
	for _, part := range parts {
		counts.Add(part)
	}
	lead := leadingPart(parts)
	if lead == nil {
		return nil, counts
	}
	whole := lead.Whole()
	whole.Tasks = Some(counts.Total())
	if stuck := slices.IndexFunc(parts, func(part *Job) bool { return part.Stuck != "" }); stuck >= 0 {
		whole.Stuck = parts[stuck].Stuck
	}
	if len(parts) > 1 {
		whole.Why = counts.String()
		// The counts take all the tasks of a mixed part to be in one state.
		mixed := slices.IndexFunc(parts, func(part *Job) bool { return part.Cause == Mixed })
		switch {
		case lead.State == Errored:
			whole.Why = lead.Why + "; " + whole.Why
		case mixed >= 0:
			whole.Why += "; " + parts[mixed].Why
		case lead.Cause == Vanished && lead.Tasks == Some(0): // it stands for tasks that may exist
			whole.Why += "; " + lead.Why
		}
	}
	return whole, counts
}

// leadingPart is the first part in the state that the array takes.
func leadingPart(parts []*Job) *Job {
	var first [stateCount]*Job
	for _, part := range parts {
		if first[part.State] == nil {
			first[part.State] = part
		}
	}
	for _, state := range liveFirst {
		if first[state] != nil {
			return first[state]
		}
	}
	return nil
}

// Live reports whether the scheduler still has the job in its queue.
func (j *Job) Live() bool { return !j.State.Ended() && j.Cause != Vanished }

// IsOn reports whether the job has, or had, a part of the node.
func (j *Job) IsOn(node string) bool { return j.Hosts.Has(node) || j.Vnodes.Has(node) }

// Places lists every name for which IsOn holds.
func (j *Job) Places() []string { return append(j.Hosts.Names(), j.Vnodes.Names()...) }

// NodesAmong lists the nodes that it runs on, given those that can run a job. That leaves out a host which only has
// their daemon, and a vnode that is a part of its host.
func (j *Job) NodesAmong(workers map[string]bool) []string {
	isWorker := func(name string) bool { return workers[name] }
	if j.Vnodes == "" || !slices.ContainsFunc(j.Vnodes.Names(), isWorker) {
		return j.Hosts.Names()
	}
	return slices.DeleteFunc(j.Places(), func(name string) bool { return !workers[name] })
}
