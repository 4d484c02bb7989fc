package scheduler

import (
	"context"
	"slices"

	"hpcq/parse/model"
)

// A longer listing is no ticket, and would take too long to explain job by job.
const maxExplainedRows = 100

// savedMarks has the obstacle of each pending job in saved output that will not start.
// It goes by the full diagnosis, which there costs no request, so that a row agrees with its verdict.
type savedMarks map[model.Key]string

func (c *Cluster) savedMarksOf(ctx context.Context, listed []*model.Job) savedMarks {
	if c.Origin != Saved || len(listed) > maxExplainedRows {
		return nil
	}
	marks := savedMarks{}
	for _, job := range listed {
		if job.State != model.Pending {
			continue
		}
		diagnosis, _, err := c.Explain(ctx, job)
		if err == nil && diagnosis.Outlook == model.Stuck && len(diagnosis.Obstacles) > 0 {
			marks[job.Key()] = diagnosis.Obstacles[0]
		}
	}
	return marks
}

// mark gives the rows with a marked copy in place of each job that is stuck.
func (m savedMarks) mark(rows []*model.Job) []*model.Job {
	if len(m) == 0 {
		return rows
	}
	marked := slices.Clone(rows)
	for i, job := range rows {
		if obstacle := m[job.Key()]; obstacle != "" && job.State == model.Pending {
			marked[i] = new(*job)
			marked[i].Stuck = obstacle
		}
	}
	return marked
}
