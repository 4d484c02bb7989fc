package parse

import (
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/gridengine"
	"hpcq/parse/internal/message"
	"hpcq/parse/model"
)

// doubtStates takes back the states that the message as a whole does not bear out.
func (p *Picture) doubtStates(out *model.Listing) {
	for _, detail := range out.Details {
		if !p.HasRecord(detail.Job) {
			gridengine.DoubtWait(detail)
		}
	}
	for _, cancel := range p.Message.Cancels {
		p.doubtCancelled(cancel, out.Jobs)
	}
}

// doubtCancelled is for the jobs that a command cancels, and that a listing below it lacks.
// They may have ended by themselves first, so how they ended stays unknown.
func (p *Picture) doubtCancelled(cancel message.Cancel, jobs []*model.Job) {
	gone := map[string]bool{}
	for _, id := range cancel.IDs {
		gone[withoutServer(id)] = true
	}
	isListedLater := false
	for _, part := range p.Message.Parts {
		isBelow := part.Quoted == cancel.Quoted && part.First > cancel.Line
		if !isBelow && part.Quoted >= cancel.Quoted {
			continue
		}
		isOfQueue := slices.Contains([]string{"squeue", "qstat", "qstat -a", "qstat -s"}, part.Name)
		isListedLater = isListedLater || isOfQueue && !part.IsCut && part.Listing.Unreadable == 0
		for _, job := range part.Listing.Jobs {
			delete(gone, job.Base)
			delete(gone, withoutServer(job.ID))
		}
	}
	if !isListedLater {
		return
	}
	for _, job := range jobs {
		isInQueue := job.State.Waiting() || job.State.Active()
		if isInQueue && (gone[job.Base] || gone[withoutServer(job.ID)]) {
			const format = "it was %s, but line %d cancels it, and a later listing lacks it"
			job.Why = fmt.Sprintf(format, job.State, cancel.Line)
			job.State, job.Cause = model.Unknown, model.Vanished
			job.RawState, job.Reason = "", ""
		}
	}
}

// withoutServer leaves the task in an id of Grid Engine's, which also follows a dot.
func withoutServer(id string) string {
	number, rest, _ := strings.Cut(id, ".")
	if strings.Trim(rest, "0123456789-:,") == "" {
		return id
	}
	return number
}
