package saved

import (
	"errors"
	"io"

	"hpcq/parse"
)

// maxStream is how much of a pipe is read to find its end. A file of any size is sought in.
const maxStream = 256 << 20

// Tail reads through to its input and remembers the end, in case that turns out to be a job's log.
type Tail struct {
	input io.Reader
	size  int
	last  []byte
}

// NewTail keeps the last size bytes of input.
func NewTail(input io.Reader, size int) *Tail { return &Tail{input: input, size: size} }

func (t *Tail) Read(p []byte) (int, error) {
	n, err := t.input.Read(p)
	t.last = append(t.last, p[:n]...)
	if len(t.last) > 2*t.size { // in place, since a slice that only slid on would be allocated again and again
		t.last = append(t.last[:0], t.end()...)
	}
	return n, err
}

func (t *Tail) end() []byte { return t.last[max(0, len(t.last)-t.size):] }

// RefuseLongTable looks ahead, before anything is read.
func (t *Tail) RefuseLongTable() (err error) {
	t.input, err = parse.RefuseLongTable(t.input)
	return err
}

// SoFar is the end of what has been read.
func (t *Tail) SoFar() string { return string(t.end()) }

// End reads on to the end of the input, and returns that.
func (t *Tail) End() (string, error) {
	if file, canSeek := t.input.(io.Seeker); canSeek {
		// It fails for a pipe or a short file, which are then read through.
		if _, err := file.Seek(-int64(t.size), io.SeekEnd); err == nil {
			t.last = nil
		}
	}
	read, err := io.Copy(io.Discard, io.LimitReader(t, maxStream+1))
	if read > maxStream {
		return "", errors.New("hpcq reads up to 256 MiB of a log from a pipe; give its file, or only its end")
	}
	return t.SoFar(), err
}
