package judge

import (
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// After judges a job as it would be once a change is made.
func (j *Judge) After(job *model.Job, change model.Change) Ruling {
	if !change.Action.Amends() {
		return j.weigh(jobAfter(job, change), j.request(job))
	}
	return j.amended(job, func(ask rules.Ask) rules.Ask { return ask.After(change) })
}

// AfterRewrite judges a job as it would be once its scheduler has taken an amendment in that way.
func (j *Judge) AfterRewrite(job *model.Job, to model.Amendment, rewrite rules.Rewrite) Ruling {
	return j.amended(job, func(ask rules.Ask) rules.Ask { return ask.Amended(to, rewrite.Pieces) })
}

func (j *Judge) amended(job *model.Job, amend func(rules.Ask) rules.Ask) Ruling {
	request := j.blind(unseenRequest)
	if ask := j.AskOf(job); ask != nil {
		request = j.Request(amend(*ask))
	}
	// The components of a heterogeneous job start together or not at all.
	for _, other := range j.waiting().Of(job.Base) {
		if other.Shape == model.Component && !other.Overlaps(job) {
			request = slices.MaxFunc([]Ruling{request, j.ownRequest(other)}, compareHope)
		}
	}
	cleared := jobAfter(job, model.Change{Action: model.Edit})
	ruling := j.weigh(cleared, request)
	// What the rules do not account for now, they cannot show a change to settle.
	if cleared.Cause == model.NoCause && slices.ContainsFunc(j.Job(job).Obstacles, restsOnWord) {
		return ruling.with(Unseen{rules.Unseen{What: "whether this settles what the scheduler has against it"}})
	}
	return ruling
}

// restsOnWord reports whether only the scheduler's word shows the obstacle to matter.
func restsOnWord(obstacle Obstacle) bool {
	_, isRejection := obstacle.(Rejected)
	word, isWord := obstacle.(Word)
	return isRejection || isWord && word.Means != model.Starts
}
