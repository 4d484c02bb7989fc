package diagnose

import (
	"slices"
	"strings"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/jobless"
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
	if job.State == model.Completed && r.UnknownError != nil {
		r.say("That says only that its script ended with 0, as one does that goes on after an error.")
		r.unexplainedLog(*r.UnknownError)
	}
	questions := kinds.Of(job.Scheduler).Questions
	lacksRecord := !r.Pasted.HasRecord
	switch {
	case job.State == model.Running && lacksRecord && job.PeakMemory.Known():
		r.say("So far it has used %s of memory at its peak.", job.PeakMemory.Or(0))
		if !job.Memory.Known() {
			r.askSender("how near it is to its limits", questions.Record)
		}
	case job.State == model.Unknown && job.RawState != "" && lacksRecord,
		job.State == model.Unknown && job.RawState == "" && job.Cause == model.Vanished:
		r.askSender("how it ended", questions.Ending)
	case job.State == model.Unknown && job.RawState == "":
		r.askSender("what state it is in", pick.If(lacksRecord, questions.Record, questions.Ending))
	case r.Outlook == model.Stuck && !r.Pasted.HasDetail && isOnlyNamed(job) && !r.queuesAreShut:
		r.askSender("what exactly is in its way", questions.Record)
	case r.Outlook == model.Stuck && lacksRecord && isDrawnFromNotes(job) && !r.Detail.WasTried:
		r.say("This goes by the lines that were sent. If some were left out, another queue or host may take it.")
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

// isDrawnFromNotes reports whether a job is taken to be stuck because each line on a queue or host rules that one out.
func isDrawnFromNotes(job *model.Job) bool {
	return job.Reason == "" && (job.Cause == model.NeverFits || job.Cause == model.NotAllowed)
}

func endedUnexplained(job *model.Job) bool {
	return job.Cause == model.NoCause || job.Cause == model.BadExit || job.Cause == model.Signalled
}

func (r *report) askWhyItFailed(questions backend.Questions) {
	const doubt = "why it failed"
	const killed = 9 // which leaves nothing in a log; the record tells of the limits
	job := r.job
	endsUntold := !job.ExitCode.Known() && !job.Signal.Known() || job.Signal.Or(0) == killed
	switch {
	case r.SentOutput == jobless.NamelessOutput:
		r.advise("The message holds a log that names no job. Ask the sender whether it is this job's.")
	case endsUntold && !r.Pasted.HasRecord && !r.Pasted.HasOutputOf(r.command(questions.Ending)):
		r.askSender(doubt, questions.Ending)
	case r.SentOutput == jobless.OwnOutput:
		r.say("The message shows its output, and hpcq finds no error in that.")
		r.advise("The message does not settle %s. Ask the sender whether it writes errors to another file.", doubt)
	case r.Detail.Stderr != "":
		r.askSenderFor(doubt, shell.Command{Args: []string{"tail", "-n", "50", r.Detail.Stderr}}.String())
	default:
		r.askSenderFor(doubt, "tail -n 50 FILE (where FILE is the job's error output)")
	}
}

// askWhetherItStarts names what is missing first: the job's own record, and then what its reason points to.
func (r *report) askWhetherItStarts() {
	questions := kinds.Of(r.job.Scheduler).Questions
	var wanted []string
	if !r.Pasted.HasRecord {
		wanted = append(wanted, questions.Record)
	}
	for _, obstacle := range r.ruling.Deciding() {
		unseen, _ := obstacle.(judge.Unseen)
		if command, isCommand := strings.CutPrefix(unseen.Ask, "run "); isCommand {
			wanted = append(wanted, command)
		}
	}
	if r.job.Cause == model.UsageLimit && !r.Pasted.HasRules {
		wanted = append(wanted, questions.Limits)
	}
	if questions.Trial != "" && !r.Detail.WasTried {
		wanted = append(wanted, questions.Trial)
	}
	if len(r.Pasted.Nodes) == 0 {
		wanted = append(wanted, questions.Nodes)
	}
	if questions.Queues != "" && !r.Pasted.HasRules {
		wanted = append(wanted, questions.Queues)
	}
	r.askSender("whether it will start", wanted...)
}

// askSender asks the first of some backend.Questions that the message does not answer already.
func (r *report) askSender(doubt string, questions ...string) {
	for _, question := range questions {
		command := r.command(question)
		if r.Pasted.HasOutputOf(command) {
			continue
		}
		lacksID := command != question && r.job.BaseToType() != r.job.Base
		hasPart := r.Pasted.HasDetail && question == kinds.Of(r.job.Scheduler).Questions.Record
		switch {
		case hasPart:
			command += " (all of it" + pick.If(lacksID, ", with the job's id", "") + "; the message has only a part)"
		case lacksID:
			command += " (with the job's id)"
		}
		r.askSenderFor(doubt, command)
		return
	}
	r.advise("The message does not settle %s, and more output would add little. "+
		"Look at the job on the cluster itself, or ask %s.", doubt, r.admins())
}

func (r *report) command(question string) string {
	return strings.ReplaceAll(question, "%s", shell.Command{Args: []string{idToAskAbout(r.job)}}.String())
}

// idToAskAbout is the job's number, which covers all of an array except in PBS and Torque: they know none without its
// brackets. It has no server, which a listing may have cut.
func idToAskAbout(job *model.Job) string {
	number := job.BaseToType()
	if job.Scheduler.Family() != model.PBS || job.Shape == model.Single || number != job.Base {
		return number
	}
	return number + "[" + pick.If(job.Shape == model.Task, job.Task, "") + "]"
}

func (r *report) askSenderFor(doubt, command string) {
	r.advise("The message does not settle %s. Ask the sender for the output of: %s", doubt, command)
}
