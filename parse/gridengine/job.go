// Package gridengine reads the output of qstat, qhost, qacct and qconf, in the Sun, Son of, Univa and Altair variants.
package gridengine

import (
	"cmp"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// SplitID fills in a job's ID, Base, Task, Shape and Tasks from an id such as "5", "5.7" or "5.7-39:2".
func SplitID(id string, job *model.Job) bool {
	number, tasks, _ := strings.Cut(id, ".")
	return setID(job, number, tasks)
}

func setID(job *model.Job, number, tasks string) bool {
	job.ID, job.Base, job.Task, job.Shape, job.Tasks = number, number, tasks, model.Single, model.Some(1)
	if tasks == "" {
		return text.Digits(number)
	}
	job.ID, job.Shape = number+"."+tasks, model.Task
	set, ok := model.ParseTasks(tasks)
	if !text.Digits(tasks) {
		job.Shape, job.Tasks = model.Unstarted, model.Some(set.Count())
	}
	return ok && text.Digits(number)
}

const stateLetters = "dEhrRsStTqwzPNxm"

func validState(letters string) bool {
	return letters != "" && strings.Trim(letters, stateLetters) == ""
}

// setState reads the letters as flags: "hr" is a running job with a hold, and "Eqw" an error.
func setState(job *model.Job, letters string) {
	job.RawState, job.Cause, job.Why = letters, model.NoCause, ""
	has := func(flags string) bool { return strings.ContainsAny(letters, flags) }
	switch {
	case !validState(letters) || has("z"):
		job.State = model.Unknown
	case has("E"):
		job.State, job.Cause, job.Why = model.Errored, model.ErrorState, "in an error state"
	case has("d") && !has("q"):
		job.State, job.Cause, job.Why = model.Running, model.Leaving, "being deleted"
	case has("sSTPN"):
		job.State, job.Why = model.Suspended, "paused by a person or by its queue"
	case has("rtxm"):
		job.State = model.Running
	case has("h") && job.Depends != "":
		job.State, job.Cause, job.Why = model.Held, model.WaitsForJob, job.Depends.Phrase()
	case has("h"):
		job.State, job.Cause, job.Why = model.Held, model.UserHold, "on hold"
	case has("qw"):
		job.State, job.Why = model.Pending, "waits to be scheduled"
	default:
		job.State = model.Unknown
	}
}

func depends(ids []string) model.Depends {
	if len(ids) == 0 {
		return ""
	}
	return model.Depends("afterany:" + strings.Join(ids, ":"))
}

// memory reads "2.5T". Capital suffixes are powers of 1024, and small ones of 1000.
func memory(s string) model.Opt[model.Bytes] {
	s = strings.TrimSuffix(s, "B")
	if s != strings.ToUpper(s) {
		return text.Scaled(s, 1000, 1)
	}
	return text.Scaled(s, 1024, 1)
}

// duration reads seconds or "h:m:s", where a part may be left empty.
func duration(s string) model.Opt[time.Duration] {
	parts := strings.Split(strings.TrimSuffix(s, "s"), ":")
	for i := range parts {
		if len(parts) > 1 {
			parts[i] = cmp.Or(parts[i], "0")
		}
	}
	return text.Duration(strings.Join(parts, ":"))
}

func isGPU(resource string) bool {
	switch strings.ToLower(resource) {
	case "gpu", "gpus", "ngpus", "ngpu", "num_gpu", "gpu_card", "cuda", "nvidia_gpu":
		return true
	}
	return false
}

// request applies one hard resource request. Memory is asked for per slot, so the slots must be set first.
func request(job *model.Job, name, value string) {
	switch name {
	case "h_rt":
		job.Limit, job.Unlimited = duration(value), strings.EqualFold(value, "INFINITY")
	case "s_rt":
		job.Limit = cmp.Or(job.Limit, duration(value))
	case "h_vmem", "s_vmem", "h_data", "h_rss", "mem_free", "m_mem_free", "virtual_free", "mem_req":
		if total := memory(value).Times(job.CPUs.Or(1)); total.Or(0) > job.Memory.Or(0) {
			job.Memory = total
		}
	default:
		if amount, _, _ := strings.Cut(value, "("); isGPU(name) {
			if n, ok := text.Float(amount); ok && n < 1e6 {
				job.GPUs = model.Some(int(n))
			}
		}
	}
}

func requestAll(job *model.Job, list string) {
	for entry := range strings.SplitSeq(list, ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(entry), "=")
		request(job, name, value)
	}
}

// jobSet lists a job once, although qstat repeats a parallel job under each queue instance that it uses.
type jobSet struct {
	out     *model.Listing
	pool    text.Pool
	started map[string]int
	// More hosts of jobs that are already listed, by their index.
	hosts map[int][]string
}

func newJobSet(out *model.Listing) *jobSet {
	return &jobSet{out, text.Pool{}, map[string]int{}, map[int][]string{}}
}

// share says how a repeated row's slots relate to the job's.
type share bool

const (
	slotsOfJob      share = false
	slotsOfInstance share = true
)

func (s *jobSet) add(job *model.Job, slots share) error {
	if at, seen := s.started[job.ID]; seen && job.State.Active() {
		merged := *s.out.Jobs[at]
		if slots == slotsOfInstance {
			merged.CPUs, merged.Memory = merged.CPUs.Plus(job.CPUs), merged.Memory.Plus(job.Memory)
		}
		s.out.Jobs[at] = &merged
		s.hosts[at] = append(s.hosts[at], string(job.Hosts))
		return nil
	}
	s.pool.Detach(job)
	at := len(s.out.Jobs)
	err := s.out.Add(job)
	if job.State.Active() && len(s.out.Jobs) > at {
		s.started[job.ID] = at
	}
	return err
}

func (s *jobSet) finish() {
	for at, more := range s.hosts {
		job := s.out.Jobs[at]
		setHosts(job, append(job.Hosts.Names(), more...))
	}
}

func setHosts(job *model.Job, names []string) {
	var distinct []string
	seen := map[string]bool{"": true}
	for _, name := range names {
		if !seen[name] {
			seen[name], distinct = true, append(distinct, name)
		}
	}
	if len(distinct) > 0 {
		job.Hosts, job.Nodes = model.HostList(strings.Join(distinct, ",")), model.Some(len(distinct))
	}
}

// place sets the queue and host from "all.q@node1".
func place(job *model.Job, instance string) {
	if instance == "" {
		return
	}
	queue, host, _ := strings.Cut(instance, "@")
	job.Queue = queue
	if host != "" && job.State.Active() {
		job.Hosts = model.HostList(host)
	}
	if job.CPUs == model.Some(1) {
		job.Nodes = model.Some(1)
	}
}
