package slurm

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/internal/pick"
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

// PathSource is the sacct field that tells where a job wrote. An older sacct refuses a newer one.
type PathSource uint8

// The sources, from the oldest Slurm to the newest.
const (
	NoPaths        PathSource = iota
	FromSubmitLine            // since 21.08
	FromStdOut                // since 24.05
)

func (p PathSource) columns() []column {
	extra := [...][]column{nil, {{"SubmitLine", fieldSubmitLine}}, {{"StdOut", fieldStdout}, {"StdErr", fieldStderr}}}
	return slices.Concat(extra[p], accountingColumns)
}

// AccountingFormat is the argument of sacct -o whose output ReadAccounting reads.
func AccountingFormat(paths PathSource) string {
	var options []string
	for _, column := range paths.columns() {
		options = append(options, column.option)
	}
	return strings.Join(options, ",")
}

// ReadAccounting reads the output of sacct --parsable --delimiter with AccountingFormat(NoPaths).
func ReadAccounting(r io.Reader, sep Separator, out *model.Listing) error {
	return readAccounting(r, sep, NoPaths, out, func(*record, string) {})
}

// ReadAccountingDetails is ReadAccounting with a Detail for each job. Where sacct has no output paths, it gives Slurm's default.
func ReadAccountingDetails(r io.Reader, sep Separator, paths PathSource, out *model.Listing) error {
	return readAccounting(r, sep, paths, out, func(rec *record, rawID string) {
		detail := model.Detail{Job: out.Jobs[len(out.Jobs)-1]}
		for _, column := range paths.columns() {
			if column.field != ignored && column.field != fieldSubmitLine { // the line may export secrets
				detail.Fields = append(detail.Fields, model.Field{Name: column.option, Value: rec[column.field]})
			}
		}
		stdout, stderr := submittedOutputs(rec[fieldSubmitLine])
		stdout, stderr = cmp.Or(present(rec[fieldStdout]), stdout), cmp.Or(present(rec[fieldStderr]), stderr)
		if stdout != "" {
			setOutputs(&detail, rawID, stdout, stderr)
		} else {
			setOutputs(&detail, rawID, pick.If(detail.Job.InArray(), "slurm-%A_%a.out", "slurm-%j.out"), stderr)
			// A guess is worth a look, and is no ground for a diagnosis.
			detail.OutputNote, detail.Job.Path = "Slurm no longer knows where this job wrote; this is the default path.", ""
		}
		out.Details = append(out.Details, detail)
	})
}

func readAccounting(r io.Reader, sep Separator, paths PathSource, out *model.Listing, added func(rec *record, rawID string)) error {
	columns := paths.columns()
	b := newBuilder(time.UTC)
	return sep.readRecords(r, "\n", len(columns), copied, out, func(cells []string) error {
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
			if m := readState(rec[fieldState]); m.cause == model.OutOfMemory && job.State == model.Failed {
				job.Cause, job.Why = m.cause, m.why
				job.LimitKind = model.OtherLimit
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
