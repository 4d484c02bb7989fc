package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

// Period is the time from From up to, but not including, Until. Without Until it goes on until now.
// Only of saved output can From be left out.
type Period struct{ From, Until model.Time }

// Excludes reports whether the job is known to have ended outside the period.
func (p Period) Excludes(job *model.Job) bool {
	return job.Ended.Known() && (job.Ended < p.From || p.Until.Known() && job.Ended >= p.Until)
}

// HistoryIn lists the jobs that ended in the period, and those whose record does not say when.
// It may fail with ErrNoHistory. With ErrIncomplete it still returns the jobs that could be read.
func (c *Cluster) HistoryIn(ctx context.Context, scope Scope, period Period) ([]*model.Job, error) {
	// The scheduler counts back from when its command runs, which is a little later than now.
	const delay = time.Minute
	now := c.now()
	query := c.query(scope)
	query.RealExits = true
	query.Since = max(0, now.Sub(period.From.In(time.UTC))) + delay
	if period.Until < model.TimeOf(now) {
		query.Until = period.Until
	}
	jobs, err := c.ended(ctx, query)
	if c.Origin == Live && unlessIncomplete(err) != nil && !errors.Is(err, ErrNoHistory) {
		return nil, fmt.Errorf("accounting gave no answer, so ended jobs are missing: %w", err)
	}
	return slices.DeleteFunc(jobs, period.Excludes), err
}

// ZoneAt is the time zone of the cluster's login node. It holds for that moment, and may not for another.
// Saved output is taken to be from this machine's zone.
func (c *Cluster) ZoneAt(ctx context.Context, moment time.Time) (*time.Location, error) {
	if _, isHere := c.shell.(*shell.Local); isHere {
		return time.Local, nil
	}
	args := []string{"date", "-d", fmt.Sprintf("@%d", moment.Unix()), "+%z"}
	out, _, err := shell.Output(ctx, c.shell, shell.Command{Args: args, Timeout: answerTimeout})
	if err != nil {
		return nil, fmt.Errorf("date: %w", err)
	}
	parsed, err := time.ParseInLocation("-0700", strings.TrimSpace(out), time.UTC)
	if err != nil {
		return nil, fmt.Errorf("date printed %.40q for the time zone", out)
	}
	return parsed.Location(), nil
}
