package pbs

import (
	"strings"

	"hpcq/parse/model"
)

var throttled = meaning{model.Pending, model.Throttled, "runs only a few tasks at a time"}

func setHold(job *model.Job, r *record) {
	comment := r.get("comment")
	// The server makes a job wait for another by a system hold. One that an admin placed has the plain substate,
	// and may stand beside a dependency that was met long ago.
	byAdmin := r.get("substate") == substateHeld && !r.torque
	if byAdmin && strings.Contains(r.get("Hold_Types"), "s") {
		job.Depends = ""
	}
	waitsForJob := r.get("substate") == substateDependency || job.Depends != ""
	job.Holds = readHolds(r.get("Hold_Types"))
	if waitsForJob {
		job.Holds &^= model.SystemHold
	}
	// Torque has no letter for the hold that keeps an array within its slot limit.
	beyondSlotLimit := job.Shape == model.Task && r.has("Hold_Types") && r.get("Hold_Types") == ""
	switch {
	case strings.Contains(comment, "too many failed attempts"):
		meaning{model.Errored, model.LaunchFailed, "held after too many failed starts"}.apply(job)
		job.Reason = comment
	case job.Holds.NeedAdmin():
		meaning{model.Held, model.AdminHold, "held by an admin or the server"}.apply(job)
		job.Reason = comment
	case job.Holds == model.OwnerHold:
		meaning{model.Held, model.UserHold, "held by " + holder(job, r)}.apply(job)
	case waitsForJob:
		meaning{model.Held, model.WaitsForJob, job.Depends.Phrase()}.apply(job)
	case beyondSlotLimit:
		throttled.apply(job)
	default:
		meaning{model.Held, model.UserHold, "on hold"}.apply(job)
	}
}

var holdLetters = map[rune]model.Holds{'u': model.OwnerHold, 'o': model.OperatorHold, 's': model.SystemHold}

func readHolds(letters string) model.Holds {
	var holds model.Holds
	for _, letter := range letters {
		holds |= holdLetters[letter]
	}
	return holds
}

// holder says who placed a user hold, which an admin may do too.
func holder(job *model.Job, r *record) string {
	rest, signed := strings.CutPrefix(r.get("comment"), "Job held by ")
	name, _, _ := strings.Cut(rest, " ")
	heldSinceSubmitted := r.get("etime") == "" && !r.partial
	switch {
	case signed && name != job.User:
		return name
	case signed || heldSinceSubmitted:
		return "its owner"
	}
	return "its owner or an admin"
}
