package pbs

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// vnode is the part of a host that the scheduler gives out, which on most hosts is all of it. Its Name is the host's.
type vnode struct {
	model.Node
	id, queue, partition string
	size, used           rules.Amounts
	labels               []string
	mom, jobs            string // the daemons that serve it, and the jobs on it, as pbsnodes lists them

	torque             bool
	hasJobs            bool
	neverExclusive     bool
	singleNodeJobsOnly bool

	alone *rules.Host // it as a host of its own, made once since most are
}

func newVnode(r *record, zone *time.Location) *vnode {
	reason := cmp.Or(r.get("comment"), r.get("note"))
	v := &vnode{
		Node:           model.Node{Name: r.id, RawState: r.get("state"), Reason: reason},
		id:             r.id,
		queue:          r.get("queue"),
		partition:      partitionOf(r),
		torque:         r.get("np") != "",
		mom:            r.get("Mom"),
		jobs:           r.get("jobs"),
		hasJobs:        r.get("jobs") != "",
		neverExclusive: r.get("sharing") == "ignore_excl",
	}
	v.singleNodeJobsOnly, _ = truth(r.get("no_multinode_jobs"))
	if v.queue != "" {
		v.Queues = []string{v.queue}
	}
	if v.torque {
		v.setTorqueResources(r)
	} else {
		v.setPBSResources(r)
	}
	v.describe(r)
	v.State = v.state()
	if r.partial {
		v.forgetUntold(r)
	}
	v.SaysOccupied = v.hasJobs || v.says("maintenance") // which is for jobs that an admin has suspended
	if !v.State.Usable() {
		v.Since = text.Time(r.get("last_state_change_time"), zone)
	}
	return v
}

// says reports whether one of the words is in a list of states such as "job-busy,offline".
func (v *vnode) says(words ...string) bool {
	for state := range strings.SplitSeq(strings.ToLower(v.RawState), ",") {
		if slices.Contains(words, state) {
			return true
		}
	}
	return false
}

// various is what pbsnodes prints without -v for a host whose vnodes differ.
const various = "<various>"

// state takes the worst in the list.
func (v *vnode) state() model.NodeState {
	switch {
	case v.says("down", "state-unknown", "unknown", "stale", "unresolvable"):
		return model.NodeDown
	case v.says("offline", "maintenance"):
		return model.NodeDraining
	case v.isStartingUp():
		return model.NodeUnknown // it takes no jobs yet, but nobody has drained it
	case v.says(various) && strings.HasPrefix(v.Reason, "node down"):
		return model.NodeDown
	case v.says(various) && v.CPUsUsed.Or(0) == 0:
		return model.NodeUnknown // if all its vnodes were free, it would say so
	case v.isTaken():
		return model.NodeFull
	case v.says("free", various, "sleep", "time-shared"):
		return model.LoadState(v.CPUsUsed.Or(0), v.CPUs.Or(0))
	}
	return model.NodeUnknown
}

func (v *vnode) isStartingUp() bool {
	return v.says("provisioning", "wait-provisioning", "initializing")
}

func (v *vnode) service() rules.Service {
	isInOddState := v.State == model.NodeUnknown && !v.says(various) && !v.isStartingUp()
	needsAdmin := v.State == model.NodeDown || isInOddState || v.says("offline", "maintenance")
	switch {
	case needsAdmin:
		return rules.OutOfService
	case v.isStartingUp() || v.says("sleep"):
		return rules.Returning
	}
	return rules.InService
}

// outage reads "offline: bad DIMM".
func (v *vnode) outage() string {
	state := v.RawState
	if v.State == model.NodeDown {
		state = v.State.String()
	}
	if v.Reason == "" {
		return state
	}
	return state + ": " + v.Reason
}

// isTaken reports whether the vnode takes no more jobs until some end, whatever it has left.
func (v *vnode) isTaken() bool {
	return v.says("job-busy", "job-exclusive", "job-sharing", "resv-exclusive", "busy", "reserve")
}

func (v *vnode) isOccupied() bool { return (v.hasJobs || v.used[model.CPUs] > 0) && !v.neverExclusive }

func (v *vnode) computes() bool { return v.CPUs.Or(0) > 0 }

// unavailable is what a new job cannot have now.
func (v *vnode) unavailable(exclusive bool) rules.Amounts {
	if v.isTaken() || exclusive && v.isOccupied() {
		return v.size
	}
	return v.used
}

func (v *vnode) setPBSResources(r *record) {
	has, assigned := r.under("resources_available"), r.under("resources_assigned")
	used := func(name string) string { return cmp.Or(assigned[name], "0") }
	v.Name = cmp.Or(has["host"], r.id)
	v.CPUs = text.Int(has["ncpus"])
	v.GPUs = text.Int(cmp.Or(has["ngpus"], "0"))
	v.Memory = size(has["mem"])
	v.CPUsUsed = text.Int(used("ncpus"))
	v.GPUsUsed = text.Int(used("ngpus"))
	v.MemoryUsed = size(used("mem"))
	// Torque's word for a node with every CPU in use is PBS's for one that is kept for one job, however small.
	if v.says("job-exclusive", "resv-exclusive") {
		v.CPUsUsed = v.CPUs
		v.GPUsUsed = v.GPUs
		v.MemoryUsed = v.Memory
	}
	v.size = has.amounts()
	v.used = assigned.amounts()
	for name, values := range has {
		if _, _, isAmount := measure(name, values); isAmount || isFalse(values) {
			continue
		}
		for value := range strings.SplitSeq(values, ",") {
			v.labels = append(v.labels, labelOf(name, strings.TrimSpace(value)))
		}
	}
}

func (v *vnode) setTorqueResources(r *record) {
	v.CPUs = text.Int(r.get("np"))
	v.GPUs = text.Int(cmp.Or(r.get("gpus"), "0"))
	// "0-3,6/149.srv,4/150.srv": each job follows the cores that it has.
	used := 0
	for entry := range strings.SplitSeq(r.get("jobs"), ",") {
		cores, _, _ := strings.Cut(strings.TrimSpace(entry), "/")
		set, _ := model.ParseTasks(cores)
		used += set.Count()
	}
	v.CPUsUsed = model.Some(used)
	for entry := range strings.SplitSeq(r.get("status"), ",") {
		switch name, value, _ := strings.Cut(entry, "="); name {
		case "physmem":
			v.Memory = size(value)
		case "loadave":
			v.LoadPercent = text.Hundredths(value)
		}
	}
	v.size = rules.Amounts{model.CPUs: int64(v.CPUs.Or(0)), model.GPUs: int64(v.GPUs.Or(0))}
	if memory, reported := v.Memory.Get(); reported {
		v.size[model.Memory] = int64(memory)
	}
	v.used = rules.Amounts{model.CPUs: int64(used)}
	v.labels = append(strings.Split(r.get("properties"), ","), labelOf("host", r.id))
}

// hidesGPUUse reports whether only the jobs can tell how many of its GPUs are free.
func (v *vnode) hidesGPUUse() bool { return v.torque && v.hasJobs && v.GPUs.Or(0) > 0 }

// readGPUUse counts the GPUs that Torque's running jobs have, each as "n1-gpu/0+n1-gpu/1". Jobs may share one.
func readGPUUse(r io.Reader, vnodes []*vnode) error {
	inUse := map[string]map[string]bool{}
	jobs := newJobSet(Options{Zone: time.UTC, Fold: true}, &model.Listing{})
	jobs.observe = func(job *model.Job, rec *record) {
		for entry := range strings.SplitSeq(rec.get("exec_gpus"), "+") {
			host, index, isGPU := strings.Cut(entry, "-gpu/")
			if !isGPU || !job.State.Active() {
				continue
			}
			if inUse[host] == nil {
				inUse[host] = map[string]bool{}
			}
			inUse[host][index] = true
		}
	}
	if err := readXML(r, jobs); err != nil {
		return err
	}
	for _, v := range vnodes {
		v.GPUsUsed = model.Some(len(inUse[v.id]))
		v.used[model.GPUs] = int64(len(inUse[v.id]))
	}
	return nil
}
