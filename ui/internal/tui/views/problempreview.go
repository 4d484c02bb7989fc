package views

import (
	"context"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// A table of members is worth its header from this many lines.
const minMemberLines = 4

// groupPreview says what to do about a group and, with room left, shows the first of its members.
func groupPreview(f part.Frame, box widget.Box, group *listing.Group, outages scheduler.Outages) widget.Pane {
	width := box.TextWidth()
	body := group.Explain(f.Theme, width, stepsFor(f.State, group, outages))
	if len(group.Users) > 1 {
		body = append(body, f.Theme.Faint(model.Printable("Users: "+model.Abridge(group.Users, 8))))
	}
	if spare := box.Lines() - len(body) - 1; spare >= minMemberLines && hasMembers(group) {
		body = slices.Concat(body, []string{""}, memberLines(f, group, width, spare-1))
	}
	title := f.Theme.Title(group.Section.String())
	if f.Tables.ShowClusters {
		title = widget.Join(" · ", title, model.Printable(group.Cluster))
	}
	pane := widget.Pane{Box: box, Title: widget.Join(" · ", title, f.Theme.Faint(group.Note)), Body: body}
	if hasMembers(group) {
		pane.Note = f.Theme.Faint(f.Keys.Phrase("%s lists its "+membersNoun(group), keys.Open))
	}
	return pane
}

func memberLines(f part.Frame, group *listing.Group, width, most int) []string {
	tables := f.Tables
	tables.ShowClusters = false
	if len(group.Jobs) == 0 {
		nodes := nodesOf(group, f.Poll)
		table := listing.Table[*model.Node]{Columns: tables.NodeColumns()}
		return table.Lines(nodes[:min(len(nodes), most)], width, f.Theme)
	}
	var rows []listing.Row
	for _, job := range group.Jobs[:min(len(group.Jobs), most)] {
		rows = append(rows, listing.Row{Job: job})
	}
	table := listing.Table[listing.Row]{Columns: tables.JobColumns()}
	return table.Lines(rows, width, f.Theme)
}

var remedies = map[listing.Remedy]struct {
	key  keys.Action
	does string
}{
	listing.FixJobs:     {keys.Fix, "offers fixes for the marked jobs"},
	listing.EditJobs:    {keys.Edit, "edits the marked jobs"},
	listing.ReleaseJobs: {keys.Hold, "releases the marked jobs"},
	listing.RerunJobs:   {keys.Requeue, "runs the marked jobs again"},
	listing.DrainNodes:  {keys.Drain, "lets an admin drain the node"},
	listing.ResumeNodes: {keys.Resume, "lets an admin resume the marked nodes"},
}

func stepsFor(s part.State, group *listing.Group, outages scheduler.Outages) []string {
	cluster := s.Fleet.Cluster(group.Cluster)
	steps := []string{group.Advice.Text}
	if cluster == nil {
		return steps
	}
	remedy, helps := remedies[group.Advice.Remedy]
	if isOfOutage(group) {
		helps = outages.Resumable(group.Nodes)
		steps = append(steps, outages.Cures(group.Nodes)...)
	}
	if helps && cluster.ReadOnly == nil {
		steps = append(steps, s.Keys.Phrase("In its list, %s "+remedy.does+".", remedy.key))
	}
	if command := group.Advice.Command; command != "" {
		steps = append(steps, "For more: "+cluster.Suggest(command))
	}
	return slices.DeleteFunc(steps, func(step string) bool { return step == "" })
}

func isOfOutage(group *listing.Group) bool { return group.Advice.Remedy == listing.ResumeNodes }

// outagesIn asks only the clusters that have nodes out of service. One that does not answer gets no advice on them.
func outagesIn(ctx context.Context, report listing.Report, clusters []*scheduler.Cluster) map[string]scheduler.Outages {
	groups := report.Groups()
	found := map[string]scheduler.Outages{}
	for _, cluster := range clusters {
		isItsOutage := func(group *listing.Group) bool { return group.Cluster == cluster.Name && isOfOutage(group) }
		if slices.ContainsFunc(groups, isItsOutage) {
			found[cluster.Name], _ = cluster.Outages(ctx)
		}
	}
	return found
}
