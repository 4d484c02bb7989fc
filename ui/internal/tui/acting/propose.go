package acting

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/part"
)

// Propose plans a change, and asks unless it is routine. A routine cancel counts down first,
// and asks after all if it turns out to touch more than its job.
func (c *Changes) Propose(s part.State, request part.Change) part.Request {
	request.Change.OnlyWaiting = true // the user goes by the state that is on the screen
	proposal, err := s.Fleet.Propose(request.Change, request.Choices)
	if err != nil {
		return part.Warn(err.Error())
	}
	words := scheduler.WordsOf(request.Change.Action)
	question := confirmation{verb: words.Verb, proposal: proposal, selection: request.Selection}
	if words.Warning != "" {
		question.notes = []string{words.Warning}
	}
	routine := proposal.Plan.Routine() && !request.MustAsk
	cancels := request.Change.Action == model.Cancel
	switch {
	case routine && cancels:
		return c.countDown(s.Now, question)
	case routine:
		return c.accept(proposal.Plan, request.Selection)
	case cancels:
		return c.checkAndConfirm(question)
	}
	return c.confirm(s.Canvas, question)
}

// checkAndConfirm asks once it is known what else the plan touches.
func (c *Changes) checkAndConfirm(q confirmation) part.Request {
	check := c.checking.Fetch(func(ctx context.Context) part.Finish {
		q.consequences = q.proposal.Plan.Consequences(ctx)
		return func(s part.State) part.Request { return part.Batch{part.Notice{}, c.confirm(s.Canvas, q)} }
	})
	return part.Batch{part.Inform("checking what else this touches…"), check}
}

// confirmation is a proposal, with the words to ask about it.
type confirmation struct {
	verb         string
	notes        []string
	proposal     scheduler.Proposal
	consequences scheduler.Consequences
	selection    part.Selection
}

const maxCommandsShown = 3

// confirm asks before a plan is sent, saying how many jobs it changes, whose, and with what commands.
func (c *Changes) confirm(canvas part.Canvas, q confirmation) part.Request {
	paragraphs := append([]string{capitalised(q.verb) + " " + listing.Census(q.proposal.Plan.Jobs()) + "?"}, q.notes...)
	if q.selection.Caveat != "" {
		paragraphs = slices.Insert(paragraphs, 1, q.selection.Caveat)
	}
	paragraphs = append(paragraphs, q.consequences.Notes()...)
	if note := q.proposal.Plan.DurationNote(); note != "" {
		paragraphs = append(paragraphs, note)
	}
	commands := commandLines(canvas, q.proposal.Commands)
	answer := func(key, label string, plan *scheduler.Plan) dialog.Answer {
		accept := func(part.State) part.Request { return c.accept(plan, q.selection) }
		return dialog.Answer{Key: key, Label: label, Chosen: accept}
	}
	answers := []dialog.Answer{answer("y", "yes", q.proposal.Plan)}
	if unstarted := q.proposal.Unstarted; unstarted != nil {
		count := scheduler.CountTasks(unstarted.Jobs())
		answers = []dialog.Answer{
			answer("y", "all of it", q.proposal.Plan),
			answer("p", fmt.Sprintf("only the %d that have not started", count), unstarted),
		}
	}
	if wider := q.consequences.WithDependents; wider != nil {
		answers = append(answers, answer("d", "with what waits for it", wider))
	}
	heading := dialog.Heading{Title: "Confirm", Paragraphs: paragraphs}
	return part.Ask{Dialog: &dialog.Question{Heading: heading, Details: commands, Answers: answers}}
}

func capitalised(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

func commandLines(canvas part.Canvas, commands []string) []string {
	var lines []string
	for _, command := range commands[:min(len(commands), maxCommandsShown)] {
		lines = append(lines, "$ "+theme.Cut(command, 2*canvas.Width-20))
	}
	return lines
}

func (c *Changes) accept(plan *scheduler.Plan, selection part.Selection) part.Request {
	markAccepted(selection)
	return c.send(plan)
}

func markAccepted(selection part.Selection) {
	if selection.Accepted != nil {
		selection.Accepted()
	}
}
