package waits

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/judge"
)

var now = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

// queue is some jobs on a site with one queue, "cpu".
type queue struct {
	jobs   []*model.Job
	nodes  []model.Node
	limits []model.Limit
}

func newQueue() *queue {
	return &queue{nodes: []model.Node{{Name: "n1", State: model.NodeIdle, CPUs: model.Some(8)}}}
}

func (q *queue) add(user string, state model.State, cause model.Cause) *model.Job {
	id := strconv.Itoa(len(q.jobs) + 1)
	job := &model.Job{
		Scheduler: model.Slurm, ID: id, Base: id, User: user, Account: "lab", QOS: "normal", Queue: "cpu", State: state,
		Cause: cause, Tasks: model.Some(1), CPUs: model.Some(1), Submitted: model.Time(1000 + len(q.jobs)),
	}
	q.jobs = append(q.jobs, job)
	return job
}

func (q *queue) groups() []*model.WaitGroup {
	book := rules.Plain{QueueList: []model.Queue{{Name: "cpu", State: model.QueueUp}}, Nodes: q.nodes, Limits: q.limits}
	facts := judge.Facts{Now: now, Book: book, Jobs: q.jobs, InBulk: true}
	for _, job := range q.jobs {
		facts.Entries = append(facts.Entries, rules.EntryOf(job))
	}
	isElsewhere := func(job *model.Job) bool { return job.Queue != "cpu" }
	return Groups(judge.New(facts), slices.DeleteFunc(slices.Clone(q.jobs), isElsewhere), q.jobs, now)
}

func (q *queue) reads(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, group := range q.groups() {
		got = append(got, group.ID+" = "+group.Summary)
	}
	if !slices.Equal(got, want) {
		t.Errorf("\n got %q\nwant %q", got, want)
	}
}

func TestLimitsForEachUserMakeOneGroup(t *testing.T) {
	q := newQueue()
	q.limits = []model.Limit{
		{Owner: "QOS normal", QOS: "normal", Resource: model.RunningJobs, Per: model.PerUser, Value: 1},
	}
	for i := range 300 {
		q.add(fmt.Sprint("user", i), model.Running, model.NoCause)
		q.add(fmt.Sprint("user", i), model.Pending, model.UsageLimit)
	}
	q.reads(t, "limit:QOS-normal:running-job-per-user = "+
		"300 tasks of 300 users wait at the limit of QOS normal on running jobs, 1 for each")
}

func TestLimitsThatAreSetForSingleUsersMakeOneGroup(t *testing.T) {
	q := newQueue()
	for i := range 50 {
		user := fmt.Sprint("user", i)
		limit := model.Limit{
			Owner: "account lab, for " + user + ",", User: user, Resource: model.CPUs, Per: model.InTotal,
			Value: int64(i + 1),
		}
		q.limits = append(q.limits, limit)
		q.add(user, model.Running, model.NoCause).CPUs = model.Some(i + 1)
		q.add(user, model.Pending, model.UsageLimit)
	}
	q.reads(t, "limit:personal:CPU = 50 tasks of 50 users wait at a personal limit on CPUs")
}

func TestDependenciesAreGroupedByWhetherTheyCanBeMet(t *testing.T) {
	q := newQueue()
	for _, head := range []model.State{model.Running, model.Held, model.Failed} {
		previous := q.add("alice", head, map[model.State]model.Cause{model.Held: model.UserHold}[head])
		for range map[model.State]int{model.Running: 400, model.Held: 30, model.Failed: 1}[head] {
			next := q.add("alice", model.Pending, model.WaitsForJob)
			next.Depends = model.Depends("afterok:" + previous.ID)
			previous = next
		}
	}
	q.reads(t,
		"dependency:stuck = 30 tasks of alice wait for jobs that cannot start",
		"dependency:dead = 1 task of alice needs a job that did not end as required",
		"dependency = 400 tasks of alice wait for other jobs",
		"held = 1 task of alice is on hold",
	)
}

func TestJobsOfAnySizeShareTheNodesThatAreOut(t *testing.T) {
	q := newQueue()
	for i, cpus := range []int{16, 32} {
		node := model.Node{Name: fmt.Sprint("big", i), State: model.NodeDown, Reason: "fan", CPUs: model.Some(cpus)}
		q.nodes = append(q.nodes, node)
		q.add("bob", model.Pending, model.NodesDown).CPUs = model.Some(cpus)
	}
	q.reads(t, "nodes:down-fan = 2 tasks of bob wait for nodes that are out of service: big[0-1] down: fan")
}

func TestAReasonThatTheRulesDoNotBearOutIsUnknown(t *testing.T) {
	q := newQueue()
	for i := range 3 {
		q.add("bob", model.Pending, model.UnknownReason).Reason = fmt.Sprintf("Hook says no (ticket %d)", i)
	}
	q.add("bob", model.Pending, model.UsageLimit).Reason = "AssocGrpCpuLimit"
	q.add("bob", model.Pending, model.UsageLimit).Reason = "AssocGrpCpuLimit"
	q.add("bob", model.Pending, model.OthersAhead).Reason = "Priority"
	q.reads(t,
		`unknown:Hook-says-no = 3 tasks of bob wait for an unknown obstacle; job 1, for one: `+
			`the scheduler says "Hook says no (ticket 0)"`,
		`unknown:AssocGrpCpuLimit = 2 tasks of bob wait for an unknown obstacle: the scheduler says "AssocGrpCpuLimit"`,
		"turn:cpu = 1 task of bob has room in queue cpu, but no turn yet",
	)
}

func TestAnArrayIsAtItsCapOnlyWhileItsTasksRun(t *testing.T) {
	q := newQueue()
	rest := q.add("alice", model.Pending, model.Throttled)
	rest.Shape, rest.Task, rest.Tasks, rest.Throttle = model.Unstarted, "2-99", model.Some(98), 1
	rest.Reason = "JobArrayTaskLimit"
	if group := q.groups()[0]; group.Kind != model.WaitUnknown {
		t.Errorf("with none running: %s", group.Summary)
	}
	first := q.add("alice", model.Running, model.NoCause)
	first.Shape, first.Base, first.Task = model.Task, rest.Base, "1"
	first.Queue = "other" // an array may name several, and a survey may be of one
	q.reads(t, "throttle = 98 tasks of alice wait at an array's cap on tasks at a time")
	if oldest := q.groups()[0].Oldest; oldest != rest.Submitted {
		t.Errorf("the oldest is of %d", oldest)
	}
}
