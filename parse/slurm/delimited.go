package slurm

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unsafe"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// Separator ends each field in the output that hpcq asks for. Job names can hold any fixed string,
// so the caller draws a new one for each command. It must not start with a digit or dot, or hold a comma.
type Separator string

type column struct {
	option string
	field  field
}

func optionsOf(columns []column) []string {
	options := make([]string, len(columns))
	for i, column := range columns {
		options[i] = column.option
	}
	return options
}

func (s Separator) format(options []string) string {
	return strings.Join(options, ":"+string(s)+",") + ":" + string(s) + recordEnd
}

// recordEnd follows the last separator of a record, which a newline in a job's name cannot imitate.
const recordEnd = "."

// borrowed is text that lasts only until the next record is read. The queue can do with that, since a builder
// copies all that it keeps, and at 100,000 jobs it saves more garbage than the jobs themselves take.
func borrowed(record []byte) string { return unsafe.String(unsafe.SliceData(record), len(record)) }

func copied(record []byte) string { return string(record) }

// split is strings.Split, which is several times slower for cells as short as these.
func (s Separator) split(cells []string, record string) []string {
	start := 0
	for at := 0; at < len(record); at++ {
		if record[at] == s[0] && strings.HasPrefix(record[at:], string(s)) {
			cells = append(cells, record[start:at])
			start = at + len(s)
			at = start - 1
		}
	}
	return append(cells, record[start:])
}

var errNoHeader = errors.New("it printed nothing, not even a header")

// delimited is the layout of output in which a Separator ends every cell.
type delimited struct {
	sep    Separator
	end    string // what follows a record's last separator
	width  int    // cells in a record
	asText func(record []byte) string
	// addedLater is how many columns at the end may be absent, as from output kept from an earlier hpcq's format.
	addedLater int
}

// read calls each for every record after the header. The header proves that an empty answer is an empty queue.
func (d delimited) read(r io.Reader, out *model.Listing, each func(cells []string) error) error {
	scanner := text.NewScanner(r, d.splitRecords())
	if !scanner.Scan() {
		return cmp.Or(text.ScanError(scanner), errNoHeader)
	}
	cells := d.sep.split(make([]string, 0, d.width), scanner.Text())
	absent := make([]string, max(0, min(d.addedLater, d.width-len(cells))))
	for scanner.Scan() {
		cells = d.sep.split(cells[:0], d.asText(scanner.Bytes()))
		cells = append(cells, absent...)
		var err error
		if len(cells) == d.width {
			err = each(cells)
		} else {
			err = out.Skip(strings.Join(cells, " "))
		}
		if err != nil {
			return err
		}
	}
	return text.ScanError(scanner)
}

// splitRecords ends a record at the first line that ends as a record does. Other newlines are inside a cell.
func (d delimited) splitRecords() bufio.SplitFunc {
	terminator := []byte(string(d.sep) + d.end)
	return func(data []byte, atEOF bool) (int, []byte, error) {
		for length := 0; length < len(data); {
			newline := bytes.IndexByte(data[length:], '\n')
			if newline < 0 {
				break
			}
			length += newline + 1
			if record, whole := bytes.CutSuffix(data[:length], terminator); whole {
				return length, record, nil
			}
		}
		switch {
		case !atEOF || len(bytes.TrimSpace(data)) == 0:
			return 0, nil, nil
		case bytes.Contains(data, []byte(d.sep)):
			return 0, nil, text.ErrCutOff
		}
		return 0, nil, fmt.Errorf("it printed %.60q, which is not what was asked for", bytes.TrimSpace(data))
	}
}
