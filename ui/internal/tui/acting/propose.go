package acting

import (
	"fmt"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/part"
)

// Propose plans a change, and asks unless it is routine. A routine cancel counts down first.
func (c *Changes) Propose(s part.State, request part.Change) part.Request {
	request.Change.OnlyWaiting = true // the user goes by the state that is on the screen
	proposal, err := s.Fleet.Propose(request.Change, request.Choices)
	if err != nil {
		return part.Warn(err.Error())
	}
	routine := proposal.Plan.Routine()
	switch {
	case routine && request.Change.Action == model.Cancel:
		return c.countDown(s.Now, proposal.Plan, request.Selection)
	case routine:
		return c.accept(proposal.Plan, request.Selection)
	}
	words := scheduler.WordsOf(request.Change.Action)
	question := confirmation{verb: words.Verb, proposal: proposal, selection: request.Selection}
	if words.Warning != "" {
		question.notes = []string{words.Warning}
	}
	return c.confirm(s.Canvas, question)
}

// confirmation is a proposal, with the words to ask about it.
type confirmation struct {
	verb      string
	notes     []string
	proposal  scheduler.Proposal
	selection part.Selection
}

const maxCommandsShown = 3

// confirm asks before a plan is sent, saying how many jobs it changes, whose, and with what commands.
func (c *Changes) confirm(canvas part.Canvas, q confirmation) part.Request {
	verb := strings.ToUpper(q.verb[:1]) + q.verb[1:]
	paragraphs := append([]string{verb + " " + listing.Census(q.proposal.Plan.Jobs()) + "?"}, q.notes...)
	for _, command := range q.proposal.Commands[:min(len(q.proposal.Commands), maxCommandsShown)] {
		paragraphs = append(paragraphs, "$ "+theme.Cut(command, 2*canvas.Width-20))
	}
	answer := func(key, label string, plan *scheduler.Plan) dialog.Answer {
		return dialog.Answer{Key: key, Label: label, Chosen: func() part.Request { return c.accept(plan, q.selection) }}
	}
	answers := []dialog.Answer{answer("y", "yes", q.proposal.Plan)}
	if unstarted := q.proposal.Unstarted; unstarted != nil {
		count := scheduler.CountTasks(unstarted.Jobs())
		answers = []dialog.Answer{
			answer("y", "all of it", q.proposal.Plan),
			answer("p", fmt.Sprintf("only the %d that have not started", count), unstarted),
		}
	}
	heading := dialog.Heading{Title: "Confirm", Paragraphs: paragraphs}
	return part.Ask{Dialog: &dialog.Question{Heading: heading, Answers: answers}}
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
