package shell

import (
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"sync"
	"time"

	"hpcq/internal/pick"
)

// coding is what the host does to a command's stdout before awk cuts it into frames.
type coding struct {
	gzip bool
	// base64 is for an awk that ends a line at a NUL, as BusyBox's and old mawks do.
	base64 bool
}

// The codings to try, the best first.
var (
	plainCodings = []coding{{}, {base64: true}}
	allCodings   = append([]coding{{gzip: true}, {gzip: true, base64: true}}, plainCodings...)
)

// filter is the coding as a line for sh. The variable GZIP would be taken as options.
func (c coding) filter() string {
	switch {
	case c.gzip && c.base64:
		return "unset GZIP; gzip -c | base64"
	case c.gzip:
		return "unset GZIP; gzip -c"
	case c.base64:
		return "base64"
	}
	return "cat"
}

var errDamaged = &LinkError{Err: errors.New("the answer was cut or garbled on its way from the host; try again")}

// decoder undoes a coding. It fails with errDamaged, or with whatever ended the coded stream.
type decoder struct {
	coded   *notingReader
	decoded func() (io.Reader, error)
}

func (c coding) decode(stream io.Reader) io.Reader {
	coded := &notingReader{Reader: stream}
	// Reading gzip's header waits for the command, so it is left to the first Read.
	return decoder{coded, sync.OnceValues(func() (io.Reader, error) {
		var reader io.Reader = coded
		if c.base64 {
			reader = base64.NewDecoder(base64.StdEncoding, reader)
		}
		if c.gzip {
			return gzip.NewReader(reader)
		}
		return reader, nil
	})}
}

func (d decoder) Read(p []byte) (int, error) {
	decoded, err := d.decoded()
	if err != nil {
		return 0, d.failure()
	}
	n, err := decoded.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = d.failure()
	}
	return n, err
}

func (d decoder) failure() error {
	if d.coded.failure != nil {
		return d.coded.failure
	}
	return errDamaged
}

type notingReader struct {
	io.Reader
	failure error // other than the end
}

func (r *notingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.failure = err
	}
	return n, err
}

// trialScript prints its argument. gzip is first tried on more than that, on the host, where it costs the link nothing.
func (c coding) trialScript() string {
	const bulk = `unset GZIP; last=$(awk 'BEGIN { while (n++ < 10000) print rand(); print "end" }' |
		gzip -1 -c | gzip -d -c | tail -n 1); [ "$last" = end ] && `
	return pick.If(c.gzip, bulk, "") + `printf "$1"`
}

// A gzip that hangs costs this long, for each coding that has it.
const trialDeadline = 3 * time.Second

// chooseCoding has the commands that follow use the first of the codings that brings a sample back unchanged.
// The trial starts at once, beside the first command.
func (s *session) chooseCoding(candidates []coding) {
	const sample, sampleForPrintf = "a\x00b\xff\r\n\n\x00c", `a\000b\377\r\n\n\000c`
	choice := &codingChoice{made: make(chan struct{})}
	s.coding.Store(choice)
	go func() {
		defer close(choice.made)
		for _, candidate := range candidates {
			trial := Command{Args: scriptArgs(candidate.trialScript(), sampleForPrintf), Timeout: trialDeadline}
			var got []byte
			_, err := s.runCoded(context.Background(), trial, candidate, func(r io.Reader) (err error) {
				got, err = io.ReadAll(io.LimitReader(r, maxPayload))
				return err
			})
			if err == nil && string(got) == sample {
				choice.coding = candidate
				return
			}
		}
	}()
}

// codingChoice has its coding once made is closed.
type codingChoice struct {
	made   chan struct{}
	coding coding
}

func (s *session) codingFor(ctx context.Context, cmd Command) (coding, error) {
	if cmd.isShortText {
		return coding{}, nil
	}
	watch := stopwatchOf(ctx)
	watch.hold()
	defer watch.release()
	choice := s.coding.Load()
	select {
	case <-choice.made:
		return choice.coding, nil
	case <-ctx.Done():
		return coding{}, context.Cause(ctx)
	}
}
