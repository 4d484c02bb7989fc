package diagnose

import (
	"cmp"
	"fmt"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/kinds"
)

// notSubmitted explains what a submit command said.
func (r *report) notSubmitted(refusal model.Refusal) {
	r.Log = refusal.Lines
	why := cmp.Or(refusal.Why, refusal.Program+" gave a reason that hpcq does not know")
	switch {
	case refusal.Taken:
		r.Summary = "Submitted, but may not start: " + why
		r.Evidence = append(r.Evidence, refusal.Program+" made the job, and warned of this.")
	case refusal.Unsure:
		r.Summary = "May not have been submitted: " + why
		r.Evidence = append(r.Evidence, refusal.Program+" failed, but a job may have been made all the same.")
	default:
		r.Summary = "Not submitted: " + why
		r.Evidence = append(r.Evidence, refusal.Program+" turned it down, so no job was made and none waits.")
	}
	if refusal.Why == "" {
		r.advise("Go by its own words, above; they may come from a rule of the site's. If they do not help, ask %s.",
			r.admins())
		return
	}
	r.Next = append(r.Next, refusal.Next)
}

// otherSubmissions tells of the jobs that sbatch did take, since the question may be of those.
func (r *report) otherSubmissions(ids []string) {
	r.say("That is of one attempt. The message also shows that sbatch took %s: %s.",
		model.Plural(len(ids), "job"), model.Abridge(ids, 3))
	last := ids[len(ids)-1]
	r.askSenderFor("what became of job "+last, fmt.Sprintf(kinds.Of(model.Slurm).Questions.Fate, last))
}
