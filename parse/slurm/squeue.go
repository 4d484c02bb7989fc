package slurm

import (
	"io"
	"strings"
	"time"

	"hpcq/parse/model"
)

var queueColumns = []column{
	{"JobArrayID", fieldID},
	{"Name", fieldName},
	{"UserName", fieldUser},
	{"Account", fieldAccount},
	{"Partition", fieldPartition},
	{"QOS", fieldQOS},
	{"State", fieldState},
	{"Reason", fieldReason},
	{"tres-alloc", fieldTRES},
	{"tres-per-node", fieldPerNode},
	{"tres-per-job", fieldPerJob},
	{"tres-per-task", fieldPerTask},
	{"NumTasks", fieldTasks},
	{"NodeList", fieldHosts},
	{"SubmitTime", fieldSubmit},
	{"StartTime", fieldStart},
	{"EndTime", fieldEnd},
	{"TimeUsed", fieldElapsed},
	{"TimeLimit", fieldLimit},
	{"Dependency", fieldDependency},
	{"exit_code", fieldExit},
	{"WorkDir", fieldWorkDir},
	{"PriorityLong", fieldPriority},
}

// commentOption ends the formats that list jobs.
const commentOption = "Comment"

// QueueFormat is the argument of squeue -O whose output ReadQueue reads.
func (s Separator) QueueFormat() string {
	return s.format(append(optionsOf(queueColumns), commentOption))
}

// ReadQueue reads the output of squeue -O with QueueFormat, header included, with times as epoch seconds.
func ReadQueue(r io.Reader, sep Separator, out *model.Listing) error {
	b := newBuilder(time.UTC)
	var rec record
	var job model.Job
	width := len(queueColumns) + 1
	rows := delimited{sep: sep, end: recordEnd + "\n", width: width, addedLater: 1, asText: borrowed}
	err := rows.read(r, out, func(cells []string) error {
		for i, column := range queueColumns {
			rec[column.field] = cells[i]
		}
		rec[fieldComment] = cells[len(cells)-1]
		if !b.build(&rec, &job) {
			return out.Skip(strings.Join(cells, " "))
		}
		return out.Add(&job)
	})
	dropEmptied(out)
	return err
}
