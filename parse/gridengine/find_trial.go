package gridengine

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

var (
	trialVerdict = lazy.Compile(`^verification: (no suitable queues|found (suitable|possible)|job is already running)`)
	// A note that stands alone must have more than the words that prose starts with.
	sureNote = lazy.Compile(`".* because |^(All queues|[Jj]ob) dropped because|` +
		`^\(Collecting of|^(has no|does not).*"`)
	onEmptyOne = lazy.Compile(`^\S*qalter\s+-w\s+v\s`)
)

// findTrial finds what qalter -w prints, and lines of scheduling info that have lost their label.
func findTrial(passage saved.Passage) (saved.Block, bool) {
	lines := pasted(passage.Lines)
	var notes []string
	number, end := "", 0
	for next := 0; ; next, _ = lines.pastGap(end) {
		line := lines.at(next)
		if !noteStart.MatchString(line) || !noteWords.couldSay(line) && !jobPrefix.MatchString(line) {
			break
		}
		note, after := lines.note(line, next+1)
		prefix := jobPrefix.FindString(note)
		own := strings.TrimSpace(strings.TrimPrefix(prefix, "Job"))
		if end == 0 && !sureNote.MatchString(note[len(prefix):]) || end > 0 && own != number {
			break
		}
		notes = append(notes, note[len(prefix):])
		number, end = own, after
	}
	hasVerdict := trialVerdict.MatchString(lines.at(end))
	if hasVerdict {
		notes = append(notes, lines.at(end))
		end++
	}
	// qsub says the same of a job that it only tries, which has a number and yet is in no queue.
	if end == 0 || strings.Contains(passage.Command, "qsub") && (hasVerdict || number != "") {
		return saved.Block{}, false
	}
	block := saved.Block{Lines: end, Name: "qalter -w", Whole: "qstat -j ID", Text: text.OfLines(notes)}
	if !hasVerdict && number == "" {
		block.Name = "part of qstat -j"
	}
	asked := numberIn(passage.Command, trialCommand, detailCommand)
	number = cmp.Or(number, asked)
	block.Read = notesReader(number, number == asked && onEmptyOne.MatchString(passage.Command))
	return block, true
}

// notesReader reads a job's notes, and the verdict under them if there is one.
func notesReader(number string, onEmptyCluster bool) saved.Reader {
	return func(r io.Reader, _ *time.Location, out *model.Listing) error {
		d := newDescription()
		d.partial = true
		d.number = number
		var verdict string
		lines := text.NewLines(r)
		for lines.NextContent() {
			if trialVerdict.MatchString(lines.Text) {
				verdict = lines.Text
				d.set("verification", "", strings.TrimPrefix(verdict, "verification: "), nil)
			} else {
				d.info = append(d.info, lines.Text)
			}
		}
		if err := cmp.Or(lines.Err(), d.finish(out)); err != nil || verdict == "" {
			return err
		}
		detail := &out.Details[len(out.Details)-1]
		detail.Notes = append(detail.Notes, verdict)
		detail.WasTried = true
		if strings.Contains(verdict, "found") {
			detail.Remedy = ""
		}
		weighVerdict(detail.Job, verdict, d.info, onEmptyCluster)
		return nil
	}
}

// weighVerdict revises what was drawn from the notes, which are only of the queues that would not take the job.
func weighVerdict(job *model.Job, verdict string, notes []string, onEmptyCluster bool) {
	// An empty cluster lacks all that hosts measure.
	missesReading := slices.ContainsFunc(notes, func(note string) bool {
		return strings.Contains(note, "unknown resource") || strings.Contains(note, "offers only hl:")
	})
	switch {
	case strings.Contains(verdict, "already running"):
		meaning{model.Unknown, model.NoCause, "is running or on hold"}.apply(job)
	case strings.Contains(verdict, "found"):
		meaning{model.Pending, model.NoCause, "waits to be scheduled, and some queue would take it"}.apply(job)
	case onEmptyCluster && !missesReading && job.Cause != model.NeverFits && job.Cause != model.NotAllowed:
		meaning{model.Pending, model.NeverFits, "no queue would take it, even on an empty cluster"}.apply(job)
	case job.State == model.Unknown:
		meaning{model.Pending, model.NoCause, "no queue would take it when it was tried"}.apply(job)
	}
}
