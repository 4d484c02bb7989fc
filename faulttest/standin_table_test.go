package faulttest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"hpcq/parse/model"
)

// state is in Slurm's words. The stand-in for Grid Engine translates it.
type state string

const (
	pending   state = "PENDING"
	requeued  state = "REQUEUED"
	running   state = "RUNNING"
	completed state = "COMPLETED"
	failed    state = "FAILED"
	cancelled state = "CANCELLED"
)

func (s state) ended() bool { return s == completed || s == failed || s == cancelled }

var submitted = time.Now().Add(-time.Hour)

// job is a row of a table: a job, a task, or a range of tasks that wait. All belong to the user.
type job struct {
	base           int
	tasks          string // "3" or "2-6", in an array
	ownNumber      int    // of a task that has started, its $SLURM_JOB_ID
	name           string
	state          state
	reason         string
	started, ended time.Time
	recorded       time.Time // when its accounting record can first be read
}

func single(base int, name string, s state) job { return job{base: base, name: name}.becomes(s) }

// arrayName is the name of every array.
const arrayName = "sweep"

func task(base, index int, s state) job {
	return job{base: base, tasks: strconv.Itoa(index), ownNumber: 10_000*base + index, name: arrayName}.becomes(s)
}

func waitingTasks(base int, tasks string) job {
	return job{base: base, tasks: tasks, name: arrayName, state: pending, reason: "JobArrayTaskLimit"}
}

// becomes is the job once it has reached the state, at this moment.
func (j job) becomes(s state) job {
	j.state = s
	j.reason = cmp.Or(map[state]string{pending: "Priority", failed: "NonZeroExitCode"}[s], "None")
	ran := s == running || s == completed || s == failed
	if ran && j.started.IsZero() {
		j.started = time.Now()
	}
	if s.ended() {
		j.ended = time.Now()
	}
	return j
}

func (j job) isRange() bool { return strings.ContainsAny(j.tasks, "-,") }

func (j job) number() int { return cmp.Or(j.ownNumber, j.base) }

func (j job) exitCode() int {
	if j.state == failed {
		return 1
	}
	return 0
}

// eachTask is a range as one row for each of its tasks, and any other job as it is.
func (j job) eachTask() []job {
	if !j.isRange() {
		return []job{j}
	}
	spans, _ := model.ParseTasks(j.tasks)
	var tasks []job
	for _, span := range spans {
		for index := span.First; index <= span.Last; index += max(1, span.Step) {
			j.tasks = strconv.Itoa(index)
			tasks = append(tasks, j)
		}
	}
	return tasks
}

// table is all that a stand-in knows.
type table struct {
	queue   []job
	records []job // accounting's, of the runs that are over
}

// move brings the job or task with that Slurm id to a state. It stays in the queue, as in Slurm.
func (tb *table) move(id string, s state) {
	at := slices.IndexFunc(tb.queue, func(j job) bool { return j.slurmID() == id })
	tb.queue[at] = tb.queue[at].becomes(s)
}

// finish ends the jobs in the queue that are picked, and leaves only their records.
func (tb *table) finish(picked func(job) bool, s state) {
	for _, j := range tb.queue {
		if picked(j) {
			tb.records = append(tb.records, j.becomes(s))
		}
	}
	tb.queue = slices.DeleteFunc(tb.queue, picked)
}

func named(name string) func(job) bool { return func(j job) bool { return j.name == name } }

func (tb *table) writtenRecords() []job {
	return slices.DeleteFunc(slices.Clone(tb.records), func(j job) bool { return j.recorded.After(time.Now()) })
}

// threeJobs is the queue of most tests.
func threeJobs() []job {
	return []job{single(101, "train", running), single(102, "eval", pending), single(103, "prep", pending)}
}
