package diagnose

import (
	"fmt"
	"slices"
	"time"

	"hpcq/parse"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/jobless"
	"hpcq/scheduler/internal/kinds"
	"hpcq/scheduler/internal/logcause"
)

// Message is the refusals, scripts and logs of a saved text, and what it lists beside them. Any may be missing.
type Message struct {
	jobless.Sent
	Jobs  []*model.Job
	Nodes []model.Node
	Book  rules.Book
	// Queue is what a table of nodes says of one. It may be nil.
	Queue func(name string) (model.ListedQueue, bool)
	Now   time.Time
}

// TakeFrom gives the job the log and the script that are its own. The message may be nil.
func (c *Case) TakeFrom(message *Message) {
	if message == nil {
		return
	}
	if log := message.LogOf(c.Job); log != nil && c.Stderr == "" {
		c.Stderr = log.Text
	}
	c.UnknownError = message.UnknownErrorOf(c.Job, len(message.Jobs) == 1)
	c.IDIsFromLog = message.IDIsFromLog
	c.SentOutput = message.OutputOf(c.Job)
	if message.hasScriptOfItsJob() {
		c.Script = &message.Scripts[0]
	}
}

// hasScriptOfItsJob is false of a script that the submit command would have refused, and beside a refusal.
func (m *Message) hasScriptOfItsJob() bool {
	return len(m.Scripts) == 1 && len(m.Jobs) == 1 && len(m.Refusals) == 0 &&
		!m.Scripts[0].Findings.Fatal().Has(model.BadDirective)
}

// NoCauseIn is the error for a message that lists nothing, and in which nothing can be explained.
func NoCauseIn(message *Message, unread error) error {
	if len(message.Logs) == 0 {
		return unread
	}
	found, _ := logcause.Find(message.Logs[0].Text, "")
	return fmt.Errorf("it lists no job, and %s. Ask the sender for the job's id, and for the last 50 lines of its log",
		noCause(found))
}

// ExplainJobless explains what belongs to none of the listed jobs. The diagnoses have no Job.
func ExplainJobless(message *Message) []model.Diagnosis {
	var reports []*report
	start := func() *report {
		reports = append(reports, &report{Case: &Case{Now: message.Now}})
		return reports[len(reports)-1]
	}
	for _, refusal := range message.Refusals {
		start().notSubmitted(refusal)
	}
	if len(message.Submitted) > 0 && len(reports) > 0 {
		reports[0].otherSubmissions(message.Submitted)
	}
	for _, log := range message.Orphans() {
		if diagnosis, err := ExplainLog(log.Text, message.Scheduler); err == nil {
			r := start()
			r.Diagnosis = diagnosis
			r.ownerOfLog(log, message.Jobs)
		}
	}
	// Which of several scripts led to which of several troubles, only the sender knows.
	switch {
	case message.hasScriptOfItsJob():
	case len(message.Scripts) == 1 && len(reports) == 1:
		r := reports[0]
		isOfRequest := len(message.Refusals) == 1 && message.Refusals[0].OfRequest
		r.besideScript(message.Scripts[0])
		if len(message.Refusals) == 0 {
			r.say("The log may be of another job than the script's, such as one that it submitted.")
		}
		if isOfRequest {
			r.scriptMeetsSite(message.Scripts[0], message)
		}
	default:
		isAlone := len(reports)+len(message.Jobs) == 0
		hasQuote := isAlone && message.Quote.Why != ""
		if hasQuote {
			start().quotedReason(message.Quote)
		}
		for _, script := range message.Scripts {
			start().scriptAlone(script, message, isAlone && !hasQuote)
		}
		if at := slices.IndexFunc(message.Logs, isUnexplained); at >= 0 && isAlone && len(reports) > 0 {
			reports[0].unexplainedLog(message.Logs[at])
		}
	}
	if len(reports) > 0 && len(message.Jobs) == 0 {
		reports[0].outagesBeside(message.Nodes)
	}
	diagnoses := make([]model.Diagnosis, len(reports))
	for i, r := range reports {
		diagnoses[i] = r.Diagnosis
	}
	return diagnoses
}

func isUnexplained(log jobless.Log) bool { return log.Cause == "" }

// ownerOfLog says why a log is not told with a job that is listed beside it.
func (r *report) ownerOfLog(log jobless.Log, jobs []*model.Job) {
	isNamed := func(job *model.Job) bool { return slices.Contains(log.Jobs, job.Base) }
	named := slices.DeleteFunc(slices.Clone(jobs), func(job *model.Job) bool {
		return !isNamed(job) || log.Task != "" && job.Task != log.Task
	})
	switch {
	case len(jobs) == 0:
	case len(named) == 1 && named[0].State == model.Completed:
		r.say("It names job %s, which is listed as completed. That says only that its script ended with 0, "+
			"as one does that goes on after an error.", named[0].ID)
	case len(log.Jobs) > 0 && !slices.ContainsFunc(jobs, isNamed):
		r.say("It names job %s, which the message does not list.", model.Abridge(log.Jobs, 3))
	case log.Task != "":
		r.say("By the name of its file, it is of task %s of job %s.", log.Task, log.Jobs[len(log.Jobs)-1])
	case len(log.Jobs) > 0:
		r.say("It names job %s.", model.Abridge(slices.Compact(log.Jobs), 3))
	case len(jobs) > 1:
		r.say("It does not say which of the listed jobs wrote it, if any did.")
	case jobs[0].State != model.Failed:
		r.say("The listed job is %s, so the log may be of another run, or from after the listing.", jobs[0].State)
	}
}

// quotedReason explains a reason that is given without its job.
func (r *report) quotedReason(quote parse.Quote) {
	unknown := &model.Job{Base: model.UnknownID}
	r.Summary = "The reason that the message quotes means: " + quote.Why
	r.say("It quotes %#q, but lists no job.", quote.Words)
	r.advise("Ask the sender for the output of: %s (with the job's id)",
		fmt.Sprintf(kinds.Of(quote.Scheduler).Questions.Record, unknown.BaseToType()))
}

// askWhatBecameOfIt is for a script that does not explain its job's trouble.
func (r *report) askWhatBecameOfIt(scheduler model.Scheduler) {
	unknown := &model.Job{Base: model.UnknownID}
	r.advise("A script cannot settle what became of its job. Ask the sender for the output of: %s (with the job's id)",
		fmt.Sprintf(kinds.Of(scheduler).Questions.Fate, unknown.BaseToType()))
}
