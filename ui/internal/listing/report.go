package listing

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"hpcq/internal/spell"
	"hpcq/parse/model"
	"hpcq/scheduler"
)

// Report is why the queues of some clusters are not moving. Each part has first what costs most.
type Report struct {
	Broken  []*Problem
	Waiting []*model.WaitGroup
	Idle    []*model.IdleGroup
}

// ReportOf joins the surveys of clusters.
func ReportOf(surveys []*scheduler.Survey) Report {
	var report Report
	costs := map[*Problem]int{}
	for _, survey := range surveys {
		broken := brokenIn(survey)
		noteCosts(costs, broken, survey.Nodes)
		report.Broken = append(report.Broken, broken...)
		report.Waiting = append(report.Waiting, survey.Waiting...)
		report.Idle = append(report.Idle, survey.Idle...)
	}
	slices.SortStableFunc(report.Broken, func(a, b *Problem) int { return cmp.Compare(costs[b], costs[a]) })
	slices.SortStableFunc(report.Waiting, model.CompareWaits)
	slices.SortStableFunc(report.Idle, model.CompareIdle)
	return report
}

func brokenIn(survey *scheduler.Survey) []*Problem {
	isWell := func(job *model.Job) bool {
		_, inTrouble := problemKindOf(job)
		return !inTrouble
	}
	troubled := slices.DeleteFunc(slices.Clone(survey.Jobs), isWell)
	problems := Problems(NewIndex(troubled).Jobs, survey.Nodes)
	for _, fault := range survey.Faults {
		problems = append(problems, problemOf(fault, survey.Cluster))
	}
	refusals := map[string]string{}
	for _, group := range survey.Waiting {
		maps.Copy(refusals, group.Refusals)
	}
	servesQueue := func(node string) bool { return !survey.Elsewhere[node] }
	for _, p := range problems {
		p.noteRefusal(refusals)
		p.elsewhere = len(p.Members) == 0 && len(p.Nodes) > 0 && !slices.ContainsFunc(p.Nodes, servesQueue)
	}
	return problems
}

// brokenHere leaves out the nodes of other queues. JSON and CSV keep them, since scripts alert on those.
func (r Report) brokenHere() []*Problem {
	return slices.DeleteFunc(slices.Clone(r.Broken), func(p *Problem) bool { return p.elsewhere })
}

// noteCosts counts the CPUs of each problem's jobs or, if it has none, of its nodes.
// One that has neither is the whole cluster's, and costs most.
func noteCosts(costs map[*Problem]int, problems []*Problem, nodes []model.Node) {
	cpus := make(map[string]int, len(nodes))
	for i := range nodes {
		cpus[nodes[i].Name] = nodes[i].CPUs.Or(1)
	}
	for _, problem := range problems {
		switch {
		case len(problem.Members) > 0:
			for _, job := range problem.Members {
				costs[problem] += job.Tasks.Or(1) * job.CPUs.Or(1)
			}
		case len(problem.Nodes) > 0:
			for _, name := range problem.Nodes {
				costs[problem] += cpus[name]
			}
		default:
			costs[problem] = math.MaxInt
		}
	}
}

// ID names the problem among the groups of a Report.
func (p *Problem) ID() string {
	if p.Kind == ProblemKind(model.FailingNode) {
		return model.GroupID("broken", string(p.Kind), p.Nodes[0])
	}
	fileSystem, _, _ := strings.Cut(strings.TrimPrefix(p.Folder, "/"), "/")
	return model.GroupID("broken", string(p.Kind), p.Cause, fileSystem)
}

// Members is what the groups with an id, one of each cluster at most, are about: jobs, or else the nodes.
// The nodes' names are by cluster.
func (r Report) Members(id string) (jobs []*model.Job, nodes map[string][]string, found bool) {
	nodes = map[string][]string{}
	for _, problem := range r.Broken {
		if problem.ID() == id {
			jobs = append(jobs, problem.Members...)
			nodes[problem.Cluster] = problem.Nodes
		}
	}
	for _, group := range r.Waiting {
		if group.ID == id {
			jobs = append(jobs, group.Jobs...)
		}
	}
	for _, group := range r.Idle {
		if group.ID == id {
			nodes[group.Cluster] = append(nodes[group.Cluster], group.Nodes...)
		}
	}
	return jobs, nodes, len(jobs)+len(nodes) > 0
}

// NearestID is the id of the group that was most likely meant: by a slip in all of it, or by one part of it alone.
func (r Report) NearestID(typed string) (id string, found bool) {
	var ids []string
	for _, group := range r.Groups() {
		ids = append(ids, group.ID)
	}
	id, found = spell.Nearest(typed, ids)
	if found {
		return id, true
	}
	hasIt := func(id string) bool { return slices.Contains(strings.Split(id, ":"), typed) }
	if at := slices.IndexFunc(ids, hasIt); at >= 0 {
		return ids[at], true
	}
	return "", false
}
