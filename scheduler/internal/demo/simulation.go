// Package demo is a backend that simulates a cluster. Its people, jobs and files are made up.
package demo

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"time"

	"hpcq/parse/model"
)

// User is who hpcq is on the simulated clusters.
const User = "alice"

// job is a model.Job with its future.
type job struct {
	model.Job
	runs     time.Duration
	fate     fate
	throttle int // of an array
}

// fate is how a job will end.
type fate struct {
	state  model.State
	cause  model.Cause
	why    string
	exit   model.Opt[int]
	stderr string
}

// Backend is one simulated cluster. It moves on whenever it is asked something.
type Backend struct {
	Scheduler model.Scheduler
	clock     func() time.Time
	queues    []model.Queue
	habits    []habit

	mu     sync.Mutex
	random *rand.Rand
	now    model.Time
	nodes  []model.Node
	jobs   []*job
	lastID int
}

const (
	keptInQueue = 5 * 60 // seconds that an ended job stays listed
	maxKept     = 1500
)

// advance locks the cluster and brings it up to date. The caller unlocks it.
func (b *Backend) advance() {
	b.mu.Lock()
	b.now = model.TimeOf(b.clock())
	for _, j := range slices.Clone(b.jobs) {
		if j.State != model.Running {
			continue
		}
		if j.Elapsed = b.now.Since(j.Started); j.Elapsed.Or(0) >= j.runs {
			b.end(j, j.fate, j.Started+model.Time(j.runs/time.Second))
			if j.User != User && j.Shape == model.Single {
				b.submit(b.habits[b.random.IntN(len(b.habits))], 0)
			}
		}
	}
	b.schedule()
	for i := 0; len(b.jobs) > maxKept && i < len(b.jobs); i++ {
		if b.jobs[i].State.Ended() {
			b.jobs = slices.Delete(b.jobs, i, i+1)
		}
	}
}

func (b *Backend) schedule() {
	for _, j := range slices.Clone(b.jobs) {
		if j.Cause == model.WaitsForJob && !b.anyLive(j.Depends.List()[0].ID) {
			j.Depends = ""
			b.wait(j)
		}
		if j.Cause == model.UsageLimit && !slices.ContainsFunc(b.jobs, func(other *job) bool { return other.QOS == j.QOS && other.State.Active() }) {
			b.wait(j)
		}
		switch {
		case j.State != model.Pending || j.Cause == model.WaitsForJob || j.Cause == model.StartsLater || j.Cause == model.UsageLimit:
		case j.Shape == model.Unstarted:
			b.startTasks(j)
		default:
			b.start(j, 0)
		}
	}
}

func (b *Backend) anyLive(base string) bool {
	return slices.ContainsFunc(b.jobs, func(j *job) bool { return j.Base == base && j.Live() })
}

func (b *Backend) startTasks(array *job) {
	running := 0
	for _, j := range b.jobs {
		if j.Base == array.Base && j.State.Active() {
			running++
		}
	}
	for ; running < array.throttle && array.Tasks.Or(0) > 0; running++ {
		if task := b.nextTask(array); !b.start(task, 0) {
			b.wait(task)
			return
		}
	}
}

// nextTask splits the first task off an array's unstarted range.
func (b *Backend) nextTask(array *job) *job {
	set, _ := model.ParseTasks(array.Task)
	task := new(*array)
	b.name(task, model.Task, strconv.Itoa(set[0].First), 1)
	task.runs += time.Duration(b.random.IntN(40)) * time.Second
	if set[0].First++; set[0].First > set[0].Last {
		array.Tasks = model.Some(0)
		b.jobs = slices.DeleteFunc(b.jobs, func(j *job) bool { return j == array })
	} else {
		b.name(array, model.Unstarted, set.String(), set.Count())
	}
	b.jobs = append(b.jobs, task)
	return task
}

func (b *Backend) name(j *job, shape model.Shape, task string, count int) {
	j.Shape, j.Task, j.Tasks = shape, task, model.Some(count)
	switch {
	case b.Scheduler == model.GridEngine:
		j.ID = j.Base + "." + task
	case shape == model.Task:
		j.ID = j.Base + "_" + task
	default:
		j.ID = j.Base + "_[" + task + "]"
	}
}

// start places a job, as if that had happened some time ago. It reports whether there was room.
func (b *Backend) start(j *job, ago time.Duration) bool {
	need := j.Request().PerNode()
	var names []string
	for _, node := range model.NodesOf(j.Queue, b.nodes) {
		if free := node.Free(""); len(names) < j.Nodes.Or(1) && free.CPUs >= need.CPUs && free.GPUs >= need.GPUs && free.Memory >= need.Memory {
			names = append(names, node.Name)
		}
	}
	if len(names) < j.Nodes.Or(1) {
		return false
	}
	j.Hosts, j.Started, j.Estimated, j.Elapsed = model.JoinHosts(names), b.now-model.Time(ago/time.Second), 0, model.Some(ago)
	j.Submitted = min(j.Submitted, j.Started-20)
	b.set(j, model.Running, model.NoCause, "", "")
	b.occupy(j, 1)
	return true
}

func (b *Backend) occupy(j *job, sign int) {
	need, names := j.Request().PerNode(), j.Hosts.Names()
	for i := range b.nodes {
		if node := &b.nodes[i]; slices.Contains(names, node.Name) {
			node.CPUsUsed, node.GPUsUsed = node.CPUsUsed.Plus(model.Some(sign*need.CPUs)), node.GPUsUsed.Plus(model.Some(sign*need.GPUs))
			node.MemoryUsed, node.LoadPercent = node.MemoryUsed.Plus(model.Some(model.Bytes(sign)*need.Memory)), node.CPUsUsed.Times(93)
			node.State = model.LoadState(node.CPUsUsed.Or(0), node.CPUs.Or(0))
			node.RawState = node.State.String()
		}
	}
}

func (b *Backend) end(j *job, f fate, at model.Time) {
	if j.State.Active() {
		b.occupy(j, -1)
		j.Elapsed = at.Since(j.Started)
		j.CPUTime = model.Some(j.Elapsed.Or(0) * time.Duration(j.CPUs.Or(1)*(15+b.random.IntN(85))) / 100)
		if j.PeakMemory = model.Some(j.Memory.Or(0) / 100 * model.Bytes(5+b.random.IntN(80))); f.cause == model.OutOfMemory {
			j.PeakMemory = j.Memory
		}
	}
	if j.fate, j.Ended, j.ExitCode = f, at, f.exit; j.Shape == model.Unstarted {
		j.Shape = model.Subrange
	}
	b.set(j, f.state, f.cause, "", f.why)
}

// wait puts a job in line.
func (b *Backend) wait(j *job) {
	j.Path, j.Estimated = "", b.now+model.Time(600+b.random.IntN(14_000))
	switch {
	case j.Shape == model.Unstarted:
		b.set(j, model.Pending, model.Throttled, "JobArrayTaskLimit", "runs "+strconv.Itoa(j.throttle)+" at a time")
	case j.GPUs.Or(0) > 1 || j.Nodes.Or(1) > 1:
		b.set(j, model.Pending, model.NoRoom, "Resources", "waits for free resources")
	default:
		b.set(j, model.Pending, model.OthersAhead, "Priority", "other jobs are ahead of it")
	}
}

var rawStates = map[model.State][2]string{
	model.Errored: {"PENDING", "Eqw"}, model.Failed: {"FAILED", "failed:0"}, model.Running: {"RUNNING", "r"}, model.Suspended: {"SUSPENDED", "s"},
	model.Pending: {"PENDING", "qw"}, model.Held: {"PENDING", "hqw"}, model.Completed: {"COMPLETED", "failed:0"},
	model.Cancelled: {"CANCELLED", "failed:100"}, model.Unknown: {"REVOKED", "z"},
}

func (b *Backend) set(j *job, state model.State, cause model.Cause, reason, why string) {
	j.State, j.Cause, j.Reason, j.Why, j.RawState = state, cause, reason, why, rawStates[state][0]
	if b.Scheduler == model.GridEngine {
		if j.RawState, j.Estimated = rawStates[state][1], 0; state != model.Errored {
			j.Reason = ""
		}
	}
}
