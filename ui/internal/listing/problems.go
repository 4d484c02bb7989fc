package listing

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// Problem is jobs or nodes of one cluster that are in trouble for the same reason.
type Problem struct {
	Cluster string
	Kind    string // errored, failed or nodes
	Cause   string
	Folder  string // that all the paths at fault share
	Tasks   int
	Jobs    []string
	Users   []string
	Nodes   []string
}

// Tone is the state whose colour and glyph the problem is shown with.
func (p *Problem) Tone() model.State {
	if p.Kind == model.Failed.String() {
		return model.Failed
	}
	return model.Errored
}

// String reads "41 jobs of 6 users cannot reach /datos".
func (p *Problem) String() string {
	if len(p.Jobs) == 0 {
		return model.Plural(len(p.Nodes), "node") + " " + p.Cause + " (" + string(model.JoinHosts(p.Nodes)) + ")"
	}
	text := model.Plural(p.Tasks, "job") + " of " + p.Users[0]
	if len(p.Users) > 1 {
		text = model.Plural(p.Tasks, "job") + " of " + model.Plural(len(p.Users), "user")
	}
	if p.Folder != "" {
		text += " " + p.Cause + " " + p.Folder
	} else {
		text += " " + p.Kind + ": " + p.Cause
	}
	if len(p.Nodes) == 1 && p.Tasks > 1 {
		text += ", all on " + p.Nodes[0]
	} else if len(p.Nodes) > 0 && len(p.Nodes) <= 4 {
		text += ", on " + string(model.JoinHosts(p.Nodes))
	}
	return text
}

// Problems groups errored and failed jobs by cause and by the file system at fault, the largest first, and then nodes by reason.
func Problems(jobs []*model.Job, nodes []model.Node) []*Problem {
	type key struct{ cluster, kind, cause, top string }
	type members struct{ users, nodes map[string]bool }
	var problems []*Problem
	groups, who := map[key]*Problem{}, map[*Problem]members{}
	group := func(k key) *Problem {
		if groups[k] == nil {
			groups[k] = &Problem{Cluster: k.cluster, Kind: k.kind, Cause: k.cause}
			who[groups[k]], problems = members{map[string]bool{}, map[string]bool{}}, append(problems, groups[k])
		}
		return groups[k]
	}
	for _, job := range jobs {
		if job.State != model.Errored && job.State != model.Failed {
			continue
		}
		cause, folder := causeOf(job)
		top, _, _ := strings.Cut(strings.TrimPrefix(folder, "/"), "/")
		p := group(key{job.Cluster, job.State.String(), cause, top})
		p.Folder, p.Tasks, p.Jobs = sharedFolder(cmp.Or(p.Folder, folder), folder), p.Tasks+job.Tasks.Or(1), append(p.Jobs, job.ID)
		who[p].users[job.User] = true
		for _, name := range job.Hosts.Names() {
			who[p].nodes[name] = true
		}
	}
	for _, p := range problems {
		p.Users, p.Nodes = slices.Sorted(maps.Keys(who[p].users)), slices.Sorted(maps.Keys(who[p].nodes))
	}
	slices.SortStableFunc(problems, func(a, b *Problem) int { return b.Tasks - a.Tasks })
	for _, node := range nodes {
		cause := node.State.String() + ": " + node.Reason
		if broken := slices.ContainsFunc(node.Instances, func(i model.Instance) bool { return i.State == model.QueueError }); node.State.Usable() && broken {
			cause = "with a broken queue instance: " + node.Reason
		} else if node.State != model.NodeDown && node.State != model.NodeDraining {
			continue
		}
		p := group(key{cluster: node.Cluster, kind: "nodes", cause: strings.TrimSuffix(cause, ": ")})
		p.Nodes = append(p.Nodes, node.Name)
	}
	return problems
}

// causeOf leaves out what is particular to the job, so that jobs group.
func causeOf(job *model.Job) (cause, folder string) {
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

func sharedFolder(a, b string) string {
	for a != b && a != "/" && !strings.HasPrefix(b, a+"/") {
		a = path.Dir(a)
	}
	return a
}
