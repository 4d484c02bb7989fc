package jobkeys

import (
	"context"
	"fmt"

	"hpcq/parse/model"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

// Report binds the key that copies a report on the current job.
func Report(subject Subject) part.Binding {
	return part.Binding{Action: keys.CopyReport, Run: func(s part.State) part.Request { return copyReport(s, subject) }}
}

func copyReport(s part.State, subject Subject) part.Request {
	row, ok := subject.Current()
	if !ok {
		return nil
	}
	if row.Workflow() != nil {
		return ChooseOne(s, row)
	}
	fleet, job := s.Fleet, row.Job
	write := part.Do(func(ctx context.Context) part.Finish {
		report, err := fleet.JobReport(ctx, job)
		if err != nil {
			return part.Always(part.Warn("no report on " + job.ID + ": " + err.Error()))
		}
		// A terminal does not say whether it took the text, or all of it.
		const format = "sent a report on %s (%s) to the terminal's clipboard; if it does not paste whole, run %s"
		command := fleet.Cluster(job.Cluster).Suggest("why", job.ID, "--report")
		if !job.HasID() {
			command = fleet.Cluster(job.Cluster).Suggest("why", "--report")
		}
		return part.Always(part.Batch{
			part.Copy{Text: report},
			part.Inform(fmt.Sprintf(format, job.ID, model.Bytes(len(report)), command)),
		})
	})
	return part.Batch{part.Inform("writing a report on " + job.ID + "…"), write}
}
