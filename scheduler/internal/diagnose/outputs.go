package diagnose

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

const (
	maxLogsRead = 200 // of one array's tasks
	longTail    = 32 << 10
	// Of more than fewLogs, only shortTail is read.
	fewLogs   = 32
	shortTail = 8 << 10
)

// Output is the ends of what a failed job or task wrote.
type Output struct {
	Where          model.Detail
	Stdout, Stderr shell.Tail // Stdout is zero where both went to one file
	// Shared is a file that other tasks wrote to as well. Its text may be theirs, so it is in neither of the above.
	Shared shell.Tail
}

var errNoPath = errors.New("the scheduler names no output file for this job")

// fault is why some of the output was not read. A stdout that was thrown away is none, if stderr is there.
func (o Output) fault() error {
	wasDiscarded := errors.Is(o.Stdout.Err, shell.ErrNoFile) || errors.Is(o.Stdout.Err, shell.ErrNotRegular)
	if wasDiscarded {
		return o.Stderr.Err
	}
	return cmp.Or(o.Stderr.Err, o.Stdout.Err)
}

// mayHaveWrittenWhy reports whether a job failed after it had got as far as its output.
func mayHaveWrittenWhy(job *model.Job) bool {
	return job.State == model.Failed && !hasBadPath(job) && !neverRan(job) && !job.IsRange()
}

// fetchOutputs reads what the job wrote if it failed, or what its failed tasks did.
func (g gatherer) fetchOutputs(ctx context.Context) {
	switch {
	case slices.ContainsFunc(g.Parts, isTask):
		g.fetchTaskOutputs(ctx)
	case mayHaveWrittenWhy(g.Job):
		g.fetchOwnOutput(ctx)
	}
}

func isTask(job *model.Job) bool { return job.Shape == model.Task }

func (g gatherer) fetchOwnOutput(ctx context.Context) {
	outputs, err := readOutputs(ctx, g.backend, []model.Detail{g.Detail})
	if err != nil {
		g.noteGap("its output", err)
		return
	}
	output := outputs[0].withoutDoubted()
	g.Stdout = output.Stdout.Text
	g.Stderr = output.Stderr.Text
	if fault := output.fault(); !errors.Is(fault, errNoPath) {
		g.noteGap(pick.If(output.Stderr.Err != nil, "its error output", "its output"), fault)
	}
}

func (g gatherer) fetchTaskOutputs(ctx context.Context) {
	tasks := tasksToRead(g.Parts)
	if len(tasks) == 0 {
		return
	}
	details, err := backend.Outputs(ctx, g.backend, slices.Concat(tasks, anotherTask(g.Parts, tasks)))
	if err != nil {
		g.noteGap("where its tasks wrote", err)
		return
	}
	outputs, err := readOutputs(ctx, g.backend, details[:len(tasks)])
	if err != nil {
		g.noteGap("its tasks' output", err)
		return
	}
	markShared(outputs, details[len(tasks):])
	g.Outputs = map[string]Output{}
	for i, output := range outputs {
		g.Outputs[tasks[i].Task] = output.withoutDoubted()
	}
}

// tasksToRead takes turns among the ways in which tasks ended, so that a rare one is not crowded out.
func tasksToRead(parts []*model.Job) []*model.Job {
	var tasks []*model.Job
	turn := map[*model.Job]int{}
	endedAlike := map[string]int{}
	for _, part := range slices.SortedFunc(slices.Values(parts), model.CompareIDs) {
		if isTask(part) && mayHaveWrittenWhy(part) {
			tasks = append(tasks, part)
			turn[part] = endedAlike[part.Why]
			endedAlike[part.Why]++
		}
	}
	slices.SortStableFunc(tasks, func(a, b *model.Job) int { return turn[a] - turn[b] })
	return firstFew(tasks, maxLogsRead)
}

// anotherTask is one more that has run, if one alone is to be read. Its path shows whether the tasks share a file.
func anotherTask(parts, toRead []*model.Job) []*model.Job {
	other := slices.IndexFunc(parts, func(part *model.Job) bool {
		return isTask(part) && part.Started.Known() && part != toRead[0]
	})
	if len(toRead) > 1 || other < 0 {
		return nil
	}
	return parts[other : other+1]
}

// markShared sets apart each file that several of the tasks wrote to, the unread others included.
func markShared(outputs []Output, others []model.Detail) {
	writers := map[string]int{}
	for _, output := range outputs {
		writers[output.Stdout.Path]++
		writers[output.Stderr.Path]++
	}
	for _, other := range others {
		writers[other.Stdout]++
		writers[other.Stderr]++
	}
	for i := range outputs {
		output := &outputs[i]
		for _, tail := range []*shell.Tail{&output.Stdout, &output.Stderr} {
			if tail.Text != "" && writers[tail.Path] > 1 {
				output.Shared = *tail
				*tail = shell.Tail{}
			}
		}
	}
}

// outputFiles has no stdout where that goes to the same file as stderr, or is not known.
func outputFiles(detail model.Detail) (stdout, stderr shell.File) {
	stdout = shell.File{Path: detail.Stdout, Name: detail.StdoutName}
	stderr = shell.File{Path: detail.Stderr, Name: detail.StderrName}
	if stdout == stderr {
		return shell.File{}, stderr
	}
	return stdout, stderr
}

// readOutputs runs one command, and reads no file twice.
func readOutputs(ctx context.Context, from backend.Files, details []model.Detail) ([]Output, error) {
	var files []shell.File
	for _, detail := range details {
		stdout, stderr := outputFiles(detail)
		for _, file := range []shell.File{stderr, stdout} {
			if file.Path != "" && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	tailOf, err := readTails(ctx, from, files, pick.If[int64](len(details) > fewLogs, shortTail, longTail))
	if err != nil {
		return nil, err
	}
	outputs := make([]Output, len(details))
	for i, detail := range details {
		stdout, stderr := outputFiles(detail)
		output := Output{Where: detail, Stdout: tailOf[stdout], Stderr: tailOf[stderr]}
		switch {
		case stdout.Path == "" && stderr.Path == "":
			output.Stderr.Err = errNoPath
		case output.Stdout.Path == output.Stderr.Path:
			output.Stdout = shell.Tail{}
		}
		outputs[i] = output
	}
	return outputs, nil
}

func readTails(
	ctx context.Context, from backend.Files, files []shell.File, most int64,
) (map[shell.File]shell.Tail, error) {
	tailOf := map[shell.File]shell.Tail{}
	if len(files) == 0 {
		return tailOf, nil
	}
	tails, err := from.ReadTails(ctx, files, most)
	for i, tail := range tails {
		tailOf[files[i]] = tail
	}
	return tailOf, err
}
