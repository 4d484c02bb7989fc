package slurm

import (
	"cmp"
	"io"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// maxSubjectLines is how many lines the subject of a mail may be wrapped into.
const maxSubjectLines = 3

// mailSubject is all that Slurm's mail says. A mail program or its reader may have put words around it.
var mailSubject = lazy.Compile(`(?:Slurm|SLURM) (?:Array Task |Array Summary )?Job_id=(\d+(?:_\d+|_\*)?)` +
	`(?: \(\d+\))? Name=(.*?) (Began|Ended|Failed|Requeued|Invalid dependency|Reached (?:\d+% of )?time limit)\b` +
	`(?:, Queued time [\d:-]+|, Run time ([\d:-]+))?(?:, ([A-Z_]{6,}|Mixed))?` +
	`(?:, ExitCode (\d+)|, (?:ExitCode|MaxSignal|MaxExitCode) \[[\d-]+\])?(?:, with requeued tasks)?`)

// findMail finds the subject of a mail that Slurm sent of a job.
func findMail(passage saved.Passage) (saved.Block, bool) {
	lines := passage.Lines
	if len(lines) == 0 || !strings.Contains(lines[0], "Job_id=") {
		return saved.Block{}, false
	}
	block := saved.Block{Name: "Slurm's mail", Read: readMail, Whole: "sacct -j ID"}
	for length := 1; length <= min(len(lines), maxSubjectLines); length++ {
		subject := mailSubject.FindString(text.Collapsed(strings.Join(lines[:length], " ")))
		startsOnFirst := length == 1 || !strings.Contains(lines[length-1], "Job_id=")
		if !startsOnFirst {
			break
		}
		if len(subject) > len(block.Text) {
			block.Text, block.Lines = subject, length
		}
	}
	if block.Lines == 0 {
		return saved.Block{}, false
	}
	if array, isSummary := strings.CutSuffix(mailSubject.FindStringSubmatch(block.Text)[1], "_*"); isSummary {
		block.Doubt = "it sums up array " + array + ", and does not say how each task ended"
		block.Whole = "sacct -j " + array
	}
	return block, true
}

func readMail(r io.Reader, zone *time.Location, out *model.Listing) error {
	subject, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	parts := mailSubject.FindStringSubmatch(string(subject))
	if parts == nil {
		return out.Skip(string(subject))
	}
	event, state, exit := parts[3], parts[5], parts[6]
	rec := record{fieldID: parts[1], fieldName: parts[2], fieldElapsed: parts[4]}
	rec[fieldState] = cmp.Or(state, stateAt(event))
	if exit != "" {
		rec[fieldExit] = exit + ":0"
	}
	if event == "Invalid dependency" {
		rec[fieldReason] = "DependencyNeverSatisfied"
	}
	jobs := ledger{builder: newBuilder(zone), out: out}
	return jobs.add(&rec)
}

// stateAt is that of a job when Slurm mails an event. It is empty for "Ended", which any end may be.
func stateAt(event string) string {
	switch event {
	case "Ended":
		return ""
	case "Failed":
		return "FAILED"
	case "Requeued":
		return "REQUEUED"
	case "Invalid dependency":
		return "PENDING"
	case "Reached time limit":
		return "TIMEOUT"
	}
	return "RUNNING"
}
