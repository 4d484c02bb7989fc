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
	search := c.preparing.Fetch(func(ctx context.Context) part.Finish {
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
		first := f.fixes.Unfixable[0]
		return part.Warn(first.Job.ID + ": " + first.Err.Error())
	}
	return part.Batch{part.Notice{}, f.askNext(s)}
}

var pathLabels = map[model.PathRole]string{
	model.WorkDirPath: "New working directory:",
	model.OutputPath:  "New output path:",
}

func (f fixing) askNext(part.State) part.Request {
	remedy, needsPath := f.fixes.NextQuestion()
	if !needsPath {
		return f.checkPaths()
	}
	return f.askForPath(remedy.Fix.Asks, "Job "+remedy.Job.ID+": "+remedy.Job.Why, f.fixes.Answer)
}

func (f fixing) askForPath(role model.PathRole, why string, take func(model.PathRole, string) error) part.Request {
	entry := dialog.NewEntry(pathLabels[role], f.fixes.Given(role))
	entry.Heading = dialog.Heading{Title: "Fix", Paragraphs: []string{why}}
	entry.Hint = "a full path on the cluster, or nothing to keep it; esc to stop"
	entry.Entered = func(s part.State, path string) part.Request {
		if err := take(role, path); err != nil {
			return part.Warn(err.Error())
		}
		return f.askNext(s)
	}
	return part.Ask{Dialog: entry}
}

// checkPaths asks again for a path with which the job would only error again.
func (f fixing) checkPaths() part.Request {
	return f.changes.preparing.Fetch(func(ctx context.Context) part.Finish {
		f.fixes.CheckPaths(ctx)
		remedy, fault := f.fixes.PathFault()
		if fault == nil {
			return f.confirm
		}
		take := f.fixes.Answer
		if fault.Role != remedy.Fix.Asks {
			take = f.fixes.AnswerForAll
		}
		why := "Job " + remedy.Job.ID + ": " + fault.Error() + ". Mend that, or give another path."
		return part.Always(f.askForPath(fault.Role, why, take))
	})
}

func (f fixing) confirm(s part.State) part.Request {
	proposal, err := f.fixes.Propose()
	if err != nil {
		return part.Warn(err.Error())
	}
	notes := append(leftAlone(proposal), f.fixes.Notes()...)
	question := confirmation{verb: "fix", notes: notes, proposal: proposal, selection: f.selection}
	return f.changes.confirm(s.Canvas, question)
}
