package acting

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/part"
)

// options is the keys that change a rerun. Most are for one job only.
func (r *rerunning) options() []dialog.Answer {
	if len(r.jobs) > 1 {
		return slices.Concat(r.requestOption(), r.answerOption())
	}
	job := r.jobs[0]
	return slices.Concat(r.wayOption(job), r.groupOption(job), r.editOption(job), r.requestOption(), r.answerOption())
}

func option(key, label string, chosen func(part.State) part.Request) []dialog.Answer {
	return []dialog.Answer{{Key: key, Label: label, Chosen: chosen}}
}

func (r *rerunning) wayOption(job *rerunJob) []dialog.Answer {
	take := func(label string, way scheduler.Way) []dialog.Answer {
		return option("w", label, func(part.State) part.Request {
			job.options.Way = way
			if way == scheduler.ByRequeue {
				job.dropAnswers()
			}
			return r.proposeAgain(job)
		})
	}
	switch {
	case errors.Is(job.err, scheduler.ErrNeedsResubmit):
		return take("resubmit anyway", scheduler.BySubmission)
	case !job.proposal.HasOtherWay:
		return nil
	case job.proposal.Way == scheduler.ByRequeue:
		return take("new job instead", scheduler.BySubmission)
	}
	return take("requeue instead", scheduler.ByRequeue)
}

// requestOption turns down the larger request that hpcq proposes, or takes it again.
func (r *rerunning) requestOption() []dialog.Answer {
	keepsOld := r.jobs[0].options.SameRequest
	isEnlarged := func(job *rerunJob) bool { return !job.proposal.Proposed.IsZero() }
	if !keepsOld && !slices.ContainsFunc(r.jobs, isEnlarged) {
		return nil
	}
	return option("s", pick.If(keepsOld, "larger request", "same request"), func(part.State) part.Request {
		for _, job := range r.jobs {
			job.options.SameRequest = !keepsOld
		}
		return r.proposeAgain(r.jobs...)
	})
}

func (j *rerunJob) hasAnswers() bool {
	return j.options.Script != "" || j.options.WorkDir != "" || j.options.Args != nil
}

func (j *rerunJob) dropAnswers() {
	j.options.Script = ""
	j.options.WorkDir = ""
	j.options.Args = nil
}

// answerOption asks again for the script, folder or arguments that were typed.
func (r *rerunning) answerOption() []dialog.Answer {
	answered := slices.DeleteFunc(slices.Clone(r.jobs), func(job *rerunJob) bool { return !job.hasAnswers() })
	if len(answered) == 0 {
		return nil
	}
	return option("a", "answer again", func(part.State) part.Request {
		for _, job := range answered {
			job.dropAnswers()
		}
		return r.proposeAgain(answered...)
	})
}

func (r *rerunning) editOption(job *rerunJob) []dialog.Answer {
	if job.proposal.From.IsZero() && job.options.To.IsZero() {
		return nil // it was refused before its request was read
	}
	return option("e", "edit request", func(part.State) part.Request { return r.form(job).Open() })
}

// form leaves the outlook to the sheet, since that takes commands.
func (r *rerunning) form(job *rerunJob) *dialog.Form {
	typed := job.options.To
	isUntyped := func(aspect model.Aspect) bool { return typed.Text(aspect) == "" }
	current := job.proposal.To.Only(isUntyped).Over(job.proposal.From)
	aspects := aspectsOf(typed.Over(current))
	return &dialog.Form{
		Title:  "Request to run " + listing.Title(job.Job) + " with",
		Fields: aspects.fields(current, typed),
		Remark: func(texts []string) ([]dialog.Remark, bool) {
			if _, err := aspects.read(texts); err != nil {
				return []dialog.Remark{{Text: err.Error(), Tone: model.Failed}}, false
			}
			return []dialog.Remark{{Text: "The outlook and the command come next.", Tone: model.Unknown}}, true
		},
		Entered: func(_ part.State, texts []string) part.Request {
			job.options.To, _ = aspects.read(texts) // the form takes only what Remark has passed
			return r.proposeAgain(job)
		},
		Dismissed: r.askNext,
	}
}

func (r *rerunning) groupOption(job *rerunJob) []dialog.Answer {
	if job.chosen.Count() < 2 {
		return nil
	}
	return option("g", "one group", func(part.State) part.Request {
		return r.changes.rerunStep.start("reading the logs…", func(ctx context.Context) part.Finish {
			groups, err := job.Groups(ctx)
			return part.Always(part.Ask{Dialog: r.groupSheet(job, groups, err)})
		})
	})
}

// Each group that is offered has a digit.
const maxGroupsOffered = 9

// groupSheet offers the groups of failed tasks, as far as they are among the tasks that the user chose.
func (r *rerunning) groupSheet(job *rerunJob, groups []model.Failure, unread error) *dialog.Sheet {
	take := func(tasks model.TaskSet, cause string) func(part.State) part.Request {
		return func(part.State) part.Request {
			job.options.Tasks = tasks
			job.cause = cause
			return r.proposeAgain(job)
		}
	}
	sheet := &dialog.Sheet{Title: "Which tasks of " + listing.Title(job.Job) + "?"}
	groups = slices.DeleteFunc(groups, func(group model.Failure) bool { return !group.Tasks.Overlaps(job.chosen) })
	for i, group := range groups[:min(len(groups), maxGroupsOffered)] {
		key := strconv.Itoa(i + 1)
		group.Tasks = group.Tasks.Intersect(job.chosen)
		sheet.Rows = append(sheet.Rows, dialog.Row{Text: key + "  " + listing.FailureTitle(group)})
		sheet.Options = append(sheet.Options, dialog.Answer{Key: key, Chosen: take(group.Tasks, group.Cause)})
	}
	remark := "Press the number of a group."
	switch {
	case unread != nil:
		remark = "Their causes could not be read: " + unread.Error()
	case len(groups) == 0:
		remark = "None of them has failed, so there are no groups."
	case len(groups) > maxGroupsOffered:
		remark += fmt.Sprintf(" For the other %d, unfold the array and mark tasks.", len(groups)-maxGroupsOffered)
	}
	sheet.Rows = append(sheet.Rows, dialog.Row{Text: remark})
	all := dialog.Answer{Key: "a", Label: fmt.Sprintf("all %d tasks", job.chosen.Count()), Chosen: take(nil, "")}
	sheet.Options = append(sheet.Options, all)
	return sheet
}
