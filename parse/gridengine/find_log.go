package gridengine

import (
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
)

const logStamp = `^[\d/-]+ [\d:.]+\|[ \w]+\|[^|]+\|[A-Z]\|`

var (
	// The job's number, where it failed, and why. A job that is no array is logged as task 1, so no task is taken.
	loggedFailure = lazy.Compile(logStamp + `job (\d+)\.\d+ failed on host \S+ general ([\w/ ]+) because: (.+)$`)
	loggedReturn  = lazy.Compile(logStamp + `rescheduling job \d+\.\d+$`)
)

// findLoggedError takes a line of qmaster's messages on a failure that puts a job in error.
func findLoggedError(passage saved.Passage) (saved.Block, bool) {
	lines := pasted(passage.Lines)
	if !strings.Contains(lines.at(0), " failed on host ") {
		return saved.Block{}, false
	}
	parts := loggedFailure.FindStringSubmatch(lines.at(0))
	if parts == nil {
		return saved.Block{}, false
	}
	number, where := parts[1], parts[2]
	// Any other failure puts the queue in error, and the job may then run elsewhere.
	if code := failureCodes[where]; code < failedOutputFile || code > failedWorkDir {
		return saved.Block{}, false
	}
	why, end := lines.errorReason(parts[3], 1)
	mail := []string{"Job " + number + " Set in error state", "failed " + where + " because: " + why}
	return saved.Block{
		Lines: lines.within(end, 1, loggedReturn.MatchString), Name: "qmaster's messages", Whole: "qstat -j ID",
		Text: text.OfLines(mail), Read: readMail,
	}, true
}
