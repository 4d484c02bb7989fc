package shell

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"time"
)

// File names a file to read. Where Path turns out to be a folder, the file is in there under Name, if that is set.
type File struct{ Path, Name string }

// Tail is the end of a file, or why it was not read.
type Tail struct {
	Path string
	Text string
	Err  error // names the path
}

const (
	// deadlinePerFile is added to fileDeadline, for a parallel file system on which each look-up is slow.
	deadlinePerFile = 50 * time.Millisecond
	// tailSlack is room for an answer's last line, and for what a file gains while it is read.
	tailSlack = 1 << 20
)

// tailsScript reads one file at a time, so that a hung mount holds one process and not hundreds.
// After each comes a line with the mark, a status, and whether the path was a folder.
const tailsScript = `mark=$1 most=$2; shift 2
tail_of() {
` + expandHome + `	if [ -n "$2" ] && [ -d "$f" ]; then f=$f/$2 folder=true; fi
` + checkFile + `	tail -c "$most" <"$f" || return 1
}
while [ $# -gt 0 ]; do
	folder=false
	tail_of "$1" "$2" 2>/dev/null
	printf '\n%s %s %s\n' "$mark" $? $folder
	shift 2
done`

// ReadTails reads the last most bytes of each file, with one command, and gives a Tail for each in their order.
// If one hangs, those that have answered are kept, and the rest have ErrHung.
func (f Files) ReadTails(ctx context.Context, files []File, most int64) ([]Tail, error) {
	if len(files) == 0 {
		return nil, nil
	}
	mark := rand.Text() // no file can hold it, and so pass for the end of another
	args := []string{mark, strconv.FormatInt(most, 10)}
	for _, file := range files {
		args = append(args, file.Path, file.Name)
	}
	deadline := fileDeadline + time.Duration(len(files))*deadlinePerFile
	cmd := Command{Args: scriptArgs(tailsScript, args...), Env: []string{CLocale}, Timeout: deadline}
	var tails []Tail
	result, err := f.Shell.Run(ctx, cmd, func(out io.Reader) (err error) {
		tails, err = parseTails(out, files, mark, int(most))
		return err
	})
	hung := errors.Is(err, context.DeadlineExceeded)
	switch {
	case err != nil && !hung:
		return nil, err
	case len(tails) < len(files) && !hung:
		reason := cmp.Or(lastLine(result.Stderr), "the answer was cut off")
		return nil, fmt.Errorf("the files could not be read: %s", reason)
	}
	for _, file := range files[len(tails):] {
		tails = append(tails, Tail{Path: file.Path, Err: fmt.Errorf("%s %w", file.Path, ErrHung)})
	}
	return tails, nil
}

// parseTails returns the answers that arrived whole, even with an error.
func parseTails(out io.Reader, files []File, mark string, most int) ([]Tail, error) {
	lines := bufio.NewScanner(out)
	lines.Buffer(nil, most+tailSlack)
	lines.Split(scanWholeLines)
	var tails []Tail
	var text strings.Builder
	for len(tails) < len(files) && lines.Scan() {
		ending, isEnding := strings.CutPrefix(lines.Text(), mark)
		if !isEnding {
			text.Write(lines.Bytes())
			continue
		}
		read := strings.TrimSuffix(text.String(), "\n")
		tails = append(tails, newTail(files[len(tails)], read[max(0, len(read)-most):], ending))
		text.Reset()
	}
	return tails, lines.Err()
}

// scanWholeLines keeps each line's end, and drops a last line that was cut off.
func scanWholeLines(data []byte, _ bool) (advance int, line []byte, err error) {
	length := bytes.IndexByte(data, '\n') + 1
	if length == 0 {
		return 0, nil, nil
	}
	return length, data[:length], nil
}

func newTail(file File, text, ending string) Tail {
	tail := Tail{Path: file.Path}
	var status int
	var wasFolder bool
	_, err := fmt.Sscan(ending, &status, &wasFolder)
	if wasFolder {
		tail.Path = path.Join(file.Path, file.Name)
	}
	switch {
	case readFailures[status] != nil:
		tail.Err = fmt.Errorf("%s %w", tail.Path, readFailures[status])
	case err != nil || status != 0:
		tail.Err = fmt.Errorf("%s could not be read", tail.Path)
	default:
		tail.Text = text
	}
	return tail
}
