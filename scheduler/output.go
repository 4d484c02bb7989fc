package scheduler

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/diagnose"
	"hpcq/scheduler/internal/shell"
)

// Output is a part of a job's stdout or stderr.
type Output struct {
	Path   string
	Text   string
	Offset int64 // where Text starts in the file
	// Caveat says, in sentences, why the file may not be the job's. Whatever shows the file shows this too.
	Caveat string
	// Replaced says that the file is no longer the one that was read before, so Text does not follow on from that.
	Replaced bool
	// Written is when the file was last written, by the clock of its file system.
	Written model.Time

	last string // the bytes up to the end of Text, by which the file is known again
}

// ErrNoOutputYet marks an output file that does not exist.
var ErrNoOutputYet = shell.ErrNoFile

// ErrNotStarted marks the error of a pager or a shell that never got to run.
var ErrNotStarted = shell.ErrNotStarted

// Output reads a job's stdout or stderr from an offset on. Of more than most bytes, it reads the last most.
// If the link drops on the way, the error comes with the Text that had arrived.
func (c *Cluster) Output(ctx context.Context, detail model.Detail, stderr bool, from, most int64) (Output, error) {
	if pick.If(stderr, detail.Stderr, detail.Stdout) == "" && detail.OutputNote != "" {
		stream := pick.If(stderr, "stderr", "stdout")
		return Output{}, fmt.Errorf("no file is known for the job's %s. %s", stream, detail.OutputNote)
	}
	chunk, path, err := diagnose.ReadOutput(ctx, c.backend, detail, stderr, from, most)
	c.runs.sawWrite(detail.Job, model.Time(chunk.Written))
	caveat := detail.OutputCaveat(stderr)
	switch {
	case !errors.Is(err, shell.ErrNoFile):
	case detail.Job.State.Waiting():
		err = fmt.Errorf("%w: the job has not started", err)
	case detail.OutputNote+caveat != "":
		err = fmt.Errorf("%w. %s", err, strings.TrimSpace(detail.OutputNote+" "+caveat))
	}
	return Output{
		Path: path, Text: chunk.Text, Offset: chunk.Offset, Caveat: caveat, Written: model.Time(chunk.Written),
		last: lastBytes(chunk.Text),
	}, err
}

// CaveatFor is the Caveat or, without one, what the time of the last write says against the file being the job's.
// A job that has yet to open its file, or whose output is delivered at its end, may find an earlier run's there.
func (o Output) CaveatFor(job *model.Job) string {
	if o.Caveat != "" || !o.Written.Known() {
		return o.Caveat
	}
	return model.Detail{StdoutDoubt: backend.TimeDoubt(job, o.Path, o.Written.In(time.UTC))}.OutputCaveat(false)
}

// OutputAfter reads what follows an earlier Output, or at most its last most bytes. If the file has been replaced or
// written anew, it reads the new one. A file's size and inode do not show that, so it reads a little of it again.
func (c *Cluster) OutputAfter(
	ctx context.Context, detail model.Detail, stderr bool, earlier Output, most int64,
) (Output, error) {
	overlap := int64(len(earlier.last))
	from := earlier.Offset + int64(len(earlier.Text)) - overlap
	output, err := c.Output(ctx, detail, stderr, from, most+overlap)
	hasLeapt := output.Offset > from+overlap
	if err != nil && output.Text == "" || hasLeapt {
		return output, err
	}
	if output.Offset >= from {
		known := earlier.last[output.Offset-from:]
		if text, follows := strings.CutPrefix(output.Text, known); follows {
			output.Text = text
			output.Offset = from + overlap
			return output, err
		}
		if err != nil && strings.HasPrefix(known, output.Text) {
			return Output{Path: output.Path}, err // nothing new had arrived
		}
	}
	output, err = c.Output(ctx, detail, stderr, 0, most)
	output.Replaced = true
	return output, err
}

func lastBytes(text string) string {
	const enough = 1024
	return strings.Clone(text[max(0, len(text)-enough):])
}
