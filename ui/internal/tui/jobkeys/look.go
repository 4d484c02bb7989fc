package jobkeys

import (
	"context"

	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/part"
)

// lookAtNode is the only thing that runs a command on a job's node to see what it uses.
func lookAtNode(s part.State, subject Subject) part.Request {
	row, ok := subject.Current()
	if !ok {
		return nil
	}
	job := row.Job
	if running := row.Running(); running != nil {
		job = running
	}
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
