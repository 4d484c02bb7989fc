package shell

import (
	"context"
	"errors"
	"io"
	"strings"
)

const (
	// The most that is held in memory of a command's stderr, or of a short stdout.
	maxHeld = 4 << 20
	// What a command may print after its reader has had enough.
	maxTrailing = 1 << 20
)

// Output runs a command whose output is short, and returns it.
func Output(ctx context.Context, sh Shell, cmd Command) (string, Result, error) {
	return outputUpTo(ctx, sh, cmd, maxHeld)
}

func outputUpTo(ctx context.Context, sh Shell, cmd Command, most int64) (string, Result, error) {
	var out []byte
	result, err := sh.Run(ctx, cmd, func(r io.Reader) (err error) {
		out, err = io.ReadAll(io.LimitReader(r, most))
		return err
	})
	return string(out), result, err
}

// consume reports whether the whole output was read, in which case the command's own verdict is worth waiting for.
func consume(stdout io.Reader, read func(io.Reader) error) (bytes int64, whole bool, err error) {
	counted := &countingReader{Reader: stdout}
	err = read(counted)
	if err == nil && !counted.ended {
		err = counted.discardRest()
	}
	return counted.bytes, counted.ended, err
}

type countingReader struct {
	io.Reader
	bytes int64
	ended bool
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.bytes += int64(n)
	r.ended = errors.Is(err, io.EOF)
	return n, err
}

func (r *countingReader) discardRest() error {
	_, err := io.CopyN(io.Discard, r, maxTrailing)
	if err == nil {
		return errors.New("it goes on printing after its answer")
	}
	if r.ended {
		return nil
	}
	return err
}

// cappedBuffer keeps the start of an output that may never end.
type cappedBuffer struct{ text []byte }

func (b *cappedBuffer) Write(p []byte) (int, error) {
	kept := min(len(p), maxHeld-len(b.text))
	b.text = append(b.text, p[:kept]...)
	return len(p), nil
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}
