package gridengine

import (
	"cmp"
	"context"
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
	note := "Grid Engine keeps no record of where an ended job wrote, and no file with its id was found under " +
		cmp.Or(job.WorkDir, "the current folder") + " or " + home + ". Run hpcq on the cluster, in the folder that it was submitted from."
	finds := backend.Finds{}
	for _, search := range []shell.Search{
		{Number: job.Base, Folders: folders, Depth: nearDepth},
		{Number: job.Base, Folders: append(folders, "/scratch/"+job.User), Depth: farDepth},
	} {
		written, err := b.Search(ctx, search)
		maps.Copy(finds, written)
		for i := range details {
			takeDefaultNames(&details[i], finds)
		}
		if err != nil {
			note = "Grid Engine keeps no record of where an ended job wrote, and a search of " + home + " " + err.Error()
		}
		if err != nil || !slices.ContainsFunc(details, lacksOutput) {
			break
		}
	}
	for i := range details {
		if lacksOutput(details[i]) && !finds.ByNumber(&details[i]) {
			details[i].OutputNote = note
		}
	}
}

func lacksOutput(detail model.Detail) bool { return detail.Stdout == "" && detail.Stderr == "" }

// takeDefaultNames looks for "NAME.o12" and "NAME.e12". If just one is there, the other stream had a name of its own.
func takeDefaultNames(detail *model.Detail, finds backend.Finds) {
	job := detail.Job
	number := job.Base
	if job.Task != "" {
		number += "." + job.Task
	}
	named := func(stream string) string {
		return finds.Only(job, func(name string) bool { return name == job.Name+"."+stream+number })
	}
	stdout, stderr := named("o"), named("e")
	if !lacksOutput(*detail) || stdout == "" && stderr == "" {
		return
	}
	detail.OutputOrigin = "a search for Grid Engine's default name"
	if stdout == "" || stderr == "" {
		loose := model.Detail{Job: job}
		finds.ByNumber(&loose)
		isWhole := loose.Stdout != "" && loose.Stderr != "" && (loose.Stdout == stdout || loose.Stderr == stderr)
		if isWhole {
			stdout, stderr, detail.OutputOrigin = loose.Stdout, loose.Stderr, loose.OutputOrigin
		}
	}
	detail.Stdout, detail.Stderr = stdout, stderr
	detail.OutputNote = backend.OneStreamNote(*detail)
}
