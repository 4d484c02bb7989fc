package slurm

import (
	"cmp"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// ledger adds the rows of a table to a listing, and folds each step ("12.batch") into the job above it.
type ledger struct {
	*builder
	out *model.Listing
	// fromSacct says that exit codes are sacct's, which before 25.11 takes 128 off those that have it.
	fromSacct bool

	job   *model.Job // the last one added, while its steps may follow
	rowID string     // its id as its row has it
	steps []step
	// straySteps counts those that followed no row of their job.
	straySteps     int
	firstStrayStep string
	// cutIDs counts the jobs of each id that sacct cut short.
	cutIDs map[string]int
}

func (l *ledger) add(rec *record) error {
	if isStepID(rec[fieldID]) {
		id, name, _ := strings.Cut(rec[fieldID], ".")
		if l.owns(id) {
			l.steps = append(l.steps, readStep(name, rec, l.job, l.zone))
		} else {
			l.noteStrayStep(rec)
		}
		return nil
	}
	l.close()
	l.rowID = rec[fieldID]
	if isCutID(rec[fieldID]) && text.Digits(rec[fieldRawID]) {
		rec[fieldID] = rec[fieldRawID] // Slurm takes that for the task as well
	}
	var job model.Job
	if !l.build(rec, &job) {
		return l.out.Skip(cmp.Or(rec[fieldID], rec[fieldName]))
	}
	if isCutID(job.ID) {
		l.keepApart(&job)
	}
	if !job.State.Ended() {
		job.CPUTime = model.Opt[time.Duration]{} // sacct shows 0 until the job ends
	}
	if l.fromSacct {
		doubtExit(&job)
	}
	before := len(l.out.Jobs)
	err := l.out.Add(&job)
	if len(l.out.Jobs) > before {
		l.job = l.out.Jobs[before]
	}
	return err
}

func isStepID(id string) bool {
	_, name, _ := strings.Cut(id, ".")
	return name != "" && name[0] != '.' // a long range is cut short with "..."
}

// close finishes the last job. It must follow the last row.
func (l *ledger) close() {
	if l.job != nil {
		foldSteps(l.job, l.steps)
	}
	l.job = nil
	l.steps = l.steps[:0]
}

// doubtExit marks an exit code from which sacct may have taken 128.
func doubtExit(job *model.Job) {
	if code := job.ExitCode.Or(0); job.Cause == model.BadExit && code > 0 && code < model.SignalExit {
		job.ExitMayBeHigher = true
		job.Why = model.EitherExitPhrase(code)
	}
}
