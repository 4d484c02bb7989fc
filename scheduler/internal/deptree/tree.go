package deptree

import (
	"cmp"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// A tree shows no more than this on each side of its job, and counts the rest.
const (
	maxDepth    = 8
	maxBranches = 100 // of one job
	maxLinks    = 500
)

// node is a job where a walk came to it.
type node struct {
	step
	job      *model.Job
	parent   *node
	depth    int
	repeated bool
	children []*node
	isShown  bool
}

// Of is the tree of a job.
func Of(job *model.Job, facts Facts) model.DependencyTree {
	g := newGraph(facts)
	named := g.subject(job)
	tree := model.DependencyTree{Job: job}
	if len(g.parts.Overlapping(named)) > 0 {
		tree.Job = g.describe(named)
	} else if job.Live() {
		tree.Job = job.Vanished()
	}
	tree.Awaited = branchesOf(choose(g.walk(named, g.awaitedBy)))
	tree.Waiting = branchesOf(choose(g.walk(named, g.waitingFor)))
	return tree
}

// Missing names the jobs that the job waits for, directly or not, and that the facts cannot give the state of.
func Missing(job *model.Job, facts Facts) []*model.Job {
	g := newGraph(facts)
	var missing []*model.Job
	for _, n := range g.walk(g.subject(job), g.awaitedBy)[1:] {
		namesJob := model.BaseOf(n.to.Base) != ""
		hasTasks := n.job.Shape != model.Single
		if namesJob && !n.repeated && !n.job.Live() && (hasTasks || !n.job.State.Ended()) {
			missing = append(missing, n.to)
		}
	}
	return missing
}

// subject names the job as a dependency would. An array's unstarted tasks are whichever they are by now.
func (g *graph) subject(job *model.Job) *model.Job {
	if job.Shape != model.Unstarted {
		return job
	}
	hasStarted := func(part *model.Job) bool { return !part.State.Waiting() }
	waiting := slices.DeleteFunc(slices.Clone(g.parts.Of(job.Base)), hasStarted)
	if len(waiting) == 0 {
		return job.Whole()
	}
	return g.nameOf(waiting)
}

// walk goes breadth first, so that each job has its branches where it is nearest. The job's own node comes first.
func (g *graph) walk(from *model.Job, stepsFrom func(*model.Job) []step) []*node {
	type name struct{ base, task string }
	nodes := []*node{{step: step{to: from}, job: from}}
	described := map[name]*model.Job{{from.Base, from.Task}: g.describe(from)}
	for i := 0; i < len(nodes); i++ {
		parent := nodes[i]
		if parent.repeated {
			continue
		}
		for _, s := range stepsFrom(parent.to) {
			key := name{s.to.Base, s.to.Task}
			child := &node{step: s, parent: parent, depth: parent.depth + 1}
			child.job, child.repeated = described[key]
			if !child.repeated {
				child.job = g.describe(s.to)
				described[key] = child.job
			}
			parent.children = append(parent.children, child)
		}
		slices.SortStableFunc(parent.children, compareUrgency)
		nodes = append(nodes, parent.children...)
	}
	return nodes
}

func compareUrgency(a, b *node) int {
	return cmp.Or(a.job.State.Rank()-b.job.State.Rank(), model.CompareIDs(a.job, b.job))
}

// choose shows the nearest nodes that there is room for, and returns the job's own.
func choose(nodes []*node) *node {
	room := maxLinks
	nodes[0].isShown = true
	for _, n := range nodes {
		if !n.isShown || n.depth == maxDepth {
			continue
		}
		for _, child := range n.children[:min(len(n.children), maxBranches, room)] {
			child.isShown = true
			room--
		}
	}
	return nodes[0]
}

func branchesOf(n *node) model.Branches {
	var branches model.Branches
	for _, child := range n.children {
		if !child.isShown {
			child.countInto(&branches.LeftOut)
			continue
		}
		branches.Links = append(branches.Links, model.Link{
			Job: child.job, Needs: child.needs(), AnyOne: child.anyOne, Dead: child.dep.Dead,
			Repeated: child.repeated, Circular: child.closesCircle(), Branches: branchesOf(child),
		})
	}
	return branches
}

func (n *node) countInto(counts *model.Counts) {
	if !n.repeated || n.parent.isShown {
		counts[n.job.State]++
	}
	for _, child := range n.children {
		child.countInto(counts)
	}
}

func (n *node) closesCircle() bool {
	for earlier := n.parent; earlier != nil; earlier = earlier.parent {
		if earlier.to.Base == n.to.Base && earlier.to.Task == n.to.Task {
			return true
		}
	}
	return false
}

var kindWords = map[string]string{
	"after":                     "on start",
	"afterok":                   "on success",
	"afternotok":                "on failure",
	"afterany":                  "on any end",
	"afterburstbuffer":          "on stage-out",
	"aftercorr":                 "on success, by task",
	model.AfterAnyCorresponding: "on any end, by task",
	"afterstartarray":           "on start",
	"afterokarray":              "on success",
	"afternotokarray":           "on failure",
	"afteranyarray":             "on any end",
	singleton:                   "same name",
}

// needs is in the scheduler's own word for a kind that is not known.
func (s step) needs() string {
	words := cmp.Or(kindWords[s.dep.Kind], s.dep.Kind)
	if s.ofTask != "" {
		words += " of " + s.ofTask
	}
	if _, minutes, isDelayed := strings.Cut(s.dep.Spec, "+"); isDelayed && s.dep.Kind == "after" {
		return words + " + " + minutes + "m"
	}
	return words
}
