package gridengine

import (
	"errors"
	"io"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
)

// Trial is the answer of qalter -w v or -w p.
type Trial struct {
	Found bool     // some queue would take the job
	Words []string // why those would not that the job could use
	// NotTried says that the job had started or was held. Grid Engine has then stored the option in the job.
	NotTried bool
	// MissedResource says that some place lacked a resource. An empty cluster lacks all that hosts measure, too.
	MissedResource bool
}

var jobPrefix = lazy.Compile(`^Job \d+ `)

// ReadTrial reads what qalter -w prints, and fails if that has no verdict.
func ReadTrial(r io.Reader) (Trial, error) {
	var trial Trial
	var notes []string
	lines := text.NewLines(r)
	for lines.NextContent() {
		verdict, isVerdict := strings.CutPrefix(lines.Text, "verification: ")
		if isVerdict {
			trial.Found = strings.HasPrefix(verdict, "found")
			trial.NotTried = strings.Contains(verdict, "already running")
			trial.Words = condense(notes)
			return trial, nil
		}
		trial.MissedResource = trial.MissedResource || strings.Contains(lines.Text, "unknown resource")
		if !strings.Contains(lines.Text, "hard queue list") {
			notes = append(notes, jobPrefix.ReplaceAllString(lines.Text, ""))
		}
	}
	return trial, errors.Join(errors.New("it gave no verdict"), lines.Err())
}
