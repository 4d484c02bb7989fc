package message

import (
	"strings"

	"hpcq/internal/lazy"
)

// Cancel is a scancel or qdel that the sender typed.
type Cancel struct {
	Line, Quoted int
	IDs          []string
}

const maxCancels = 100

// cancelCommand has no options, with which it may only send a signal or pick some of the jobs.
var cancelCommand = lazy.Compile(`^(?:scancel|qdel)((?: +\d\S*)+) *$`)

// noteCancel is told of each line that is a command.
func (s *search) noteCancel(l *line) {
	found := cancelCommand.FindStringSubmatch(s.command)
	if found != nil && len(s.message.Cancels) < maxCancels {
		ids := strings.Fields(strings.ReplaceAll(found[1], ",", " "))
		s.message.Cancels = append(s.message.Cancels, Cancel{Line: l.number, Quoted: l.depth, IDs: ids})
	}
}
