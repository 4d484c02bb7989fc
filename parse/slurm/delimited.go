package slurm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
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

var queueColumns = []column{
	{"JobArrayID", fieldID}, {"Name", fieldName}, {"UserName", fieldUser}, {"Account", fieldAccount},
	{"Partition", fieldPartition}, {"QOS", fieldQOS}, {"State", fieldState}, {"Reason", fieldReason},
	{"tres-alloc", fieldTRES}, {"tres-per-node", fieldPerNode}, {"tres-per-job", fieldPerJob},
	{"tres-per-task", fieldPerTask}, {"NumTasks", fieldTasks}, {"NodeList", fieldHosts},
	{"SubmitTime", fieldSubmit}, {"StartTime", fieldStart}, {"EndTime", fieldEnd}, {"TimeUsed", fieldElapsed},
	{"TimeLimit", fieldLimit}, {"Dependency", fieldDependency}, {"exit_code", fieldExit}, {"WorkDir", fieldWorkDir},
	{"PriorityLong", fieldPriority},
}

// QueueFormat is the argument of squeue -O whose output ReadQueue reads.
func (s Separator) QueueFormat() string {
	options := make([]string, len(queueColumns))
	for i, column := range queueColumns {
		options[i] = column.option
	}
	return s.format(options)
}

func (s Separator) format(options []string) string {
	return strings.Join(options, ":"+string(s)+",") + ":" + string(s) + recordEnd
}

// recordEnd follows the last separator of a record, which a newline in a job's name cannot imitate.
const recordEnd = "."

// ReadQueue reads the output of squeue -O with QueueFormat, header included, with times as epoch seconds.
func ReadQueue(r io.Reader, sep Separator, out *model.Listing) error {
	b := newBuilder(time.UTC)
	var rec record
	var job model.Job
	return sep.readRecords(r, recordEnd+"\n", len(queueColumns), borrowed, out, func(cells []string) error {
		for i, column := range queueColumns {
			rec[column.field] = cells[i]
		}
		if !b.build(&rec, &job) {
			return out.Skip(strings.Join(cells, " "))
		}
		return out.Add(&job)
	})
}

// borrowed is text that lasts only until the next record is read. The queue can do with that, since a builder
// copies all that it keeps, and at 100,000 jobs it saves more garbage than the jobs themselves take.
func borrowed(record []byte) string { return unsafe.String(unsafe.SliceData(record), len(record)) }

func copied(record []byte) string { return string(record) }

// split is strings.Split, which is several times slower for cells as short as these.
func (s Separator) split(cells []string, record string) []string {
	start := 0
	for at := 0; at < len(record); at++ {
		if record[at] == s[0] && strings.HasPrefix(record[at:], string(s)) {
			cells, start = append(cells, record[start:at]), at+len(s)
			at = start - 1
		}
	}
	return append(cells, record[start:])
}

var errNoHeader = errors.New("it printed nothing, not even a header")

// readRecords calls each for every record after the header. The header proves that an empty answer is an empty queue.
func (s Separator) readRecords(r io.Reader, end string, width int, asText func([]byte) string, out *model.Listing, each func(cells []string) error) error {
	terminator := []byte(string(s) + end)
	headed := false
	scanner := text.NewScanner(r, func(data []byte, atEOF bool) (int, []byte, error) {
		for end := 0; end < len(data); {
			line := bytes.IndexByte(data[end:], '\n')
			if line < 0 {
				break
			}
			if end += line + 1; bytes.HasSuffix(data[:end], terminator) {
				return end, data[:end-len(terminator)], nil
			}
		}
		switch {
		case !atEOF || len(bytes.TrimSpace(data)) == 0:
			return 0, nil, nil
		case bytes.Contains(data, []byte(s)):
			return 0, nil, text.ErrCutOff
		}
		return 0, nil, fmt.Errorf("it printed %.60q, which is not what was asked for", bytes.TrimSpace(data))
	})
	cells := make([]string, 0, width)
	for scanner.Scan() {
		if !headed {
			headed = true
			continue
		}
		cells = s.split(cells[:0], asText(scanner.Bytes()))
		var err error
		if len(cells) == width {
			err = each(cells)
		} else {
			err = out.Skip(strings.Join(cells, " "))
		}
		if err != nil {
			return err
		}
	}
	if err := text.ScanError(scanner); err != nil || headed {
		return err
	}
	return errNoHeader
}
