package gridengine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

var _ backend.OutputLister = (*Backend)(nil)

// Outputs implements backend.OutputLister.
func (b *Backend) Outputs(ctx context.Context, jobs []*model.Job) ([]model.Detail, error) {
	details, _ := backend.OwnDetails(jobs, nil)
	b.findOutputs(ctx, details)
	return details, nil
}

// findOutputs sets the paths of one job's ended parts, which qacct lacks.
func (b *Backend) findOutputs(ctx context.Context, details []model.Detail) {
	array, isQueued := b.queuedArray(ctx, details[0].Job)
	if !isQueued {
		b.searchOutputs(ctx, details)
		return
	}
	for i, detail := range details {
		task := gridengine.ForTask(array, detail.Job)
		details[i].Stdout, details[i].StdoutName = task.Stdout, task.StdoutName
		details[i].Stderr, details[i].StderrName = task.Stderr, task.StderrName
	}
	b.DoubtOutputs(ctx, details)
}

// queuedArray describes the array of an ended task, for as long as another of its tasks is in the queue.
func (b *Backend) queuedArray(ctx context.Context, task *model.Job) (array model.Detail, isQueued bool) {
	if task.Shape != model.Task {
		return model.Detail{}, false
	}
	var out model.Listing
	read := func(r io.Reader) error { return gridengine.ReadDetails(r, time.UTC, &out) }
	_, err := b.Read(ctx, []string{"qstat", "-j", task.Base}, read)
	if err != nil || len(out.Details) == 0 {
		return model.Detail{}, false
	}
	array = out.Details[0]
	return array, array.Job.User == task.User && array.Job.Name == task.Name
}

// How many levels of folders are looked at: first close by, and then further.
const nearDepth, farDepth = 2, 5

// searchOutputs looks for the files, since most versions do not even record the folder of a job that had -cwd.
func (b *Backend) searchOutputs(ctx context.Context, details []model.Detail) {
	job := details[0].Job
	home := "~" + job.User
	folders := []string{cmp.Or(job.WorkDir, "."), home}
	note := fmt.Sprintf("%s, and no file with its id was found under %s or %s. "+
		"If it ran elsewhere, run hpcq there.", keepsNone, cmp.Or(job.WorkDir, "the current folder"), home)
	finds := backend.Finds{}
	for _, search := range []shell.Search{
		{Number: job.Base, Folders: folders, Depth: nearDepth},
		{Number: job.Base, Folders: append(folders, "/scratch/"+job.User), Depth: farDepth},
	} {
		written, err := b.Search(ctx, search)
		if err != nil {
			note = fmt.Sprintf("%s, and the search for its files did not finish (%v).", keepsNone, err)
			break
		}
		maps.Copy(finds, written)
		for i, detail := range details {
			if lacksOutput(detail) {
				byDefaultNames(detail.Job, finds).PutIn(&details[i])
			}
		}
		if !slices.ContainsFunc(details, lacksOutput) {
			return
		}
	}
	for i, detail := range details {
		if lacksOutput(detail) {
			details[i].OutputNote = note
			finds.ByNumber(detail.Job).PutIn(&details[i])
		}
	}
}

const keepsNone = "Grid Engine keeps no record of where an ended job wrote"

func lacksOutput(detail model.Detail) bool { return detail.Stdout == "" && detail.Stderr == "" }

// byDefaultNames looks for "NAME.o12" and "NAME.e12". If just one is there, the other may have a name of its own.
func byDefaultNames(job *model.Job, finds backend.Finds) backend.Found {
	number := job.Base
	if job.Task != "" {
		number += "." + job.Task
	}
	named := func(stream string) string {
		return finds.Only(job, func(name string) bool { return name == job.Name+"."+stream+number })
	}
	found := backend.Found{Stdout: named("o"), Stderr: named("e"), Origin: "a search for Grid Engine's default name"}
	if found.IsWhole() {
		return found
	}
	loose := finds.ByNumber(job)
	if loose.IsWhole() && (loose.Stdout == found.Stdout || loose.Stderr == found.Stderr) {
		return loose
	}
	return found
}
