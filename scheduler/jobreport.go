package scheduler

import (
	"context"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hpcq/internal/pick"
	"hpcq/internal/ticket"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

// How much of each log a report holds.
const (
	reportedLogBytes = 8 << 10
	reportedLogLines = 30
)

// JobReport is what a help desk needs to know of a job, as plain text that Options.Saved reads back.
// It holds no environment. That of a job which was read from a report is the same report.
func (f *Fleet) JobReport(ctx context.Context, job *model.Job) (string, error) {
	c := f.Cluster(job.Cluster)
	diagnosis, detail, err := c.Explain(ctx, job)
	switch {
	case err != nil:
		return "", err
	case detail.Report != nil:
		return ticket.Write(*detail.Report), nil
	}
	version, err := c.backend.Version(ctx)
	if err != nil {
		version = "unknown: " + err.Error()
	}
	diagnosis.Job = withoutOnePartsRun(diagnosis.Job)
	report := model.JobReport{
		Made: c.now(), By: c.User, On: shell.LocalName(),
		Version: f.options.Version, SchedulerVersion: strings.TrimSpace(version),
		Diagnosis: diagnosis, Records: detail.Fields, Logs: c.logTails(ctx, diagnosis, detail),
	}
	return ticket.Write(report), ctx.Err()
}

// withoutOnePartsRun takes from an array what is true only of the task that stands for it.
func withoutOnePartsRun(job *model.Job) *model.Job {
	if job.Shape != model.Whole {
		return job
	}
	var unknown model.Job
	whole := *job
	whole.Started, whole.Ended = 0, 0
	whole.Hosts, whole.Vnodes = "", ""
	whole.Elapsed, whole.CPUTime = unknown.Elapsed, unknown.CPUTime
	whole.ExitCode, whole.Signal = unknown.ExitCode, unknown.Signal
	whole.PeakMemory = unknown.PeakMemory
	return &whole
}

// logTails are those of the job or, for an array, of the first failed task whose log was read.
func (c *Cluster) logTails(ctx context.Context, diagnosis model.Diagnosis, detail model.Detail) []model.LogTail {
	for _, failure := range diagnosis.Failures {
		if failure.Output != nil {
			detail = *failure.Output
			break
		}
	}
	job := detail.Job
	hasNeverRun := job.State.Waiting() && detail.Restarts == 0
	standsForSeveral := job.IsRange() || job.Shape == model.Whole
	switch {
	case c.Origin == Saved || hasNeverRun || standsForSeveral:
		return nil
	case detail.Stdout == detail.Stderr && detail.StdoutName == detail.StderrName:
		return []model.LogTail{c.logTail(ctx, detail, false, "stdout and stderr")}
	}
	return []model.LogTail{c.logTail(ctx, detail, false, "stdout"), c.logTail(ctx, detail, true, "stderr")}
}

func (c *Cluster) logTail(ctx context.Context, detail model.Detail, stderr bool, stream string) model.LogTail {
	output, err := c.Output(ctx, detail, stderr, 0, reportedLogBytes)
	tail := model.LogTail{Job: detail.Job.ID, Stream: stream, Path: output.Path}
	if err != nil {
		tail.Note = "It could not be read: " + err.Error()
		return tail
	}
	text := output.Text
	if output.Offset > 0 { // half a line may be the value of a variable, without the name that would hide it
		text = text[strings.IndexAny(text, "\r\n")+1:]
	}
	tail.Lines = lastLines(text)
	tail.Note = output.CaveatFor(detail.Job)
	tail.InDoubt = pick.If(stderr, detail.StderrDoubt, detail.StdoutDoubt) != ""
	if len(tail.Lines) == 0 {
		tail.Note = strings.TrimSpace("It is empty. " + tail.Note)
	}
	return tail
}

// lastLines is what a terminal would be left showing: no colours, and of a progress bar only its last state.
func lastLines(log string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimRight(log, " \t\r\n")) {
		line = strings.TrimRight(line, "\r\n")
		lines = append(lines, ansi.Strip(line[strings.LastIndexByte(line, '\r')+1:]))
	}
	return lines[max(0, len(lines)-reportedLogLines):]
}

// reportedDetail has a Report only for a job that was read from one. It asks no scheduler.
func (c *Cluster) reportedDetail(ctx context.Context, job *model.Job) model.Detail {
	if c.Origin != Saved {
		return model.Detail{}
	}
	detail, _ := c.backend.Detail(ctx, job) // saved output never fails
	return detail
}
