package broken

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"hpcq/parse/model"
)

const (
	// enoughFailures is how many in a row must point at a node before it is more than chance.
	enoughFailures = 5
	// maxUntried is how many count of one user's failures, if the work has run nowhere else. It takes a second user.
	maxUntried = 3
	// enoughSuccesses is how often some work must have gone well elsewhere to be taken as sound,
	// and successesPerFailure how rarely it may have failed on those nodes.
	enoughSuccesses, successesPerFailure = 3, 4
	// A job that still runs after this long has shown that its node can run it.
	provenAfter = 10 * time.Minute
)

// work is jobs that are likely to run the same script.
type work struct{ user, stem string }

func workOf(job *model.Job) work {
	lessDigits := func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}
	return work{user: job.User, stem: strings.Map(lessDigits, job.Name)}
}

// score is how some work has fared on one node.
type score struct{ successes, failures int }

// track is how jobs have fared on the nodes.
type track struct {
	workers     map[string]bool
	failures    map[string][]*model.Job // by node
	lastSuccess map[string]model.Time   // by node, the latest start of a job that went well
	scores      map[work]map[string]score
}

// FailingNodes finds the nodes in service on which job after job has failed, while jobs go well on others.
// Work that fails elsewhere too is not held against a node. The node with the most failures is first.
func FailingNodes(ended, queued []*model.Job, nodes []model.Node) []model.Fault {
	t := trackOf(ended, queued, nodes)
	var faults []model.Fault
	for i := range nodes {
		node := &nodes[i]
		if !node.State.Usable() || len(t.failures[node.Name]) < enoughFailures || !t.anotherWorks(node.Name) {
			continue
		}
		streak := t.streakOn(node.Name)
		if t.weigh(streak, node.Name) >= enoughFailures {
			faults = append(faults, failingNode(node.Name, streak))
		}
	}
	slices.SortStableFunc(faults, func(a, b model.Fault) int { return len(b.Jobs) - len(a.Jobs) })
	return faults
}

func trackOf(ended, queued []*model.Job, nodes []model.Node) *track {
	t := &track{
		workers:     model.Workers(nodes),
		failures:    map[string][]*model.Job{},
		lastSuccess: map[string]model.Time{},
		scores:      map[work]map[string]score{},
	}
	for _, job := range ended {
		if hosts := job.NodesAmong(t.workers); mayBeNodesFault(job) && len(hosts) == 1 {
			t.addFailure(job, hosts[0])
		}
	}
	if len(t.failures) == 0 {
		return t
	}
	for _, job := range slices.Concat(ended, queued) {
		runsWell := job.State == model.Running && job.Cause != model.Leaving && job.Elapsed.Or(0) >= provenAfter
		if job.State == model.Completed || runsWell {
			t.addSuccess(job)
		}
	}
	return t
}

// mayBeNodesFault leaves out the jobs that the scheduler stopped at a limit, or for another's sake.
func mayBeNodesFault(job *model.Job) bool {
	stopped := []model.Cause{
		model.OutOfTime, model.OutOfSoftTime, model.OutOfMemory, model.OverLimit, model.Preempted,
		model.ReservationEnded,
	}
	return job.State == model.Failed && !slices.Contains(stopped, job.Cause)
}

func (t *track) addFailure(job *model.Job, node string) {
	t.failures[node] = append(t.failures[node], job)
	of := workOf(job)
	if t.scores[of] == nil {
		t.scores[of] = map[string]score{}
	}
	there := t.scores[of][node]
	there.failures++
	t.scores[of][node] = there
}

// addSuccess keeps a score only of work that has failed somewhere.
func (t *track) addSuccess(job *model.Job) {
	scores := t.scores[workOf(job)]
	for _, node := range job.NodesAmong(t.workers) {
		t.lastSuccess[node] = max(t.lastSuccess[node], job.Started)
		if scores != nil {
			there := scores[node]
			there.successes++
			scores[node] = there
		}
	}
}

func (t *track) anotherWorks(node string) bool {
	_, worksItself := t.lastSuccess[node]
	return len(t.lastSuccess) > 1 || len(t.lastSuccess) == 1 && !worksItself
}

// streakOn is the failures since the node last took a job that went well.
func (t *track) streakOn(node string) []*model.Job {
	isEarlier := func(job *model.Job) bool { return cmp.Or(job.Started, job.Ended) <= t.lastSuccess[node] }
	return slices.DeleteFunc(slices.Clone(t.failures[node]), isEarlier)
}

// weigh counts the failures that point at the node, and not at the work.
func (t *track) weigh(streak []*model.Job, node string) int {
	failures := map[work]int{}
	for _, job := range streak {
		failures[workOf(job)]++
	}
	weight := 0
	untried := map[string]int{} // by user
	for of, count := range failures {
		switch sound, hasFailed := t.elsewhere(of, node); {
		case sound:
			weight += count
		case !hasFailed:
			untried[of.user] += count
		}
	}
	for _, count := range untried {
		weight += min(count, maxUntried)
	}
	return weight
}

// elsewhere says how some work has fared off a node. Others on which it only fails may be broken too, so they tell
// against it only where they outnumber those on which it goes well.
func (t *track) elsewhere(of work, node string) (sound, hasFailed bool) {
	var onWorking score
	working, failing := 0, 0
	for name, there := range t.scores[of] {
		switch {
		case name == node:
		case there.successes == 0:
			failing++
		default:
			working++
			onWorking.successes += there.successes
			onWorking.failures += there.failures
		}
	}
	goesWell := onWorking.successes >= max(enoughSuccesses, successesPerFailure*onWorking.failures)
	return goesWell && failing <= working, failing+onWorking.failures > 0
}

func failingNode(node string, streak []*model.Job) model.Fault {
	endings := map[string]int{}
	for _, job := range streak {
		endings[cmp.Or(job.Why, job.RawState)]++
	}
	byCount := func(a, b string) int { return endings[a] - endings[b] }
	commonest := slices.MaxFunc(slices.Sorted(maps.Keys(endings)), byCount)
	summary := "jobs keep failing on " + node + ": the last " + jobsOfUsers(streak)
	if endings[commonest] == len(streak) {
		summary += " (" + commonest + ")"
	}
	return model.Fault{
		Kind: model.FailingNode, Cause: "jobs keep failing", Summary: summary, Jobs: streak, Nodes: []string{node},
	}
}
