package logtail

import (
	"path"
	"slices"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// Pane shows what is known of the row's log. It reads nothing.
func (f *Follower) Pane(s part.State, row listing.Row, box widget.Box) widget.Pane {
	pane := widget.Pane{Box: box, Title: s.Theme.Title("Log")}
	say := func(text string) widget.Pane {
		pane.Body = remark(s.Theme.Faint, text, box)
		return pane
	}
	if !f.HasLog(s, row) {
		return say(whyNoLog(s, row.Job))
	}
	member := ""
	if row.Fold != nil {
		member = s.Theme.Paint(f.writer.State, model.Printable(f.writer.ID)+" "+f.writer.State.String())
		pane.Title = member
	}
	log := f.known(f.writer)
	awaitsBudget := log != nil && !log.isLocated && !s.Attended
	switch {
	case awaitsBudget && row.Fold != nil && f.last != nil && f.last.shown().isRead:
		log = f.last
		member = model.Printable(log.job.ID) + ", no longer followed"
	case log == nil:
		return say("…")
	case log.locateErr != nil:
		return say("Where it writes could not be found out: " + log.locateErr.Error())
	case awaitsBudget && !f.isBusy:
		return say("To spare the scheduler, this log is looked up in a few minutes, or at any key.")
	case !log.shown().isRead:
		return say("…")
	}
	pane.Title = widget.Join(" · ", member, s.Theme.Title(log.name()))
	pane.Note = s.Theme.Faint(widget.Join(" · ", log.stream(), age(s, log.shown().latest.Written)))
	pane.Body = log.body(s.Theme, box)
	return pane
}

func whyNoLog(s part.State, job *model.Job) string {
	switch {
	case s.Saved:
		return "Saved output holds no logs."
	case job.State.Waiting():
		return "It has not started, so it has no log."
	}
	return "No job of this row is known to have started."
}

func (l *jobLog) name() string {
	if l.shown().path == "" {
		return "Log"
	}
	return model.Printable(path.Base(l.shown().path))
}

func (l *jobLog) stream() string {
	if !l.hasTwoFiles() {
		return ""
	}
	return pick.If(l.showsStderr(), "stderr", "stdout")
}

// age is a time of day where a count of seconds would go stale, since an unattended screen is seldom drawn.
func age(s part.State, written model.Time) string {
	then := written.In(time.Local)
	switch since := s.Now.Sub(then); {
	case !written.Known():
		return ""
	case s.Attended || since > time.Hour:
		return model.Span(max(0, since)) + " ago"
	}
	return then.Format(time.TimeOnly)
}

// body keeps what was read under any trouble, or doubt that the file is the job's.
func (l *jobLog) body(th theme.Theme, box widget.Box) []string {
	file := l.shown()
	if file.lines.isEmpty() {
		return remark(th.Faint, l.whyNoText(), box)
	}
	warning := file.latest.CaveatFor(l.job)
	if file.err != nil {
		warning = "Not up to date: " + file.trouble()
	}
	if warning == "" {
		return file.lines.last(box.TextWidth(), box.Lines())
	}
	above := remark(th.Bold, warning, box)
	return slices.Concat(above, file.lines.last(box.TextWidth(), box.Lines()-len(above)))
}

func (l *jobLog) whyNoText() string {
	file := l.shown()
	switch {
	case file.path == discarded:
		return "The job throws this output away, to /dev/null."
	case isMissing(file.err) && l.job.State == model.Running && l.detail.OutputNote == "":
		return "There is no file yet, or it was moved or deleted: " + file.path
	case isMissing(file.err) && l.job.Live():
		return widget.Join(" ", "There is no file yet.", l.detail.OutputNote, "It will be", file.path)
	case file.err != nil:
		return file.trouble()
	}
	return widget.Join(" ", pick.If(l.job.Live(), "Nothing is written yet.", "The file is empty."), file.latest.Caveat)
}

// remark is words of hpcq's own, cut to the box.
func remark(style func(string) string, text string, box widget.Box) []string {
	wrapped := theme.Wrap(model.Printable(text), box.TextWidth(), "")
	if extra := len(wrapped) - box.Lines(); extra > 0 && box.Lines() > 0 {
		last := box.Lines() - 1
		wrapped = append(wrapped[:last], theme.Cut(strings.Join(wrapped[last:], " "), box.TextWidth()))
	}
	for i, line := range wrapped {
		wrapped[i] = style(line)
	}
	return wrapped
}
