package export

import (
	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
)

// The fields below are a promise: add to them, and never rename or remove one.

// Jobs are the fields of a job.
var Jobs = []Field[*model.Job]{
	{"cluster", func(j *model.Job) Value { return text(j.Cluster) }},
	{"scheduler", func(j *model.Job) Value { return text(j.Scheduler.String()) }},
	{"id", func(j *model.Job) Value { return text(pick.If(j.ID == model.UnknownID, "", j.ID)) }},
	{"name", func(j *model.Job) Value { return text(j.Name) }},
	{"user", func(j *model.Job) Value { return text(j.User) }},
	{"state", func(j *model.Job) Value { return text(j.State.String()) }},
	{"raw_state", func(j *model.Job) Value { return text(j.RawState) }},
	{"reason", func(j *model.Job) Value { return text(j.Reason) }},
	{"why", func(j *model.Job) Value { return text(j.Why) }},
	{"queue", func(j *model.Job) Value { return text(j.Queue) }},
	{"tasks", func(j *model.Job) Value { return number(j.Tasks) }},
	{"cpus", func(j *model.Job) Value { return number(j.CPUs) }},
	{"gpus", func(j *model.Job) Value { return number(j.GPUs) }},
	{"nodes", func(j *model.Job) Value { return number(j.Nodes) }},
	{"hosts", func(j *model.Job) Value { return list(j.Hosts.Names()) }},
	{"memory_bytes", func(j *model.Job) Value { return number(j.Memory) }},
	{"submitted", func(j *model.Job) Value { return moment(j.Submitted) }},
	{"started", func(j *model.Job) Value { return moment(j.Started) }},
	{"estimated_start", func(j *model.Job) Value { return moment(j.Estimated) }},
	{"ended", func(j *model.Job) Value { return moment(j.Ended) }},
	{"elapsed_seconds", func(j *model.Job) Value { return seconds(j.Elapsed) }},
	{"limit_seconds", func(j *model.Job) Value { return seconds(j.Limit) }},
	{"exit_code", func(j *model.Job) Value { return number(j.ExitCode) }},
	{"signal", func(j *model.Job) Value { return number(j.Signal) }},
	{"account", func(j *model.Job) Value { return text(j.Account) }},
	{"qos", func(j *model.Job) Value { return text(j.QOS) }},
	{"dependencies", func(j *model.Job) Value {
		var specs []string
		for _, dep := range j.Depends.List() {
			specs = append(specs, dep.Spec)
		}
		return list(specs)
	}},
	{"workdir", func(j *model.Job) Value { return text(j.WorkDir) }},
	{"cpu_seconds", func(j *model.Job) Value { return seconds(j.CPUTime) }},
	{"peak_memory_bytes", func(j *model.Job) Value { return number(j.PeakMemory) }},
	{"other_exit_code", func(j *model.Job) Value { return number(j.OtherExitCode()) }},
	{"comment", func(j *model.Job) Value { return text(j.Comment) }},
}

func jobObject(job *model.Job) Value {
	if job == nil {
		return Value{}
	}
	return rawJSON(appendObject(nil, Jobs, job))
}

func objects[T any](fields []Field[T], items []T) Value {
	out := []byte{'['}
	for i, item := range items {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = appendObject(out, fields, item)
	}
	return rawJSON(append(out, ']'))
}

// Diagnosis are the fields of hpcq why.
var Diagnosis = []Field[model.Diagnosis]{
	{"job", func(d model.Diagnosis) Value { return jobObject(d.Job) }},
	{"summary", func(d model.Diagnosis) Value { return text(d.Summary) }},
	{"evidence", func(d model.Diagnosis) Value { return list(d.Evidence) }},
	{"log", func(d model.Diagnosis) Value { return list(d.Log) }},
	{"next", func(d model.Diagnosis) Value { return list(d.Next) }},
	{"fix", func(d model.Diagnosis) Value {
		if d.Fix == nil {
			return Value{}
		}
		return text(d.Fix.Title)
	}},
	{"source", func(d model.Diagnosis) Value { return text(d.Source) }},
	{"fix_command", func(d model.Diagnosis) Value { return text(d.FixCommand) }},
	{"outlook", func(d model.Diagnosis) Value { return text(string(d.Outlook)) }},
	{"obstacles", func(d model.Diagnosis) Value { return list(d.Obstacles) }},
	{"failures", func(d model.Diagnosis) Value { return objects(Failures, d.Failures) }},
	{"usage", usageObject},
	{"warnings", func(d model.Diagnosis) Value { return list(model.Names(d.Warnings)) }},
	{"reported", func(d model.Diagnosis) Value { return text(d.Reported) }},
}

// Failures are the fields of a group of failed tasks.
var Failures = []Field[model.Failure]{
	{"tasks", func(f model.Failure) Value { return text(f.Tasks.String()) }},
	{"count", func(f model.Failure) Value { return count(f.Tasks.Count()) }},
	{"cause", func(f model.Failure) Value { return text(f.Cause) }},
	{"log", func(f model.Failure) Value { return list(f.Log) }},
	{"sample", func(f model.Failure) Value { return text(f.Sample.ID) }},
	{"note", func(f model.Failure) Value { return text(f.Note) }},
	{"log_command", func(f model.Failure) Value { return text(f.LogCommand) }},
	{"node", func(f model.Failure) Value { return text(f.Node) }},
}

// Notification is what notify_command is told.
type Notification struct {
	Event, Summary string
	Jobs           []*model.Job
	Warnings       []model.JobWarning
}

// Notifications are the fields of a Notification.
var Notifications = []Field[Notification]{
	{"event", func(n Notification) Value { return text(n.Event) }},
	{"summary", func(n Notification) Value { return text(n.Summary) }},
	{"jobs", func(n Notification) Value { return objects(Jobs, n.Jobs) }},
	{"warnings", func(n Notification) Value { return objects(warnings, n.Warnings) }},
}

var warnings = []Field[model.JobWarning]{
	{"cluster", func(w model.JobWarning) Value { return text(w.Job.Cluster) }},
	{"id", func(w model.JobWarning) Value { return text(w.Job.ID) }},
	{"kind", func(w model.JobWarning) Value { return text(w.Kind.String()) }},
	{"text", func(w model.JobWarning) Value { return text(w.String()) }},
}

// Nodes are the fields of a node.
var Nodes = []Field[*model.Node]{
	{"cluster", func(n *model.Node) Value { return text(n.Cluster) }},
	{"name", func(n *model.Node) Value { return text(n.Name) }},
	{"state", func(n *model.Node) Value { return text(n.State.String()) }},
	{"raw_state", func(n *model.Node) Value { return text(n.RawState) }},
	{"reason", func(n *model.Node) Value { return text(n.Reason) }},
	{"queues", func(n *model.Node) Value { return list(n.Queues) }},
	{"cpus", func(n *model.Node) Value { return number(n.CPUs) }},
	{"cpus_used", func(n *model.Node) Value { return number(n.CPUsUsed) }},
	{"gpus", func(n *model.Node) Value { return number(n.GPUs) }},
	{"gpus_used", func(n *model.Node) Value { return number(n.GPUsUsed) }},
	{"memory_bytes", func(n *model.Node) Value { return number(n.Memory) }},
	{"memory_used_bytes", func(n *model.Node) Value { return number(n.MemoryUsed) }},
	{"gpu_type", func(n *model.Node) Value { return text(n.GPUType) }},
	{"load", func(n *model.Node) Value {
		if !n.LoadPercent.Known() {
			return Value{}
		}
		return fraction(new(float64(n.LoadPercent.Or(0)) / 100))
	}},
	{"reason_since", func(n *model.Node) Value { return moment(n.Since) }},
	{"reason_by", func(n *model.Node) Value { return text(n.ReasonBy) }},
	{"power", func(n *model.Node) Value { return text(listing.PowerName(n.Power)) }},
	{"features", func(n *model.Node) Value { return list(n.Features) }},
	{"gpus_by_type", func(n *model.Node) Value { return objects(gpuGroups, n.GPUsByType()) }},
	{"reserved", func(n *model.Node) Value { return yesOrNo(model.AnswerOf(n.Reserved())) }},
	{"reservations", func(n *model.Node) Value { return list(n.ReservationNames()) }},
	{"cpus_free", freeCPUs},
	{"shards", func(n *model.Node) Value { return number(n.Shards) }},
	{"shards_used", func(n *model.Node) Value { return number(n.ShardsUsed) }},
	{"completing", func(n *model.Node) Value { return yesOrNo(model.AnswerOf(n.Completing)) }},
}

var gpuGroups = []Field[model.GPUGroup]{
	{"type", func(g model.GPUGroup) Value { return text(g.Type) }},
	{"gpus", func(g model.GPUGroup) Value { return count(g.Count) }},
	{"gpus_used", func(g model.GPUGroup) Value { return number(g.Used) }},
}

// Queues are the fields of a queue.
var Queues = []Field[*listing.QueueLoad]{
	{"cluster", func(q *listing.QueueLoad) Value { return text(q.Cluster) }},
	{"name", func(q *listing.QueueLoad) Value { return text(q.Name) }},
	{"state", func(q *listing.QueueLoad) Value { return text(q.State.String()) }},
	{"raw_state", func(q *listing.QueueLoad) Value { return text(q.RawState) }},
	{"limits", func(q *listing.QueueLoad) Value { return list(q.LimitTexts()) }},
	{"nodes", func(q *listing.QueueLoad) Value { return count(q.Nodes) }},
	{"nodes_down", func(q *listing.QueueLoad) Value { return count(q.NodesDown) }},
	{"cpus", func(q *listing.QueueLoad) Value { return count(q.Total.CPUs) }},
	{"cpus_free", func(q *listing.QueueLoad) Value { return count(q.Free.CPUs) }},
	{"gpus", func(q *listing.QueueLoad) Value { return count(q.Total.GPUs) }},
	{"gpus_free", func(q *listing.QueueLoad) Value { return count(q.Free.GPUs) }},
	{"running", func(q *listing.QueueLoad) Value { return count(q.Counts[model.Running]) }},
	{"waiting", func(q *listing.QueueLoad) Value { return count(q.Waiting()) }},
}

// Problems are the fields of a problem.
var Problems = []Field[*listing.Problem]{
	{"cluster", func(p *listing.Problem) Value { return text(p.Cluster) }},
	{"kind", func(p *listing.Problem) Value { return text(string(p.Kind)) }},
	{"summary", func(p *listing.Problem) Value { return text(p.String()) }},
	{"directory", func(p *listing.Problem) Value { return text(p.Folder) }},
	{"tasks", func(p *listing.Problem) Value { return count(p.Tasks) }},
	{"jobs", func(p *listing.Problem) Value { return list(p.Jobs) }},
	{"users", func(p *listing.Problem) Value { return list(p.Users) }},
	{"nodes", func(p *listing.Problem) Value { return list(p.Nodes) }},
	{"group", func(p *listing.Problem) Value { return text(p.ID()) }},
}

// Fits are the fields of a queue's answer to a request.
var Fits = []Field[model.Fit]{
	{"cluster", func(f model.Fit) Value { return text(f.Cluster) }},
	{"queue", func(f model.Fit) Value { return text(f.Queue) }},
	{"fits", func(f model.Fit) Value { return text(string(f.Verdict)) }},
	{"why", func(f model.Fit) Value { return text(f.Why) }},
	{"estimated_start", func(f model.Fit) Value { return moment(f.Start) }},
	{"outlook", func(f model.Fit) Value { return text(string(f.Outlook)) }},
}

// PathChecks are the fields of one folder on one node.
var PathChecks = []Field[model.PathCheck]{
	{"cluster", func(c model.PathCheck) Value { return text(c.Cluster) }},
	{"node", func(c model.PathCheck) Value { return text(c.Node) }},
	{"path", func(c model.PathCheck) Value { return text(c.Path) }},
	{"status", func(c model.PathCheck) Value { return text(string(c.Status)) }},
	{"message", func(c model.PathCheck) Value { return text(c.Words) }},
}
