package diagnose

import (
	"cmp"

	"hpcq/parse/model"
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
