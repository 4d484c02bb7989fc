package jobkeys

import (
	"context"
	"slices"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/part"
)

// onNode gives a key that goes to a node the current job or, of an array, the first task that is running.
func onNode(subject Subject, run func(part.State, *model.Job) part.Request) func(part.State) part.Request {
	return func(s part.State) part.Request {
		row, ok := subject.Current()
		switch {
		case !ok:
			return nil
		case row.Workflow() != nil:
			return ChooseOne(s, row)
		case row.Fold == nil:
			return run(s, row.Job)
		}
		isRunning := func(job *model.Job) bool { return job.State == model.Running }
		if at := slices.IndexFunc(row.Fold.Parts, isRunning); at >= 0 {
			return run(s, row.Fold.Parts[at])
		}
		return run(s, row.Job)
	}
}

func nodeShell(s part.State, job *model.Job) part.Request {
	program, err := s.Fleet.Cluster(job.Cluster).NodeShell(job)
	if err != nil {
		return part.Warn(err.Error())
	}
	return part.RunProgram{Program: program, Name: "the shell"}
}

// lookAtNode is the only thing that runs a command on a job's node to see what it uses.
func lookAtNode(s part.State, job *model.Job) part.Request {
	cluster := s.Fleet.Cluster(job.Cluster)
	look := part.Do(func(ctx context.Context) part.Finish {
		lines, err := cluster.LookAtNode(ctx, job)
		if err != nil {
			return part.Always(part.Warn(err.Error()))
		}
		return part.Always(part.Batch{part.Notice{}, part.ShowText{Title: listing.Title(job), Paragraphs: lines}})
	})
	return part.Batch{part.Inform("looking at the job's node…"), look}
}
