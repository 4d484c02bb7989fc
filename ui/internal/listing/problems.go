package listing

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// ProblemKind says what is in trouble. Its values are a promise, since they are written in JSON.
type ProblemKind string

// The kinds of problem, beside each model.FaultKind.
const (
	ErroredJobs ProblemKind = "errored"
	FailedJobs  ProblemKind = "failed"
	BrokenNodes ProblemKind = "nodes"
)

// Problem is jobs or nodes of one cluster that are in trouble for the same reason.
type Problem struct {
	Cluster string
	Kind    ProblemKind
	Cause   string
	Folder  string // that all the paths at fault share
	Tasks   int
	Jobs    []string
	Users   []string
	Nodes   []string
	Members []*model.Job // the jobs that Jobs names, unless they only bear witness against a node

	summary   string // of a model.Fault
	refusal   string // the rule that its jobs break, in the words of their waiting group
	elsewhere bool   // it is about nodes, none of which serves the queue that was asked about
	emptied   int    // how many of its nodes are drained
}

// Tone is the state whose colour and glyph the problem is shown with.
func (p *Problem) Tone() model.State {
	if p.Kind == FailedJobs {
		return model.Failed
	}
	return model.Errored
}

// Jobs that failed on more nodes than this are not blamed on their nodes.
const maxSuspectNodes = 4

// String reads "41 jobs of 6 users cannot reach /datos".
func (p *Problem) String() string {
	if p.summary != "" {
		return p.summary
	}
	if p.Kind == BrokenNodes {
		return model.Plural(len(p.Nodes), "node") + " " + p.Cause + " (" + string(model.JoinHosts(p.Nodes)) + ")"
	}
	text := p.jobsOfOwners()
	if p.Folder != "" {
		text += " " + p.Cause + " " + p.Folder
	} else {
		text += " " + string(p.Kind) + ": " + p.Cause
	}
	if len(p.Nodes) == 1 && p.Tasks > 1 {
		text += ", all on " + p.Nodes[0]
	} else if len(p.Nodes) > 0 && len(p.Nodes) <= maxSuspectNodes {
		text += ", on " + string(model.JoinHosts(p.Nodes))
	}
	return text
}

func (p *Problem) jobsOfOwners() string {
	owners := cmp.Or(p.Users[0], "an unknown user")
	if len(p.Users) > 1 {
		owners = model.Plural(len(p.Users), "user")
	}
	return model.Plural(p.Tasks, "job") + " of " + owners
}

// noteRefusal takes the judge's words for the jobs, by id. They are only an example, unless they hold for all.
func (p *Problem) noteRefusal(refusals map[string]string) {
	at := slices.IndexFunc(p.Jobs, func(id string) bool { return refusals[id] != "" })
	if p.Kind != ErroredJobs || p.Folder != "" || at < 0 {
		return
	}
	p.refusal = refusals[p.Jobs[at]]
	if slices.ContainsFunc(p.Jobs, func(id string) bool { return refusals[id] != p.refusal }) {
		p.refusal = p.Cause + "; job " + p.Jobs[at] + ", for one: " + p.refusal
	}
}

// Words is String for people: it has the very rule that jobs break, and nodes that are all empty are "drained".
// Scripts are promised the scheduler's cause, and "draining".
func (p *Problem) Words() string {
	if p.refusal != "" {
		return p.jobsOfOwners() + " " + string(p.Kind) + ": " + p.refusal
	}
	shown := *p
	switch {
	case p.emptied > 0 && p.emptied >= len(p.Nodes):
		shown.Cause = drainedLook.String() + strings.TrimPrefix(p.Cause, model.NodeDraining.String())
	case p.Kind != BrokenNodes && p.Tasks > 1:
		shown.Cause = ofSeveral.Replace(" " + p.Cause)[1:]
	}
	return shown.String()
}

// ofSeveral turns words on one job, such as "its node failed", into words on several.
var ofSeveral = strings.NewReplacer(
	" its ", " their ", " it asks ", " they ask ", " asks ", " ask ", " needs ", " need ",
	" it as it is", " them as they are",
)

// Problems groups errored and failed jobs by cause and by the file system at fault, the largest first,
// and then nodes by reason.
func Problems(jobs []*model.Job, nodes []model.Node) []*Problem {
	return append(jobProblems(jobs, model.Workers(nodes)), nodeProblems(nodes)...)
}

func problemOf(fault model.Fault, cluster string) *Problem {
	p := &Problem{
		Cluster: cluster, Kind: ProblemKind(fault.Kind), Cause: fault.Cause, Nodes: fault.Nodes, summary: fault.Summary,
	}
	users := map[string]bool{}
	for _, job := range fault.Jobs {
		p.Tasks += job.Tasks.Or(1)
		p.Jobs = append(p.Jobs, job.ID)
		users[job.User] = true
	}
	p.Users = slices.Sorted(maps.Keys(users))
	if fault.Kind != model.FailingNode {
		p.Members = fault.Jobs
	}
	return p
}

// jobProblem is a Problem while its jobs are being gathered.
type jobProblem struct {
	Problem
	users, nodes map[string]bool
}

func (p *jobProblem) add(job *model.Job, folder string, workers map[string]bool) {
	p.Folder = sharedFolder(p.Folder, folder)
	p.Tasks += job.Tasks.Or(1)
	p.Jobs = append(p.Jobs, job.ID)
	p.Members = append(p.Members, job)
	p.users[job.User] = true
	if job.Cause == model.OverLimit {
		return // where it ran is beside the point
	}
	for _, node := range job.NodesAmong(workers) {
		p.nodes[node] = true
	}
}

func jobProblems(jobs []*model.Job, workers map[string]bool) []*Problem {
	type likeness struct {
		cluster, cause, fileSystem string
		kind                       ProblemKind
	}
	var problems []*Problem
	groups := map[likeness]*jobProblem{}
	for _, job := range jobs {
		kind, inTrouble := problemKindOf(job)
		if !inTrouble {
			continue
		}
		cause, folder := jobCause(job)
		fileSystem, _, _ := strings.Cut(strings.TrimPrefix(folder, "/"), "/")
		key := likeness{cluster: job.Cluster, cause: cause, fileSystem: fileSystem, kind: kind}
		group := groups[key]
		if group == nil {
			group = &jobProblem{
				Problem: Problem{Cluster: job.Cluster, Kind: kind, Cause: cause, Folder: folder},
				users:   map[string]bool{},
				nodes:   map[string]bool{},
			}
			groups[key] = group
			problems = append(problems, &group.Problem)
		}
		group.add(job, folder, workers)
	}
	for _, group := range groups {
		group.Users = slices.Sorted(maps.Keys(group.users))
		group.Nodes = slices.Sorted(maps.Keys(group.nodes))
	}
	slices.SortStableFunc(problems, func(a, b *Problem) int { return b.Tasks - a.Tasks })
	return problems
}

func problemKindOf(job *model.Job) (kind ProblemKind, inTrouble bool) {
	switch job.State {
	case model.Errored:
		return ErroredJobs, true
	case model.Failed:
		return FailedJobs, true
	}
	return "", false
}

// jobCause leaves out what is particular to the job, so that jobs group.
func jobCause(job *model.Job) (cause, folder string) {
	switch {
	case job.Cause == model.BadWorkDir && path.IsAbs(job.Path):
		return "cannot reach", path.Clean(job.Path)
	case job.Cause == model.BadOutput && path.IsAbs(job.Path):
		return "cannot write to", path.Clean(job.Path)
	case job.Cause == model.DeadDependency:
		return "needs a job that did not end as required", ""
	}
	return cmp.Or(job.Why, job.RawState), ""
}

// sharedFolder is the deepest folder that holds both full paths. Both may instead be empty.
func sharedFolder(a, b string) string {
	for a != b && a != "/" && !strings.HasPrefix(b, a+"/") {
		a = path.Dir(a)
	}
	return a
}

func nodeProblems(nodes []model.Node) []*Problem {
	type likeness struct{ cluster, cause string }
	var problems []*Problem
	groups := map[likeness]*Problem{}
	for i := range nodes {
		node := &nodes[i]
		cause, inTrouble := nodeCause(node)
		if !inTrouble {
			continue
		}
		key := likeness{cluster: node.Cluster, cause: cause}
		if groups[key] == nil {
			groups[key] = &Problem{Cluster: node.Cluster, Kind: BrokenNodes, Cause: cause}
			problems = append(problems, groups[key])
		}
		groups[key].Nodes = append(groups[key].Nodes, node.Name)
		if node.Drained() {
			groups[key].emptied++
		}
	}
	return problems
}

func nodeCause(node *model.Node) (cause string, inTrouble bool) {
	isBroken := func(instance model.Instance) bool { return instance.State == model.QueueError }
	switch {
	case node.Resting():
		return "", false
	case node.State == model.NodeDown || node.State == model.NodeDraining:
		return joinKnown(node.State.String(), ": ", node.Reason), true
	case node.State.Usable() && slices.ContainsFunc(node.Instances, isBroken):
		return joinKnown("with a broken queue instance", ": ", node.Reason), true
	}
	return "", false
}
