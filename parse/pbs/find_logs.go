package pbs

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
)

var (
	serverLogLine  = lazy.Compile(`^[\d/]+ [\d:.]+;\w+;[^;]*Server[^;]*;Job;([^;\s]+);(.+)$`)
	loggedDeletion = lazy.Compile(`^Job (?:to be )?deleted at request of \S+$`)
	loggedExit     = lazy.Compile(`^Exit_status=(-?\d+)(?: resources_used\.\w+=\S+)*$`)
	// traceLine has the letter of the log that it is from, and the message.
	traceLine = lazy.Compile(`^\d\d/\d\d/\d{4} [\d:.]+\s+([SLMA])\s+(.+)$`)
)

// endsJob reports whether a message of the server's log, which has the words of its mail, shows that a job is over.
// After most negative statuses the job may run again.
func endsJob(message string) bool {
	found := loggedExit.FindStringSubmatch(message)
	if found == nil {
		return loggedDeletion.MatchString(message)
	}
	exit := text.Int(found[1]).Or(-1)
	_, mayBeLimit := torqueExits[exit]
	return exit >= 0 || exit < exitNodeLost || mayBeLimit
}

// findLoggedDeletion takes the line of the server's log that says who deleted a job.
// The line with its status is left: apart from this one, it would pass for a failure.
func findLoggedDeletion(p saved.Passage) (saved.Block, bool) {
	content := lineAt(p.Lines, 0)
	if !strings.Contains(content, ";Job;") {
		return saved.Block{}, false
	}
	found := serverLogLine.FindStringSubmatch(content)
	if found == nil || !loggedDeletion.MatchString(found[2]) {
		return saved.Block{}, false
	}
	return saved.Block{
		Lines: 1, Name: "a line of the PBS server's log", Whole: "tracejob ID",
		Text: "PBS Job Id: " + found[1] + "\n" + found[2] + "\n", Read: readMail,
	}, true
}

// findTrace takes the output of tracejob, and reads what the server logged of the job's end.
func findTrace(p saved.Passage) (saved.Block, bool) {
	id, isHeading := strings.CutPrefix(lineAt(p.Lines, 0), "Job: ")
	at := pastGap(p.Lines, 1)
	if !isHeading || idOrUnknown(id) != id || !traceLine.MatchString(lineAt(p.Lines, at)) {
		return saved.Block{}, false
	}
	var ends []string
	var others []int
	for {
		found := traceLine.FindStringSubmatch(lineAt(p.Lines, at))
		if found == nil {
			break
		}
		start := at
		log := found[1]
		var message string
		message, at = withTracedRest(found[2], p.Lines, at+1)
		if log == "S" && (endsJob(message) || spoilsSuccess(message, ends)) {
			ends = append(ends, message)
			continue
		}
		if log == "S" && strings.HasPrefix(message, "Job Run at request") {
			ends = nil // those were of an earlier run
		}
		for line := start; line < at; line++ {
			others = append(others, line)
		}
	}
	block := saved.Block{Lines: at, Name: "tracejob", Whole: wholeEndedJob}
	if len(ends) == 0 {
		block.Whole = wholeJob
		block.Doubt = "hpcq reads only how a job ended from tracejob, and this does not show that"
		return block, true
	}
	block.Text, block.Read, block.Foreign = "PBS Job Id: "+id+"\n"+text.OfLines(ends), readMail, others
	return block, true
}

// spoilsSuccess reports whether a message says that the output of a job that ended well was lost.
// After a failure, that would hide the cause.
func spoilsSuccess(message string, ends []string) bool {
	isSuccess := func(end string) bool { return strings.HasPrefix(end, "Exit_status=0") }
	return message == "Post job file processing error" && slices.ContainsFunc(ends, isSuccess)
}

// withTracedRest adds the lines onto which tracejob wrapped a message, and returns the line below them.
func withTracedRest(message string, lines []string, at int) (string, int) {
	const mostLines, stampWidth = 40, len("12/31/2026 12:00:00")
	for limit := at + mostLines; at < limit && lineAt(lines, at) != ""; at++ {
		isRest := indentOf(lines[at]) > stampWidth || strings.HasPrefix(lineAt(lines, at), "resources_used.")
		if !isRest || traceLine.MatchString(lineAt(lines, at)) {
			break
		}
		message += " " + lineAt(lines, at)
	}
	return text.Collapsed(message), at
}
