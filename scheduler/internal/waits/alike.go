package waits

import (
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/judge"
)

// alike is waiting jobs that the judge cannot tell apart, so that it is asked about one of them only.
type alike struct {
	sample *model.Job
	tasks  int
	group  *gathering
	// refusal is the rule that they break, if they are errored for that.
	refusal string
}

// likeness is all of a job that its ruling and its group depend on.
type likeness struct {
	ask           *rules.Ask
	queue, reason string
	state         model.State
	cause         model.Cause
	limit         model.LimitKind
	hasPriority   bool
	hasEstimate   bool
	isPausing     bool
	// alone is the job itself, where its id or name matters too.
	alone *model.Job
}

// kindsOf sorts the waiting jobs. of has each job's kind, or nil if it does not wait.
func kindsOf(bench *judge.Judge, jobs []*model.Job, running map[string]int) (all, of []*alike) {
	known := map[likeness]*alike{}
	of = make([]*alike, len(jobs))
	for i, job := range jobs {
		if !job.State.Waiting() {
			continue
		}
		ask := bench.AskOf(job)
		job = withTrueThrottle(job, running)
		key := likeness{
			ask: ask, queue: job.Queue, reason: job.Reason, state: job.State, cause: job.Cause, limit: job.LimitKind,
			hasPriority: job.Priority != 0, hasEstimate: job.Estimated.Known(), isPausing: job.Pausing,
		}
		if job.Depends != "" || job.Shape == model.Component {
			key.alone = job
		}
		kind := known[key]
		if kind == nil {
			kind = &alike{sample: job}
			known[key] = kind
			all = append(all, kind)
		}
		kind.tasks += job.Tasks.Or(1)
		of[i] = kind
	}
	return all, of
}

// runningTasks counts them for each array, by base id.
func runningTasks(jobs []*model.Job) map[string]int {
	running := map[string]int{}
	for _, job := range jobs {
		if job.InArray() && job.State.Active() {
			running[job.Base] += job.Tasks.Or(1)
		}
	}
	return running
}

// withTrueThrottle takes away a cause that a scheduler goes on giving after the array has fallen below its cap.
func withTrueThrottle(job *model.Job, running map[string]int) *model.Job {
	if job.Cause != model.Throttled || running[job.Base] >= max(1, int(job.Throttle)) {
		return job
	}
	freed := *job
	freed.Cause = model.NoCause
	return &freed
}
