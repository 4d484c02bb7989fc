package acting

import (
	"context"
	"errors"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/part"
)

// rerunning is ended jobs that have been read, on their way to a yes. It has either a dialog open or a task
// running, never both, so the task may write to it.
type rerunning struct {
	changes   *Changes
	selection part.Selection
	notEnded  int // how many of the marked jobs were passed over
	jobs      []*rerunJob
	excluded  []scheduler.Exclusion
}

// rerunJob is one job or array, with what the user wants of its rerun and what would come of that.
type rerunJob struct {
	*scheduler.Rerun
	options  scheduler.RerunOptions
	proposal scheduler.RerunProposal
	err      error // a question that is open, or a refusal

	chosen model.TaskSet                // the tasks before any group was picked
	cause  string                       // of the group that was
	typed  map[scheduler.Missing]string // the answers so far
}

func (j *rerunJob) propose(ctx context.Context) {
	j.proposal, j.err = j.Propose(ctx, j.Locate(j.options))
	if j.chosen == nil && j.proposal.Again != nil {
		j.chosen = j.proposal.Again.TaskSet()
	}
}

// rerun reads how the jobs ended, asks for what their records lack, and then for a yes.
func (c *Changes) rerun(s part.State, selection part.Selection, notEnded int) part.Request {
	fleet := s.Fleet
	return c.rerunStep.start("reading how it ended…", func(ctx context.Context) part.Finish {
		reruns, excluded := fleet.PrepareReruns(ctx, selection.Choices)
		r := &rerunning{changes: c, selection: selection, notEnded: notEnded, excluded: excluded}
		for _, rerun := range reruns {
			job := &rerunJob{Rerun: rerun, typed: map[scheduler.Missing]string{}}
			job.propose(ctx)
			r.jobs = append(r.jobs, job)
		}
		return r.askNext
	})
}

// proposeAgain follows a change to the options of some of the jobs.
func (r *rerunning) proposeAgain(jobs ...*rerunJob) part.Request {
	return r.changes.rerunStep.start("working it out again…", func(ctx context.Context) part.Finish {
		for _, job := range jobs {
			job.propose(ctx)
		}
		return r.askNext
	})
}

func (r *rerunning) askNext(s part.State) part.Request {
	if len(r.jobs) == 0 {
		return part.Warn(refusalWords(r.excluded[0]))
	}
	for _, job := range r.jobs {
		if question, isOpen := errors.AsType[*scheduler.RerunQuestion](job.err); isOpen {
			return r.askFor(job, question, question.Error()+".")
		}
	}
	return part.Ask{Dialog: r.sheet(s)}
}

func refusalWords(exclusion scheduler.Exclusion) string {
	return "cannot rerun " + exclusion.Job.ID + ": " + exclusion.Err.Error()
}

var missingPrompts = map[scheduler.Missing]struct{ label, hint string }{
	scheduler.MissingScript:  {"Script:", "its path on the cluster"},
	scheduler.MissingWorkDir: {"Folder:", "the full path to submit it from"},
	scheduler.MissingArgs:    {"Arguments:", "quote any with spaces; nothing is expanded"},
}

// askFor starts with the last answer, or else the likeliest. What the line holds is the answer, even if it is empty.
func (r *rerunning) askFor(job *rerunJob, question *scheduler.RerunQuestion, why string) part.Request {
	text, wasTyped := job.typed[question.Missing]
	if !wasTyped {
		text = question.Default()
	}
	prompt := missingPrompts[question.Missing]
	entry := dialog.NewEntry(prompt.label, text)
	entry.Heading = dialog.Heading{Title: "Run again: " + listing.Title(job.Job), Paragraphs: []string{why}}
	entry.Hint = prompt.hint + "; esc to stop"
	entry.Dismissed = part.Always(part.Inform("nothing was changed"))
	entry.Entered = func(_ part.State, text string) part.Request {
		job.typed[question.Missing] = text
		withoutDefault := scheduler.RerunQuestion{Missing: question.Missing}
		options, err := withoutDefault.Answer(job.options, text)
		if err != nil {
			return r.askFor(job, question, question.Error()+"; "+err.Error()+".")
		}
		job.options = options
		return r.proposeAgain(job)
	}
	return part.Ask{Dialog: entry}
}

// sheet is the question. A job that is refused stays on it, since another request or way may do.
func (r *rerunning) sheet(s part.State) *dialog.Sheet {
	sheet := &dialog.Sheet{Title: r.title(), Rows: r.rows(s), Options: r.options()}
	plan := &scheduler.Plan{}
	for _, job := range r.ready() {
		plan.Join(job.proposal.Plan)
	}
	if len(r.ready()) > 0 {
		accept := func(part.State) part.Request { return r.changes.accept(plan, r.selection) }
		sheet.Answers = []dialog.Answer{{Key: "y", Label: "yes", Chosen: accept}}
	}
	return sheet
}

// ready is the jobs that a yes would run.
func (r *rerunning) ready() []*rerunJob {
	return slices.DeleteFunc(slices.Clone(r.jobs), func(job *rerunJob) bool { return job.err != nil })
}
