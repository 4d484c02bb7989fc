package views

import (
	"context"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/joblist"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// openNode is one node's facts, above everyone's jobs on it. It takes the place of the nodes' table, and is no pane,
// so that going back from one of its jobs leads to it.
type openNode struct {
	name    listing.RowName
	node    *model.Node // nil once it is no longer listed
	jobs    *joblist.List
	finding part.Latest
}

func newOpenNode(name listing.RowName) *openNode {
	return &openNode{name: name, jobs: joblist.New(joblist.Options{Sort: listing.ByState, InQueue: true})}
}

// bindings are the node's, and those of any list of jobs.
// Going back from one with no filter or marks calls leave.
func (o *openNode) bindings(s part.State, leave func() part.Request) []part.Binding {
	choosesUsers := func(binding part.Binding) bool { return binding.Action.Is(keys.AllUsers) }
	bindings := slices.DeleteFunc(o.jobs.Bindings(s), choosesUsers)
	hasNoJobs := o.jobs.Index() == nil || len(o.jobs.Index().Jobs) == 0
	for i, binding := range bindings {
		if hasNoJobs {
			bindings[i].Hint = ""
		}
		if !binding.Action.Is(keys.Back) {
			continue
		}
		bindings[i].Hint = "back"
		bindings[i].Run = func(s part.State) part.Request {
			request := binding.Run(s)
			if _, leaves := request.(part.Back); leaves {
				return leave()
			}
			return request
		}
	}
	return append(o.nodeBindings(), bindings...)
}

// nodeBindings leaves the key to resume to the jobs, unless the node is out of service and none of them is suspended.
func (o *openNode) nodeBindings() []part.Binding {
	if o.node == nil {
		return nil
	}
	selection := part.NodeSelection{Nodes: []*model.Node{o.node}, Accepted: func() {}}
	drain := part.Binding{Action: keys.Drain, Run: part.Always(part.Drain{NodeSelection: selection})}
	if o.node.State.Usable() {
		drain.Hint = "drain"
		return []part.Binding{drain}
	}
	if index := o.jobs.Index(); index == nil || index.Counts[model.Suspended] > 0 {
		return []part.Binding{drain}
	}
	resume := part.Always(part.ResumeNodes{NodeSelection: selection})
	return []part.Binding{drain, {Action: keys.Resume, Hint: "resume node", Run: resume}}
}

// followPoll shows no jobs until everyone's are in, since a few would pass for all.
func (o *openNode) followPoll(s part.State) part.Request {
	o.node = nil
	isThis := func(node *model.Node) bool { return listing.NodeKind.NameOf(node) == o.name }
	if at := slices.IndexFunc(s.Poll.Nodes, isThis); at >= 0 {
		o.node = s.Poll.Nodes[at]
	}
	snapshot := o.snapshot(s)
	if snapshot.Scope != (scheduler.Scope{All: true}) || snapshot.Polled.IsZero() {
		return nil
	}
	name := o.name
	return o.finding.Compute(func(context.Context) part.Finish {
		index := listing.NewIndex(listing.JobsOn(name, snapshot.Jobs))
		return func(s part.State) part.Request { return o.jobs.Show(s, index) }
	})
}

func (o *openNode) snapshot(s part.State) scheduler.Snapshot {
	for _, snapshot := range s.Snapshots {
		if snapshot.Name == o.name.Cluster {
			return snapshot
		}
	}
	return scheduler.Snapshot{}
}

// The jobs keep this many lines, however many facts there are.
const minJobsRoom = 5

func (o *openNode) draw(f part.Frame) []string {
	name := model.Printable(o.name.Name)
	facts := widget.Pane{Box: widget.Whole(f), Title: f.Theme.Title("Node " + name)}
	if f.Tables.ShowClusters {
		facts.Note = f.Theme.Faint(model.Printable(o.name.Cluster))
	}
	facts.Body = []string{"The scheduler no longer lists it."}
	if o.node != nil {
		facts.Body = f.Tables.NodeFacts(f.Theme, o.node, facts.TextWidth())
	}
	edges := facts.Height - facts.Lines()
	facts.Height = max(0, min(len(facts.Body)+edges, f.Room-minJobsRoom))
	if last := facts.Lines() - 1; last >= 0 && last < len(facts.Body)-1 {
		facts.Body[last] = theme.Cut(facts.Body[last]+" …", facts.TextWidth())
	}
	lines := facts.Draw(f.Theme)

	f.Top += len(lines)
	f.Room -= len(lines)
	f.Title = "Jobs on " + name
	f.Tables.ShowUsers = true
	f.Tables.ShowClusters = false
	return append(lines, o.jobs.Draw(f, f.Tables.JobColumns(), o.noJobsText(f))...)
}

func (o *openNode) noJobsText(f part.Frame) string {
	switch {
	case o.snapshot(f.State).Err != nil:
		return joblist.Unanswered
	case o.jobs.Index() == nil:
		return joblist.Asking
	case o.node != nil && o.node.CPUsUsed.Or(0) > 0:
		return "No job that you can see is on it, though some of its CPUs were in use when it was listed."
	case o.snapshot(f.State).Hidden.Any():
		return "No job that you can see is on it."
	}
	return "No job is on it."
}
