package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/logcause"
)

// ExplainReport gives a report's own verdict, and says that it is that. How a job ended follows from its record and
// its log, so that is worked out again; any other verdict rests on the cluster as it was, which no report holds.
func ExplainReport(report *model.JobReport, cluster string) model.Diagnosis {
	job := *report.Diagnosis.Job
	job.Cluster = cluster
	diagnosis := report.Diagnosis
	diagnosis.Job = &job
	diagnosis.Reported = fmt.Sprintf("This is the verdict of a report that %s made on %s, about %s. %s",
		cmp.Or(report.By, "someone"), report.Made.Format("2 Jan 2006 at 15:04 -0700"),
		report.Diagnosis.Job.Cluster, recheck(report))
	if len(report.Omissions) > 0 {
		diagnosis.Reported += " The report was shortened. " + strings.Join(report.Omissions, " ")
	}
	return diagnosis
}

// recheck says what the report's own records make of its verdict.
func recheck(report *model.JobReport) string {
	reported := report.Diagnosis
	job := reported.Job
	switch {
	case !job.State.Ended():
		return "It rests on the cluster as it was then, and was not worked out again."
	case job.Shape == model.Whole || job.IsRange():
		return "It rests on the records of all its tasks, and was not worked out again."
	}
	c := &Case{Job: job, Now: report.Made}
	for _, log := range report.Logs {
		switch text := strings.Join(log.Lines, "\n") + "\n"; {
		case log.InDoubt || len(log.Lines) == 0:
		case log.Stream == "stdout":
			c.Stdout = text
		default:
			c.Stderr = text
		}
	}
	again := Explain(c)
	found, isKnown := logcause.FindFor(job, c.Stderr, c.Stdout)
	const sameRecord = "The job's record in it gives the same verdict now."
	switch {
	case again.Summary != reported.Summary:
		return fmt.Sprintf("From the job's record in it alone, this hpcq would say %q.", again.Summary)
	case len(reported.Log) > 0 && slices.EqualFunc(again.Log, reported.Log, haveSameWords):
		return "The job's record and log in it give the same verdict now."
	case isKnown && job.State == model.Failed:
		return sameRecord + " In the end of the log that it holds, this hpcq finds: " + found.Cause + "."
	}
	return sameRecord
}

func haveSameWords(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }
