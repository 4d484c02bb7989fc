package acting

import (
	"context"
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/part"
)

// Drain takes a reason, finds out what runs on the nodes, and then asks for a yes.
func (c *Changes) Drain(s part.State, selection part.NodeSelection) part.Request {
	if len(selection.Nodes) == 0 {
		return nil
	}
	for _, node := range selection.Nodes {
		if err := s.Fleet.Cluster(node.Cluster).ReadOnly; err != nil {
			return part.Warn("cannot drain: " + err.Error())
		}
	}
	return c.askForReason(selection, "", "one line; esc to stop")
}

func (c *Changes) askForReason(selection part.NodeSelection, typed, hint string) part.Request {
	names := make([]string, len(selection.Nodes))
	for i, node := range selection.Nodes {
		names[i] = node.Name
	}
	entry := dialog.NewEntry("reason", typed)
	entry.Title = "Drain"
	entry.Paragraphs = []string{"Why drain " + scheduler.NameNodes(names) + "?"}
	entry.Hint = hint
	entry.Dismissed = part.Always(part.Inform("nothing was changed"))
	entry.Entered = func(s part.State, text string) part.Request {
		reason := strings.TrimSpace(text)
		if err := scheduler.CheckReason(reason); err != nil {
			return c.askForReason(selection, text, err.Error()+"; esc to stop")
		}
		propose := func(ctx context.Context, nodes []scheduler.NodeChoice) (scheduler.NodeProposal, error) {
			return scheduler.ProposeDrain(ctx, nodes, reason)
		}
		return c.proposeForNodes(s, selection, propose)
	}
	return part.Ask{Dialog: entry}
}

// ResumeNodes asks for a yes, once it is known what the nodes are drained for.
func (c *Changes) ResumeNodes(s part.State, selection part.NodeSelection) part.Request {
	if len(selection.Nodes) == 0 {
		return nil
	}
	return c.proposeForNodes(s, selection, scheduler.ProposeResume)
}

type nodeProposer func(context.Context, []scheduler.NodeChoice) (scheduler.NodeProposal, error)

func (c *Changes) proposeForNodes(s part.State, selection part.NodeSelection, propose nodeProposer) part.Request {
	fleet := s.Fleet
	look := c.preparing.Fetch(func(ctx context.Context) part.Finish {
		nodes, err := fleet.ChooseNodes(ctx, selection.Nodes)
		if err != nil {
			return part.Always(part.Warn(err.Error()))
		}
		proposal, err := propose(ctx, nodes)
		if err != nil {
			return part.Always(part.Warn(err.Error()))
		}
		return func(s part.State) part.Request { return c.confirmForNodes(s.Canvas, proposal, selection) }
	})
	return part.Batch{part.Inform("looking at the nodes…"), look}
}

func (c *Changes) confirmForNodes(
	canvas part.Canvas, proposal scheduler.NodeProposal, selection part.NodeSelection,
) part.Request {
	if proposal.Deed == "" {
		return c.reportOnNodes(proposal.Excluded)
	}
	paragraphs := append([]string{capitalised(proposal.Deed) + "?"}, proposal.Notes...)
	if count := len(proposal.Excluded); count > 0 {
		_, lines := scheduler.DescribeNodes(proposal.Excluded[:1])
		paragraphs = append(paragraphs, model.Plural(count, "node")+" will be left alone. "+lines[0])
	}
	accept := func(part.State) part.Request {
		selection.Accepted()
		return c.send(proposal.Plan)
	}
	question := &dialog.Question{
		Heading: dialog.Heading{Title: "Confirm", Paragraphs: paragraphs},
		Details: commandLines(canvas, proposal.Commands),
		Answers: []dialog.Answer{{Key: "y", Label: "yes", Chosen: accept}},
	}
	return part.Batch{part.Notice{}, part.Ask{Dialog: question}}
}

// reportOnNodes is Report for a change to nodes.
func (c *Changes) reportOnNodes(outcomes []scheduler.NodeOutcome) part.Request {
	done, undone := scheduler.DescribeNodes(outcomes)
	lines := slices.Concat(undone, done)
	if c.quitting || len(lines) == 0 {
		c.lastWords = append(c.lastWords, lines...)
		return nil
	}
	notice := part.Notice{Text: lines[0], Tone: pick.If(len(undone) == 0, model.Running, model.Errored)}
	if len(lines) == 1 {
		return notice
	}
	return part.Batch{notice, part.ShowText{Title: model.Plural(len(outcomes), "node"), Paragraphs: lines}}
}
