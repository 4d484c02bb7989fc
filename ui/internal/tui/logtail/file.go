package logtail

import (
	"errors"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

// file is what has been read of a job's stdout or stderr.
type file struct {
	path   string
	latest scheduler.Output // the last part that was read
	lines  lines
	isRead bool
	err    error // of the last read
}

// take notes the result of a read, and reports whether that brought new text.
func (f *file) take(chunk scheduler.Output, err error) bool {
	if isMissing(err) {
		*f = file{} // a file that appears later is a new one
	}
	f.isRead, f.err = true, err
	if chunk.Path != "" {
		f.path = chunk.Path
	}
	if err != nil {
		return false
	}
	end := f.latest.Offset + int64(len(f.latest.Text))
	if chunk.Replaced {
		f.lines = lines{}
		f.lines.close("… the file was replaced")
		end = 0
	}
	if chunk.Offset > end {
		f.lines.addAfterGap(model.Bytes(chunk.Offset-end), chunk.Text)
	} else {
		f.lines.add(chunk.Text)
	}
	f.latest = chunk
	return chunk.Text != ""
}

// hasFailed reports whether reading it again soon would be in vain, or do harm.
func (f *file) hasFailed() bool { return f.err != nil && !isMissing(f.err) && !f.isNowhere() }

// trouble puts a drop first, since the pane may have room for only a line.
func (f *file) trouble() string {
	if scheduler.LinkStateOf(f.err) == scheduler.LinkDropped {
		return "reconnecting; " + f.err.Error()
	}
	return f.err.Error()
}

// isNowhere reports whether the job has no such file, as when it is interactive or throws the output away.
func (f *file) isNowhere() bool { return f.isRead && (f.path == "" || f.path == discarded) }

const discarded = "/dev/null"

func isMissing(err error) bool { return errors.Is(err, scheduler.ErrNoOutputYet) }
