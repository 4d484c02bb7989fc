package slurm

import (
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
)

var accountingColumns = []column{
	{"JobID", fieldID},
	{"JobIDRaw", fieldRawID},
	{"JobName", fieldName},
	{"User", fieldUser},
	{"Account", fieldAccount},
	{"Partition", fieldPartition},
	{"QOS", fieldQOS},
	{"State", fieldState},
	{"Reason", fieldReason},
	{"AllocTRES", fieldTRES},
	{"ReqTRES", fieldRequestedTRES},
	{"NodeList", fieldHosts},
	{"Submit", fieldSubmit},
	{"Start", fieldStart},
	{"End", fieldEnd},
	{"Elapsed", fieldElapsed},
	{"Timelimit", fieldLimit},
	{"ExitCode", fieldExit},
	{"TotalCPU", fieldCPUTime},
	{"MaxRSS", fieldPeakMemory},
	{"TRESUsageInTot", fieldTotalUse},
	{"ReservationId", fieldReservation},
	{"WorkDir", fieldWorkDir},
}

// PathSource is the sacct field that tells where a job wrote. An older sacct refuses a newer one.
type PathSource uint8

// The sources, from the oldest Slurm to the newest.
const (
	NoPaths        PathSource = iota
	FromSubmitLine            // since 21.08
	FromStdOut                // since 24.05
)

var pathColumns = [...][]column{
	FromSubmitLine: {{"SubmitLine", fieldSubmitLine}},
	FromStdOut:     {{"StdOut", fieldStdout}, {"StdErr", fieldStderr}},
}

func (p PathSource) columns() []column {
	return slices.Concat(pathColumns[p], accountingColumns, []column{{commentOption, fieldComment}})
}

// AccountingFormat is the argument of sacct -o whose output ReadAccounting reads.
func AccountingFormat(paths PathSource) string { return strings.Join(optionsOf(paths.columns()), ",") }

// ReadAccounting reads the output of sacct --parsable --delimiter with AccountingFormat(NoPaths).
func ReadAccounting(r io.Reader, sep Separator, out *model.Listing) error {
	return readAccounting(r, sep, NoPaths.columns(), out, func(*record) {})
}

// ReadAccountingDetails is ReadAccounting with a Detail for each job.
// Where sacct has no output paths, it gives those of the submit line, or Slurm's default.
func ReadAccountingDetails(r io.Reader, sep Separator, paths PathSource, out *model.Listing) error {
	_, err := ReadTrails(r, sep, paths, out)
	return err
}

func accountedDetail(job *model.Job, rec *record, columns []column) model.Detail {
	detail := model.Detail{Job: job}
	for _, column := range columns {
		if column.field != fieldRawID && column.field != fieldSubmitLine { // the line may export secrets
			detail.Fields = append(detail.Fields, model.Field{Name: column.option, Value: rec[column.field]})
		}
	}
	if present(rec[fieldStdout]) != "" {
		setOutputs(&detail, rec[fieldRawID], rec[fieldStdout], rec[fieldStderr])
		return detail
	}
	trail := trailOf(job, rec)
	lead := trail.Leads(Copy{})[0]
	detail.Stdout, detail.Stderr, detail.OutputOrigin = lead.Stdout, lead.Stderr, lead.Origin
	// A guess is worth a look, and is no ground for a diagnosis.
	_, isNamed := trail.Line.Option("output")
	if job.Cause == model.BadOutput && isNamed && !trail.Line.InDoubt(LineScript) {
		job.Path = lead.Stdout
	}
	return detail
}

func defaultOutput(job *model.Job) string {
	if job.InArray() {
		return "slurm-%A_%a.out"
	}
	return "slurm-%j.out"
}

// readAccounting calls added with the record of each job that it adds.
func readAccounting(r io.Reader, sep Separator, columns []column, out *model.Listing, added func(*record)) error {
	jobs := ledger{builder: newBuilder(time.UTC), out: out, fromSacct: true}
	addedLater := pick.If(columns[len(columns)-1].field == fieldComment, 1, 0)
	rows := delimited{sep: sep, end: "\n", width: len(columns), addedLater: addedLater, asText: copied}
	err := rows.read(r, out, func(cells []string) error {
		var rec record
		for i, column := range columns {
			rec[column.field] = cells[i]
		}
		before := len(out.Jobs)
		err := jobs.add(&rec)
		if len(out.Jobs) > before {
			added(&rec)
		}
		return err
	})
	jobs.close()
	trimEndedRanges(out)
	return err
}
