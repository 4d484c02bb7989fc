package pbs

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

func buildJob(r *record, zone *time.Location) (job model.Job, ok bool) {
	owner, _, _ := strings.Cut(r.get("Job_Owner"), "@")
	job = model.Job{
		Name: r.get("Job_Name"), User: owner, Queue: r.get("queue"), Account: r.get("Account_Name"), WorkDir: workDir(r),
		Submitted: text.Time(cmp.Or(r.get("ctime"), r.get("qtime")), zone), Started: text.Time(cmp.Or(r.get("stime"), r.get("start_time")), zone),
		Limit: text.Duration(r.get("Resource_List.walltime")), Elapsed: text.Duration(r.get("resources_used.walltime")),
	}
	if !SplitID(r.id, &job) || r.get("job_state") == "" {
		return job, false
	}
	if project := r.get("project"); project != "_pbs_project_default" {
		job.Account = cmp.Or(job.Account, project)
	}
	if list := r.get("depend"); list != "" {
		job.Depends, _ = dependencies(list)
	}
	setResources(&job, r)
	setState(&job, r)
	if job.State.Waiting() {
		// What an earlier attempt left behind is not this one's.
		job.Started, job.Elapsed = 0, model.Opt[time.Duration]{}
		job.Estimated = text.Time(cmp.Or(r.get("estimated.start_time"), r.get("Execution_Time")), zone)
	} else {
		setHosts(&job, r.get("exec_host"))
	}
	if job.State.Ended() {
		job.Ended = text.Time(cmp.Or(r.get("obittime"), r.get("comp_time"), r.get("mtime")), zone)
		job.CPUTime, job.PeakMemory = text.Duration(r.get("resources_used.cput")), size(r.get("resources_used.mem"))
	}
	if job.Shape == model.Whole {
		describeArray(&job, r)
	}
	return job, true
}

func setResources(job *model.Job, r *record) {
	asked := func(name string) string { return r.get("Resource_List." + name) }
	job.CPUs, job.GPUs, job.Memory = cmp.Or(text.Int(asked("ncpus")), text.Int(asked("procs"))), text.Int(asked("ngpus")), size(asked("mem"))
	count := text.Int(asked("nodect"))
	if spec := cmp.Or(asked("select"), asked("nodes")); spec != "" {
		n, total := chunks(spec)
		job.CPUs, job.GPUs, count = model.Some(max(job.CPUs.Or(0), total.CPUs)), cmp.Or(job.GPUs, model.Some(total.GPUs)), model.Some(n)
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
	counts := r.get("array_state_count")
	if _, running, ok := strings.Cut(counts, "Running:"); ok && job.State == model.Running {
		running, _, _ = strings.Cut(running, " ")
		job.Tasks, job.Why = text.Int(running), job.Why+": "+strings.TrimSpace(counts)
	}
}

// workDir is the one thing that is taken from a job's environment.
func workDir(r *record) string {
	_, rest, _ := strings.Cut(r.get(environment), "PBS_O_WORKDIR=")
	listed, _, _ := strings.Cut(rest, ",")
	return cmp.Or(r.get("init_work_dir"), r.get(environment+".PBS_O_WORKDIR"), listed)
}

// localPath drops the host from "host:/path".
func localPath(s string) string {
	if host, file, ok := strings.Cut(s, ":"); ok && !strings.Contains(host, "/") {
		return file
	}
	return s
}

var variableOption = regexp.MustCompile(`(?s)((?:^|\s)-v).*`)

func buildDetail(job *model.Job, r *record) model.Detail {
	detail := model.Detail{Job: job, Restarts: max(0, text.Int(cmp.Or(r.get("run_count"), r.get("start_count"))).Or(0)-1)}
	_, detail.Blocks = dependencies(r.get("depend"))
	for _, field := range r.fields {
		switch name := strings.ToLower(field.Name); {
		case strings.HasPrefix(name, strings.ToLower(environment)):
			continue
		case name == "submit_arguments" || name == "submit_args":
			if words := strings.Fields(field.Value); len(words) > 0 && !strings.Contains(field.Value, "-- ") && (len(words) == 1 || words[len(words)-2][0] != '-') {
				if detail.ScriptPath = words[len(words)-1]; !path.IsAbs(detail.ScriptPath) {
					detail.ScriptPath = path.Join(job.WorkDir, detail.ScriptPath)
				}
			}
			field.Value = variableOption.ReplaceAllString(field.Value, "$1 …")
		}
		detail.Fields = append(detail.Fields, field)
	}
	stream := func(attribute, suffix string) (file, name string) {
		if file, name = localPath(r.get(attribute)), job.Name+"."+suffix+job.Base; job.Shape == model.Task {
			file, name = strings.ReplaceAll(file, "^array_index^", job.Task), name+"."+job.Task
		}
		if strings.HasSuffix(file, "/") && job.Scheduler != model.Torque {
			name = job.ID + map[string]string{"o": ".OU", "e": ".ER"}[suffix]
		}
		return file, name
	}
	detail.Stdout, detail.StdoutName = stream("Output_Path", "o")
	detail.Stderr, detail.StderrName = stream("Error_Path", "e")
	switch r.get("Join_Path") {
	case "oe":
		detail.Stderr, detail.StderrName = detail.Stdout, detail.StdoutName
	case "eo":
		detail.Stdout, detail.StdoutName = detail.Stderr, detail.StderrName
	}
	if job.Live() {
		detail.OutputNote = "By default the file is delivered only when the job ends."
	}
	return detail
}
