package detail

import (
	"context"
	"errors"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

// How much of the end of a log is kept. The pager has the rest.
const outputTail = 128 << 10

// output is the end of a job's stdout or stderr.
type output struct {
	stderr bool
	loaded bool
	err    error
	tail   scheduler.Output
	latest scheduler.Output // the last part that was read

	linkErr error // of the last read, which leaves the rest as it was
	drops   int   // reads in a row that the link has failed
}

// readOutput reads what is new, and goes on doing so while the job lives.
func (p *Pane) readOutput() part.Request {
	cluster, detail, stderr, latest := p.cluster, p.writer(), p.output.stderr, p.output.latest
	p.stopReading()
	return p.reading.Fetch(func(ctx context.Context) part.Finish {
		chunk, err := cluster.OutputAfter(ctx, detail, stderr, latest, outputTail)
		return func(s part.State) part.Request { return p.showOutput(s, chunk, err) }
	})
}

func (p *Pane) stopReading() {
	p.reading.Drop()
	p.nextRead.Drop()
}

func (p *Pane) showOutput(s part.State, chunk scheduler.Output, err error) part.Request {
	if changed := p.output.add(chunk, err); changed {
		p.texts[Output].Outdate()
	}
	readAgain := func(part.State) part.Request { return p.readOutput() }
	if scheduler.LinkStateOf(err) == scheduler.LinkDropped {
		return p.nextRead.After(scheduler.ReconnectPause(p.output.drops), readAgain)
	}
	// A file that hangs is not asked again, since each try would leave a process stuck on it.
	unreadable := err != nil && !errors.Is(err, scheduler.ErrNoOutputYet)
	if unreadable || !p.row.Job.Live() || p.group != nil {
		return nil
	}
	pause := pick.If(s.Attended, time.Second, 5*time.Second)
	return p.nextRead.After(pause, readAgain)
}

// switchStream goes to the Output tab or, once there, to the other stream.
func (p *Pane) switchStream(part.State) part.Request {
	stderr := p.output.stderr
	if p.tab == Output {
		stderr = !stderr
	}
	p.restartOutput(stderr)
	p.tab = Output
	return p.fetchTab()
}

// restartOutput forgets what has been read, for another file to take its place.
func (p *Pane) restartOutput(stderr bool) {
	p.stopReading()
	p.output = output{stderr: stderr}
	p.texts[Output].Outdate()
	p.texts[Output].Follow = true
}

// end is the offset in the file after the last byte read.
func (o *output) end() int64 { return o.tail.Offset + int64(len(o.tail.Text)) }

// add takes a chunk in, and reports whether that changed anything.
func (o *output) add(chunk scheduler.Output, err error) bool {
	if scheduler.LinkStateOf(err) != scheduler.LinkUp {
		o.linkErr = err
		o.drops++
		return true
	}
	wasCutOff := o.linkErr != nil
	o.latest, o.linkErr, o.drops = chunk, nil, 0
	continues := o.loaded && o.err == nil && !chunk.Replaced && chunk.Offset == o.end()
	if continues && err == nil && chunk.Text == "" && chunk.Caveat == o.tail.Caveat {
		return wasCutOff
	}
	if continues {
		chunk.Text = o.tail.Text + chunk.Text
		chunk.Offset = o.tail.Offset
	}
	if extra := len(chunk.Text) - outputTail; extra > 0 {
		chunk.Text = chunk.Text[extra:]
		chunk.Offset += int64(extra)
	}
	o.tail, o.err, o.loaded = chunk, err, true
	return true
}

func (o *output) title(following bool) string {
	stream := pick.If(o.stderr, "stderr", "stdout")
	switch link := scheduler.LinkStateOf(o.linkErr); {
	case link == scheduler.LinkDropped:
		stream += ", reconnecting"
	case link == scheduler.LinkRefused:
		stream += ", not connected"
	case following:
		stream += ", following"
	}
	return model.Printable(widget.Join(" · ", stream, o.tail.Path))
}

// caveat stays above the text, however far that is scrolled.
func (o *output) caveat(width int) []string {
	var lines []string
	if o.linkErr != nil {
		lines = paragraph("Not up to date: "+o.linkErr.Error(), width)
	}
	if o.tail.Caveat != "" && o.err == nil {
		lines = append(lines, paragraph(o.tail.Caveat, width)...)
	}
	return lines
}

// keepingPaths is the newer detail of a job, with the older one's paths if the scheduler has forgotten them since.
func keepingPaths(newer, older model.Detail) model.Detail {
	wereRecorded := older.Stdout != "" && older.OutputOrigin == "" && !older.Job.State.Waiting()
	areLost := newer.Stdout == "" || newer.OutputOrigin != ""
	if wereRecorded && areLost && older.Job.ID == newer.Job.ID {
		newer.Stdout, newer.StdoutName = older.Stdout, older.StdoutName
		newer.Stderr, newer.StderrName = older.Stderr, older.StderrName
		newer.OutputOrigin, newer.OutputNote = "", ""
	}
	return newer
}

// A tail that starts within a line loses the rest of that line, unless it is longer than this.
const maxBrokenLine = 4096

func (o *output) lines(width int) []string {
	text := o.tail.Text
	switch {
	case !o.loaded:
		return paragraph("Reading…", width)
	case o.err != nil:
		return paragraph(o.err.Error(), width)
	case text == "":
		return paragraph("The file is empty.", width)
	case o.tail.Offset == 0:
		return listing.LogLines(text, width)
	}
	firstWholeLine := strings.IndexByte(text[:min(len(text), maxBrokenLine)], '\n') + 1
	skipped := "… the first " + model.Bytes(o.tail.Offset).String() + " are not shown; the pager has them all"
	return append(paragraph(skipped, width), listing.LogLines(text[firstWholeLine:], width)...)
}
