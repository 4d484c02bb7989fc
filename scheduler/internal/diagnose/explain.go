package diagnose

import (
	"fmt"
	"strings"
	"unicode"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/judge"
	"hpcq/scheduler/internal/kinds"
)

// report is a Diagnosis being written.
type report struct {
	*Case
	model.Diagnosis
	job    *model.Job
	flags  backend.Flags
	judge  *judge.Judge
	ruling judge.Ruling // of a waiting job

	queuesAreShut bool // as a message lists them
}

// Explain puts a Case into words. With only the job to go on it says less, and nothing that it cannot support.
func Explain(c *Case) model.Diagnosis {
	job := c.Job
	r := &report{
		Case:      c,
		Diagnosis: model.Diagnosis{Job: job, Source: schedulersWords(job)},
		job:       job,
		judge:     c.Judge,
		flags:     kinds.Of(job.Scheduler).Flags,
	}
	if r.judge == nil && job.State.Waiting() {
		r.judge = judge.New(judge.Facts{Now: c.Now, Jobs: c.Related})
	}
	r.summarize(job.State, job.Why)
	r.progress()
	r.lostTasks()
	for _, message := range c.Detail.Errors {
		r.say("Error: %s", message)
	}
	failures := c.groupFailures()
	switch {
	case job.State.Waiting():
		r.waiting()
	case job.State.Active():
		r.running()
	case len(r.Lost) > 0 && job.State == model.Unknown: // lostTasks has said all that is known
	case len(failures) == 0: // otherwise each group has an ending of its own
		r.ended()
		r.offerRerun()
	}
	r.earlierRuns()
	r.array()
	r.failedTasks(failures)
	r.originOfLogs()
	r.blockedJobs()
	if c.Script != nil {
		r.besideScript(*c.Script)
	}
	r.pasted()
	for _, note := range c.Detail.Notes {
		r.say("Scheduler: %s", note)
	}
	for _, gap := range c.Gaps {
		r.say("Could not check %s: %v", gap.Subject, gap.Err)
	}
	return r.Diagnosis
}

// schedulersWords reads "Slurm: PENDING, Priority".
func schedulersWords(job *model.Job) string {
	words := strings.Trim(job.RawState+", "+pick.If(job.ReasonIsPast, "", job.Reason), ", ")
	if words == "" {
		return ""
	}
	if gloss := kinds.Of(job.Scheduler).Glosses[job.RawState]; gloss != "" {
		words += " (" + gloss + ")"
	}
	return job.Scheduler.Title() + ": " + words
}

var headlines = map[model.State]string{
	model.Errored:   "Will not start",
	model.Failed:    "Failed",
	model.Running:   "Running",
	model.Suspended: "Suspended",
	model.Pending:   "Waiting",
	model.Held:      "Held",
	model.Completed: "Completed",
	model.Cancelled: "Cancelled",
	model.Unknown:   "Unknown",
}

func (r *report) summarize(state model.State, why string) {
	if state == model.Unknown && why == "" {
		hasNone := r.job.RawState == ""
		why = pick.If(hasNone, "nothing shows what state it is in", "hpcq cannot tell what its state means")
	}
	r.Summary = headlines[state] + prefixed(": ", why)
}

// say adds a sentence of evidence.
func (r *report) say(format string, args ...any) {
	r.Evidence = append(r.Evidence, capitalized(fmt.Sprintf(format, args...)))
}

// advise adds a next step.
func (r *report) advise(format string, args ...any) {
	r.Next = append(r.Next, capitalized(fmt.Sprintf(format, args...)))
}

// adviseOnCluster adds a next step that takes a command of the cluster's, such as one to submit a job or make a folder.
func (r *report) adviseOnCluster(format string, args ...any) {
	r.advise("%s%s", fmt.Sprintf(format, args...), r.whereToDoIt())
}

// whereToDoIt is a sentence for a user who is not on the cluster, with a space before it.
func (r *report) whereToDoIt() string {
	if r.Place == (backend.Place{}) {
		return ""
	}
	return " Run the commands for this " + r.Place.String() + "."
}

// offer makes a fix the diagnosis's own, if it has none and the job would start after it.
func (r *report) offer(fix model.Fix) {
	if r.Fix == nil && r.judge.After(r.job, fix.Change).Outlook == model.Starts {
		r.Fix = &fix
	}
}

func (r *report) admins() string { return backend.Admins(r.Contact) }

func capitalized(text string) string {
	if strings.HasPrefix(text, "hpcq") {
		return text
	}
	letters := []rune(text)
	letters[0] = unicode.ToUpper(letters[0])
	return string(letters)
}

// prefixed is a part of a sentence that is left out, with its prefix, when text is empty.
func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

func firstFew[T any](items []T, most int) []T { return items[:min(most, len(items))] }
