package merge

import (
	"strings"

	"hpcq/parse/model"
)

// cutMarks end a value that its column cut short. Some commands cut without one.
const cutMarks = "+*"

// hasCutID leaves out a range of tasks that was cut, since its array is known.
func hasCutID(job *model.Job) bool {
	return !job.IsRange() && strings.TrimRight(job.ID, cutMarks) != job.ID
}

// mayBeCutOf reports whether a column may have made short of whole.
func mayBeCutOf(short, whole string) bool {
	if end, lostStart := strings.CutPrefix(short, "..."); lostStart {
		return strings.HasSuffix(whole, end)
	}
	return strings.HasPrefix(whole, strings.TrimRight(short, cutMarks+"."))
}

// differ reports whether two values are both known, and cannot be the same.
func differ(a, b string) bool { return !mayBeCutOf(a, b) && !mayBeCutOf(b, a) }

// whole is the preferred value, unless that is unknown or a part of the other.
func whole(preferred, other string) string {
	kept := func(value string) int { return len(strings.Trim(value, cutMarks+".")) }
	if preferred == "" || mayBeCutOf(preferred, other) && kept(other) > kept(preferred) {
		return other
	}
	return preferred
}

// areStrangers reports whether two jobs of one number are different jobs, as on two clusters. A name alone may have
// been changed, a user alone disguised by the sender, and a time of submission alone renewed by a requeue.
func areStrangers(a, b *model.Job) bool {
	cameApart := a.Submitted.Known() && b.Submitted.Known() && a.Submitted != b.Submitted
	otherName, otherUser := differ(a.Name, b.Name), differ(a.User, b.User)
	return otherName && otherUser || cameApart && (otherName || otherUser) || differ(serverOf(a), serverOf(b))
}

func serverOf(job *model.Job) string {
	if job.Scheduler.Family() != model.PBS {
		return ""
	}
	_, server, _ := strings.Cut(job.ID, ".")
	return server
}
