package acting

import (
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/part"
)

// Again goes by the states that are on the screen: it reruns what has ended, and requeues what is running.
// One yes never does both.
func (c *Changes) Again(s part.State, request part.Again) part.Request {
	ended := request.Selection
	ended.Choices = nil
	for _, choice := range request.Choices {
		switch {
		case request.ShowsFailures(choice):
			choice.Job = choice.Job.Whole() // its row may be that of its last task
			ended.Choices = append(ended.Choices, choice)
		case !hasNothingToRerun(choice):
			ended.Choices = append(ended.Choices, choice)
		}
	}
	requeue := part.Change{Selection: request.Selection, Change: model.Change{Action: model.Requeue}}
	if len(ended.Choices) == 0 {
		return c.Propose(s, requeue)
	}
	rerun := func(s part.State) part.Request { return c.rerun(s, ended, len(request.Choices)-len(ended.Choices)) }
	running, err := s.Fleet.Propose(requeue.Change, request.Choices)
	if err != nil { // nothing runs, or nothing may be changed, which the rerun says too
		return rerun(s)
	}
	paragraphs := []string{
		"Some of this has ended, and some is running. Which do you mean?",
		"Running: " + listing.Census(running.Plan.Jobs()) + ".",
	}
	return part.Ask{Dialog: &dialog.Question{
		Heading: dialog.Heading{Title: "Run again", Paragraphs: paragraphs},
		Answers: []dialog.Answer{
			{Key: "e", Label: "rerun what ended…", Chosen: rerun},
			{Key: "s", Label: "stop and requeue what runs…", Chosen: part.Always(requeue)},
		},
	}}
}

// hasNothingToRerun is true of a job in the queue, unless one of its tasks has ended without completing.
func hasNothingToRerun(choice scheduler.Choice) bool {
	if choice.Parts == nil {
		return choice.Job.Live()
	}
	isUndone := func(part *model.Job) bool { return part.State == model.Failed || part.State == model.Cancelled }
	return slices.ContainsFunc(choice.Parts, (*model.Job).Live) && !slices.ContainsFunc(choice.Parts, isUndone)
}
