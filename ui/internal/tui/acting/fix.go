package acting

import (
	"context"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/part"
)

// Fix looks for fixes, asks for each kind of path that they need, and then for a yes.
func (c *Changes) Fix(s part.State, selection part.Selection) part.Request {
	if len(selection.Choices) == 0 {
		return nil
	}
	fleet := s.Fleet
	search := part.Do(func(ctx context.Context) part.Finish {
		return fixing{changes: c, selection: selection, fixes: fleet.FindFixes(ctx, selection.Choices)}.offer
	})
	return part.Batch{part.Inform("looking for a fix…"), search}
}

// fixing is fixes that have been found, on their way to a question.
type fixing struct {
	changes   *Changes
	selection part.Selection
	fixes     *scheduler.Fixes
}

func (f fixing) offer(s part.State) part.Request {
	if len(f.fixes.Fixable) == 0 {
		return part.Warn(whyNot(f.fixes.Unfixable[0]))
	}
	return part.Batch{part.Notice{}, f.askNext(s)}
}

func whyNot(remedy scheduler.Remedy) string { return remedy.Job.ID + ": " + remedy.Err.Error() }

var pathLabels = map[model.PathRole]string{
	model.WorkDirPath: "New working directory:",
	model.OutputPath:  "New output path:",
}

func (f fixing) askNext(s part.State) part.Request {
	remedy, needsPath := f.fixes.NextQuestion()
	if !needsPath {
		return f.confirm(s)
	}
	entry := dialog.NewEntry(pathLabels[remedy.Fix.Asks], "")
	entry.Heading = dialog.Heading{Title: "Fix", Paragraphs: []string{"Job " + remedy.Job.ID + ": " + remedy.Job.Why}}
	entry.Hint = "a full path on the cluster, or nothing to keep it; esc to stop"
	entry.Entered = func(s part.State, path string) part.Request {
		if err := f.fixes.Answer(remedy.Fix.Asks, path); err != nil {
			return part.Warn(err.Error())
		}
		return f.askNext(s)
	}
	return part.Ask{Dialog: entry}
}

const maxNotes = 4

func (f fixing) confirm(s part.State) part.Request {
	proposal, err := f.fixes.Propose()
	if err != nil {
		return part.Warn(err.Error())
	}
	var notes []string
	if left := f.fixes.Unfixable; len(left) > 0 {
		notes = append(notes, model.Plural(len(left), "job")+" will be left alone, such as "+whyNot(left[0]))
	}
	notes = append(notes, f.fixes.Notes()...)
	notes = notes[:min(len(notes), maxNotes)]
	question := confirmation{verb: "fix", notes: notes, proposal: proposal, selection: f.selection}
	return f.changes.confirm(s.Canvas, question)
}
