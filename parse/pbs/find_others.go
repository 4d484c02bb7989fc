package pbs

import (
	"strings"

	"al.essio.dev/pkg/shellescape"

	"hpcq/parse/internal/saved"
)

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
