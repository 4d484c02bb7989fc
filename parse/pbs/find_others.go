package pbs

import (
	"strings"

	"al.essio.dev/pkg/shellescape"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
)

var loggedDeletion = lazy.Compile(
	`^[\d/]+ [\d:.]+;\w+;[^;]*Server[^;]*;Job;([^;\s]+);(Job (?:to be )?deleted at request of \S+)$`)

// findLoggedDeletion takes the line of the server's log that says who deleted a job, in the words of its mail.
func findLoggedDeletion(p saved.Passage) (saved.Block, bool) {
	content := lineAt(p.Lines, 0)
	if !strings.Contains(content, ";Job;") {
		return saved.Block{}, false
	}
	found := loggedDeletion.FindStringSubmatch(content)
	if found == nil {
		return saved.Block{}, false
	}
	return saved.Block{
		Lines: 1, Name: "a line of the PBS server's log", Whole: "tracejob ID",
		Text: "PBS Job Id: " + found[1] + "\n" + found[2] + "\n", Read: readMail,
	}, true
}

// findCheckjob names the output of Maui's checkjob, and leaves what follows its heading unread.
func findCheckjob(p saved.Passage) (saved.Block, bool) {
	id, isHeading := strings.CutPrefix(lineAt(p.Lines, 0), "checking job ")
	if !isHeading || idOrUnknown(id) != id || !strings.HasPrefix(lineAt(p.Lines, pastGap(p.Lines, 1)), "State: ") {
		return saved.Block{}, false
	}
	return saved.Block{
		Lines: 1, Name: "checkjob",
		Doubt: "hpcq does not read Maui's checkjob, whose last lines give its reason; " +
			"ask the sender for the output of: qstat -f " + shellescape.Quote(id),
	}, true
}
