package diagnose

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"hpcq/parse/model"
)

// report is a Diagnosis being written.
type report struct {
	*Case
	model.Diagnosis
	job     *model.Job
	dialect dialect
}

// Explain puts a Case into words. With only the job to go on it says less, and nothing that it cannot support.
func Explain(c *Case) model.Diagnosis {
	r := &report{Case: c, job: c.Job, dialect: dialects[c.Job.Scheduler]}
	job := c.Job
	r.Diagnosis.Job = job
	r.summarize(job.State, job.Why)
	if own := strings.Trim(job.RawState+", "+job.Reason, ", "); own != "" {
		r.Source = job.Scheduler.Title() + ": " + own
	}
	for _, message := range c.Detail.Errors {
		r.say("Error: %s", message)
	}
	switch {
	case job.State.Waiting():
		r.waiting()
	case job.State.Active():
		r.running()
	default:
		r.ended()
	}
	r.array()
	r.blocked()
	for _, note := range c.Detail.Notes {
		r.say("Scheduler: %s", note)
	}
	r.Evidence = append(r.Evidence, c.Gaps...)
	return r.Diagnosis
}

var leads = map[model.State]string{
	model.Errored: "Will not start", model.Failed: "Failed", model.Running: "Running", model.Suspended: "Suspended",
	model.Pending: "Waiting", model.Held: "Held", model.Completed: "Completed", model.Cancelled: "Cancelled", model.Unknown: "Unknown",
}

func (r *report) summarize(state model.State, why string) {
	if r.Summary = leads[state]; why != "" {
		r.Summary += ": " + why
	}
}

func (r *report) say(format string, args ...any) {
	r.Evidence = append(r.Evidence, sentence(fmt.Sprintf(format, args...)))
}

func (r *report) advise(format string, args ...any) {
	r.Next = append(r.Next, sentence(fmt.Sprintf(format, args...)))
}

func sentence(text string) string {
	letters := []rune(text)
	letters[0] = unicode.ToUpper(letters[0])
	return string(letters)
}

func (r *report) offer(fix model.Fix) {
	if r.Fix == nil {
		r.Fix = &fix
	}
}

func (r *report) admins() string {
	if r.Contact != "" {
		return "the cluster's support (" + r.Contact + ")"
	}
	return "the cluster's admins"
}

func (r *report) running() {
	job := r.job
	if job.Hosts != "" && job.Shape != model.Whole {
		if job.Why == "" {
			r.Summary += " on " + string(job.Hosts)
		} else {
			r.say("It is on %s.", job.Hosts)
		}
	}
	elapsed, timed := job.Elapsed.Get()
	limit, limited := job.Limit.Get()
	switch {
	case job.Shape == model.Whole:
	case timed && limited && elapsed < limit:
		r.say("It has used %s of its %s, so it has at most %s left.", model.Span(elapsed), model.Span(limit), model.Span(limit-elapsed))
	case timed:
		r.say("It has run for %s.", model.Span(elapsed))
	}
	if job.State == model.Suspended {
		r.advise("It keeps its place and goes on when it is resumed. If that takes long, ask %s.", r.admins())
	}
	if r.Detail.Restarts > 0 {
		r.say("It has been restarted %s.", model.Plural(r.Detail.Restarts, "time"))
	}
}

// dialect is how a user asks one scheduler for things.
type dialect struct{ time, gpus, memory, array, workDir, output string }

var pbsDialect = dialect{time: "-l walltime=%s", gpus: "ngpus=%d in its select", memory: "mem=%sB", array: "-J %s", workDir: "cd", output: "-o"}

var dialects = map[model.Scheduler]dialect{
	model.Slurm:      {time: "--time=%s", gpus: "--gpus=%d", memory: "--mem=%s", array: "--array=%s", workDir: "--chdir", output: "--output"},
	model.GridEngine: {time: "-l h_rt=%s", gpus: "-l gpu=%d", memory: "-l h_vmem=%s", array: "-t %s", workDir: "-wd", output: "-o"},
	model.PBS:        pbsDialect,
	model.Torque:     {time: pbsDialect.time, gpus: "gpus=%d in its nodes", memory: "-l mem=%sB", array: "-t %s", workDir: "-d", output: "-o"},
}

func stateAndWhy(job *model.Job) string {
	if job.State == model.Failed {
		return strings.TrimSuffix("failed: "+job.Why, ": ")
	}
	verb := cmp.Or(map[model.State]string{model.Cancelled: "was ", model.Completed: "has "}[job.State], "is ")
	if job.State.Waiting() && job.Cause != model.WaitsForJob && job.Why != "" {
		return verb + job.State.String() + ": " + job.Why
	}
	return verb + job.State.String()
}
