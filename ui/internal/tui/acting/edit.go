package acting

import (
	"cmp"
	"context"
	"fmt"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/part"
)

// Edit reads the jobs' requests, takes new values in a form that shows their outlook, and then asks for a yes.
func (c *Changes) Edit(s part.State, selection part.Selection) part.Request {
	if len(selection.Choices) == 0 {
		return nil
	}
	fleet := s.Fleet
	read := c.preparing.Fetch(func(ctx context.Context) part.Finish {
		e := &editing{changes: c, selection: selection, edits: fleet.PrepareEdits(ctx, selection.Choices)}
		return e.openForm
	})
	return part.Batch{part.Inform("reading the request…"), read}
}

// editing is requests that have been read, on their way to a question.
type editing struct {
	changes   *Changes
	selection part.Selection
	edits     *scheduler.Edits
	aspects   formAspects
}

func (e *editing) openForm(part.State) part.Request {
	jobs, err := e.edits.Jobs()
	if err != nil {
		return part.Warn(err.Error())
	}
	form := &dialog.Form{Title: "Edit " + listing.Title(jobs[0]), Remark: e.remark, Entered: e.confirm}
	if len(jobs) > 1 {
		form.Title += fmt.Sprintf(", and %d more", len(jobs)-1)
	}
	now, _ := e.edits.First(model.Amendment{}) // it has the request, even with an error
	e.aspects = aspectsOf(now.From)
	form.Fields = e.aspects.fields(now.From, model.Amendment{})
	return part.Batch{part.Notice{}, form.Open()}
}

func (e *editing) remark(texts []string) (remarks []dialog.Remark, valid bool) {
	to, misread := e.aspects.read(texts)
	forecast, refusal := e.edits.First(to)
	before := prospectRemark("before", forecast.Before)
	switch err := cmp.Or(misread, refusal); {
	case err != nil:
		return []dialog.Remark{before, {Text: err.Error(), Tone: model.Failed}}, false
	case to.IsZero():
		return []dialog.Remark{before}, false
	}
	return []dialog.Remark{before, prospectRemark("after", forecast.After)}, true
}

var outlookTones = map[model.Outlook]model.State{
	model.Starts: model.Running, model.Stuck: model.Errored, model.UnknownOutlook: model.Unknown,
}

func prospectRemark(label string, prospect scheduler.Prospect) dialog.Remark {
	tone := outlookTones[prospect.Outlook]
	return dialog.Remark{Label: label, Text: theme.Glyph(tone) + " " + prospect.String(), Tone: tone}
}

func (e *editing) confirm(s part.State, texts []string) part.Request {
	to, _ := e.aspects.read(texts) // the form takes only what remark has passed
	proposal, forecasts, err := e.edits.Propose(to)
	if err != nil {
		return part.Warn(err.Error())
	}
	notes := append(leftAlone(proposal), scheduler.DescribeForecasts(forecasts, 1)...)
	question := confirmation{verb: "edit", notes: notes, proposal: proposal, selection: e.selection}
	return e.changes.confirm(s.Canvas, question)
}

// leftAlone is a note on the jobs that a proposal excludes, if there are any.
func leftAlone(proposal scheduler.Proposal) []string {
	if len(proposal.Excluded) == 0 {
		return nil
	}
	first := proposal.Excluded[0]
	const format = "%s will be left alone, such as %s: %v"
	return []string{fmt.Sprintf(format, model.Plural(len(proposal.Excluded), "job"), first.Job.ID, first.Err)}
}
