package slurm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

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
	return sep.readRecords(r, recordEnd+"\n", len(queueColumns), out, func(cells []string) error {
		for i, column := range queueColumns {
			rec[column.field] = cells[i]
		}
		if !b.build(&rec, &job) {
			return out.Skip(strings.Join(cells, " "))
		}
		return out.Add(&job)
	})
}

var errNoHeader = errors.New("it printed nothing, not even a header")

// readRecords calls each for every record after the header. The header proves that an empty answer is an empty queue.
func (s Separator) readRecords(r io.Reader, end string, width int, out *model.Listing, each func(cells []string) error) error {
	terminator := []byte(string(s) + end)
	headed := false
	scanner := text.NewScanner(r, func(data []byte, atEOF bool) (int, []byte, error) {
		if at := bytes.Index(data, terminator); at >= 0 {
			return at + len(terminator), data[:at], nil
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
		cells = cells[:0]
		for cell := range strings.SplitSeq(scanner.Text(), string(s)) {
			cells = append(cells, cell)
		}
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
