package pbs

import (
	"cmp"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

func buildJob(r *record, zone *time.Location) (job model.Job, ok bool) {
	owner, _, _ := strings.Cut(r.get("Job_Owner"), "@")
	owner, _, _ = strings.Cut(owner, " at ") // as a mailing list's archive writes it
	job = model.Job{
		Name:      r.get("Job_Name"),
		User:      owner,
		Queue:     r.get("queue"),
		Account:   r.get("Account_Name"),
		WorkDir:   workDir(r),
		Submitted: text.Time(cmp.Or(r.get("ctime"), r.get("qtime")), zone),
		Started:   text.Time(cmp.Or(r.get("stime"), r.get("start_time")), zone),
		Limit:     text.Duration(r.get("Resource_List.walltime")),
		Elapsed:   text.Duration(r.get("resources_used.walltime")),
	}
	isNamed := SplitID(r.id, &job) || r.partial && r.id == model.UnknownID
	if !isNamed || r.get("job_state") == "" && !r.partial {
		return job, false
	}
	if project := r.get("project"); project != defaultProject {
		job.Account = cmp.Or(job.Account, project)
	}
	if list := r.get("depend"); list != "" {
		job.Depends, _ = dependencies(list)
	}
	setResources(&job, r)
	setState(&job, r)
	if job.State.Waiting() {
		// What an earlier attempt left behind is not this one's.
		job.Started = 0
		job.Elapsed = model.Opt[time.Duration]{}
		// A job that shrinks to fit gets a new walltime as it starts.
		job.Limit = cmp.Or(text.Duration(r.get("Resource_List.max_walltime")), job.Limit)
		job.Estimated = text.Time(cmp.Or(r.get("estimated.start_time"), r.get("Execution_Time")), zone)
	} else {
		setHosts(&job, r.get("exec_host"))
		setVnodes(&job, r.get("exec_vnode"))
	}
	if job.Cause == model.Leaving {
		job.LeavingSince = text.Time(r.get("mtime"), zone)
	}
	// A job with no known outcome still has its place in the history, by the time at which it or its array finished.
	if job.State.Ended() || job.RawState == "F" {
		job.Ended = text.Time(cmp.Or(r.get("obittime"), r.get("comp_time"), r.get("mtime")), zone)
	}
	if job.State.Ended() {
		job.CPUTime = text.Duration(r.get("resources_used.cput"))
		job.PeakMemory = size(r.get("resources_used.mem"))
	}
	if job.Shape == model.Whole {
		describeArray(&job, r)
	}
	return job, true
}

func setResources(job *model.Job, r *record) {
	asked := func(name string) string { return r.get("Resource_List." + name) }
	job.CPUs = cmp.Or(text.Int(asked("ncpus")), text.Int(asked("procs")))
	job.GPUs = text.Int(asked("ngpus"))
	job.Memory = size(asked("mem"))
	count := text.Int(asked("nodect"))
	if spec := cmp.Or(asked("select"), asked("nodes")); spec != "" {
		n, total := chunks(spec)
		count = model.Some(n)
		job.CPUs = model.Some(max(job.CPUs.Or(0), total.CPUs))
		job.GPUs = cmp.Or(job.GPUs, model.Some(total.GPUs))
		if total.Memory > 0 {
			job.Memory = cmp.Or(job.Memory, model.Some(total.Memory))
		}
	}
	job.Memory = cmp.Or(job.Memory, size(asked("pmem")).Times(job.CPUs.Or(1)))
	// Chunks may share a node unless they are scattered.
	if count.Or(0) == 1 || asked("select") == "" || strings.Contains(asked("place"), "scatter") {
		job.Nodes = count
	}
}

// describeArray counts, for an array that is listed without its tasks, those that are in its state.
func describeArray(job *model.Job, r *record) {
	if set, ok := model.ParseTasks(cmp.Or(r.get("array_indices_submitted"), r.get("job_array_request"))); ok {
		job.Tasks = model.Some(set.Count())
	}
	if running := runningSubjobs(r); running.Known() && job.State == model.Running {
		job.Tasks = running
		job.Why += ": " + strings.TrimSpace(r.get("array_state_count"))
	}
}

// workDir is the one thing that is taken from a job's environment.
func workDir(r *record) string {
	_, rest, _ := strings.Cut(r.get(environment), "PBS_O_WORKDIR=")
	listed, _, _ := strings.Cut(rest, ",")
	return cmp.Or(r.get("init_work_dir"), r.get(environment+".PBS_O_WORKDIR"), listed)
}
