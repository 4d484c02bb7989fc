package views

import (
	"slices"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/joblist"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

// members is the jobs or the nodes of one group, as the polls show them. None joins that the group did not have.
type members struct {
	group *listing.Group
	jobs  *joblist.List // nil for a group of nodes
	nodes *nodes

	ofEveryone bool // the group was drawn from all the jobs
}

// memberList is what the list of jobs and that of nodes have in common.
type memberList interface {
	part.Attentive
	part.Clickable
	part.Focused
	part.Guarded
	Bindings(part.State) []part.Binding
	Move(by int)
}

func hasMembers(group *listing.Group) bool { return len(group.Jobs)+len(group.Nodes) > 0 }

func membersNoun(group *listing.Group) string { return pick.If(len(group.Jobs) > 0, "jobs", "nodes") }

func membersOf(group *listing.Group, from scheduler.Scope) *members {
	if len(group.Jobs) == 0 {
		return &members{group: group, nodes: newNodes()}
	}
	options := joblist.Options{Sort: listing.ByState, InQueue: true, Within: listing.StillAsSeen(group.Jobs)}
	jobs := joblist.New(options)
	jobs.Group = group
	return &members{group: group, jobs: jobs, ofEveryone: from == scheduler.Scope{All: true}}
}

func (m *members) list() memberList {
	if m.jobs != nil {
		return m.jobs
	}
	return m.nodes
}

// bindings leaves out the keys that would show more than the group.
func (m *members) bindings(s part.State) []part.Binding {
	widens := func(b part.Binding) bool { return b.Action.Is(keys.AllUsers) || b.Action.Is(mapKey) }
	bindings := slices.DeleteFunc(m.list().Bindings(s), widens)
	for i, binding := range bindings {
		if binding.Action.Is(keys.Back) {
			bindings[i].Hint = ""
		}
	}
	return append([]part.Binding{part.Hint(keys.Back, "back"), part.Hint(keys.MarkAll, "mark all")}, bindings...)
}

func (m *members) followPoll(s part.State) part.Request {
	if m.jobs != nil {
		return m.jobs.Show(s, s.Poll.Index)
	}
	m.nodes.list.show(s, nodesOf(m.group, s.Poll), true)
	return m.nodes.Update(s, part.Polled)
}

func nodesOf(group *listing.Group, poll *part.Poll) []*model.Node {
	named := make(map[string]bool, len(group.Nodes))
	for _, name := range group.Nodes {
		named[name] = true
	}
	isOther := func(node *model.Node) bool { return node.Cluster != group.Cluster || !named[node.Name] }
	return slices.DeleteFunc(slices.Clone(poll.Nodes), isOther)
}

func (m *members) needsEveryone() bool {
	return m.ofEveryone || m.nodes != nil && m.nodes.Info().NeedsEveryone
}

// With less room, the rows matter more than the line that says which group they are of.
const minRoomForSummary = 6

func (m *members) draw(f part.Frame) []string {
	var top []string
	if f.Room >= minRoomForSummary {
		glyph := f.Theme.Paint(m.group.Tone, theme.Glyph(m.group.Tone))
		top = []string{" " + glyph + " " + f.Theme.Bold(model.Printable(m.group.Summary))}
	}
	f.Top += len(top)
	f.Room -= len(top)
	f.Title = "Its " + membersNoun(m.group)
	if m.jobs == nil {
		return append(top, m.nodes.Draw(f)...)
	}
	empty := "None of its jobs is still as it was." + f.Keys.Phrase(" Press %s to go back.", keys.Back)
	return append(top, m.jobs.Draw(f, f.Tables.JobColumns(), pick.If(f.AwaitingScope(), joblist.Asking, empty))...)
}
