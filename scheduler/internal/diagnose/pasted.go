package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/judge"
	"hpcq/scheduler/internal/kinds"
	"hpcq/scheduler/internal/shell"
)

const maxRemarks = 4

// pasted says how a message was understood, and what to ask for where it leaves the cause of a job's state open.
// Whether a job will start is left to undecided.
func (r *report) pasted() {
	if r.Pasted == nil {
		return
	}
	for _, remark := range firstFew(r.Pasted.Remarks, maxRemarks) {
		r.say("%s", remark)
	}
	job := r.job
	if job.State == model.Failed {
		r.nodesItFailedOn()
	}
	questions := kinds.Of(job.Scheduler).Questions
	lacksRecord := !r.Pasted.HasRecord
	switch {
	case job.State == model.Unknown && job.RawState != "" && lacksRecord:
		r.askSender("how it ended", questions.Ending)
	case job.State == model.Unknown && job.RawState == "":
		r.askSender("what state it is in", pick.If(lacksRecord, questions.Record, questions.Ending))
	case r.Outlook == model.Stuck && !r.Pasted.HasDetail && isOnlyNamed(job):
		r.askSender("what exactly is in its way", questions.Record)
	case job.State == model.Failed && endedUnexplained(job) && len(r.Log) == 0 && r.Stderr+r.Stdout == "":
		r.askWhyItFailed(questions)
	}
}

// isOnlyNamed reports whether a row gives the kind of a job's trouble, and its record the facts.
func isOnlyNamed(job *model.Job) bool {
	return slices.Contains([]model.Cause{
		model.NoCause, model.ErrorState, model.RequestLimit, model.NeverFits, model.NotAllowed,
	}, job.Cause) || job.Cause == model.UserHold && job.Reason == ""
}

func endedUnexplained(job *model.Job) bool {
	return job.Cause == model.NoCause || job.Cause == model.BadExit || job.Cause == model.Signalled
}

func (r *report) askWhyItFailed(questions backend.Questions) {
	switch {
	case r.Detail.Stderr != "":
		r.askSenderFor("why it failed", shell.Command{Args: []string{"tail", "-n", "50", r.Detail.Stderr}}.String())
	case !r.job.ExitCode.Known() && !r.job.Signal.Known() && !r.Pasted.HasRecord:
		r.askSender("why it failed", questions.Ending)
	default:
		r.askSenderFor("why it failed", "tail -n 50 FILE (where FILE is the job's error output)")
	}
}

// askWhetherItStarts names what is missing first: the job's own record, and then what its reason points to.
func (r *report) askWhetherItStarts() {
	const doubt = "whether it will start"
	questions := kinds.Of(r.job.Scheduler).Questions
	if !r.Pasted.HasRecord {
		r.askSender(doubt, questions.Record)
		return
	}
	for _, obstacle := range r.ruling.Deciding() {
		unseen, _ := obstacle.(judge.Unseen)
		if command, isCommand := strings.CutPrefix(unseen.Ask, "run "); isCommand {
			r.askSenderFor(doubt, command)
			return
		}
	}
	switch {
	case r.job.Cause == model.UsageLimit:
		r.askSender(doubt, questions.Limits)
	case len(r.Pasted.Nodes) == 0:
		r.askSender(doubt, questions.Nodes)
	default:
		r.askSender(doubt, questions.Queues)
	}
}

// askSender takes one of the backend.Questions.
func (r *report) askSender(doubt, question string) {
	if strings.Contains(question, "%s") {
		question = fmt.Sprintf(question, r.job.BaseToType())
		question += pick.If(r.job.BaseToType() == r.job.Base, "", " (with the job's id)")
	}
	r.askSenderFor(doubt, question)
}

func (r *report) askSenderFor(doubt, command string) {
	r.advise("The message does not settle %s. Ask the sender for the output of: %s", doubt, command)
}
