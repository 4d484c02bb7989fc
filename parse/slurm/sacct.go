package slurm

import (
	"cmp"
	"io"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

var accountingColumns = []column{
	{"JobID", fieldID}, {"JobIDRaw", ignored}, {"JobName", fieldName}, {"User", fieldUser}, {"Account", fieldAccount},
	{"Partition", fieldPartition}, {"QOS", fieldQOS}, {"State", fieldState}, {"Reason", fieldReason},
	{"AllocTRES", fieldTRES}, {"ReqTRES", fieldRequestedTRES}, {"NodeList", fieldHosts}, {"Submit", fieldSubmit},
	{"Start", fieldStart}, {"End", fieldEnd}, {"Elapsed", fieldElapsed}, {"Timelimit", fieldLimit}, {"ExitCode", fieldExit},
	{"TotalCPU", fieldCPUTime}, {"MaxRSS", fieldPeakMemory}, {"WorkDir", fieldWorkDir},
}

// AccountingFormat is the argument of sacct -o whose output ReadAccounting reads.
// With outputs it adds the output paths, which sacct has had since 24.05.
func AccountingFormat(outputs bool) string {
	var options []string
	for _, column := range accountingColumnsWith(outputs) {
		options = append(options, column.option)
	}
	return strings.Join(options, ",")
}

func accountingColumnsWith(outputs bool) []column {
	if outputs {
		return append([]column{{"StdOut", fieldStdout}, {"StdErr", fieldStderr}}, accountingColumns...)
	}
	return accountingColumns
}

// ReadAccounting reads the output of sacct --parsable --delimiter with AccountingFormat(false).
func ReadAccounting(r io.Reader, sep Separator, out *model.Listing) error {
	return readAccounting(r, sep, false, out, func(*record, string) {})
}

// ReadAccountingDetails is ReadAccounting with a Detail for each job. Where sacct has no output paths, it gives Slurm's default.
func ReadAccountingDetails(r io.Reader, sep Separator, outputs bool, out *model.Listing) error {
	return readAccounting(r, sep, outputs, out, func(rec *record, rawID string) {
		detail := model.Detail{Job: out.Jobs[len(out.Jobs)-1]}
		for _, column := range accountingColumnsWith(outputs) {
			if column.field != ignored {
				detail.Fields = append(detail.Fields, model.Field{Name: column.option, Value: rec[column.field]})
			}
		}
		stdout := present(rec[fieldStdout])
		if stdout == "" {
			detail.OutputNote = "Slurm no longer knows where this job wrote; this is the default path."
			if stdout = "slurm-%j.out"; detail.Job.InArray() {
				stdout = "slurm-%A_%a.out"
			}
		}
		setOutputs(&detail, rawID, stdout, rec[fieldStderr])
		out.Details = append(out.Details, detail)
	})
}

func readAccounting(r io.Reader, sep Separator, outputs bool, out *model.Listing, added func(rec *record, rawID string)) error {
	columns := accountingColumnsWith(outputs)
	b := newBuilder(time.UTC)
	return sep.readRecords(r, "\n", len(columns), out, func(cells []string) error {
		var rec record
		for i, column := range columns {
			rec[column.field] = cells[i]
		}
		before := len(out.Jobs)
		err := b.addAccounted(&rec, out)
		if len(out.Jobs) > before {
			added(&rec, rec[ignored])
		}
		return err
	})
}

// addAccounted adds a job, or folds a step ("12.batch") into the job above it, since only steps carry memory use.
func (b *builder) addAccounted(rec *record, out *model.Listing) error {
	id, step, isStep := strings.Cut(rec[fieldID], ".")
	if isStep && step != "" && step[0] != '.' {
		if last := len(out.Jobs) - 1; last >= 0 && out.Jobs[last].ID == id {
			job := out.Jobs[last]
			if peak := text.Scaled(rec[fieldPeakMemory], 1024, 1); peak.Or(0) > job.PeakMemory.Or(0) {
				job.PeakMemory = peak
			}
			if m, _ := readState(rec[fieldState]); m.cause == model.OutOfMemory && job.State == model.Failed {
				job.Cause, job.Why = m.cause, m.why
			}
		}
		return nil
	}
	var job model.Job
	if !b.build(rec, &job) {
		return out.Skip(cmp.Or(rec[fieldID], rec[fieldName]))
	}
	if !job.State.Ended() {
		job.CPUTime = model.Opt[time.Duration]{} // sacct shows 0 until the job ends
	}
	return out.Add(&job)
}
