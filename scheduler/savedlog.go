package scheduler

import (
	"errors"
	"fmt"

	"hpcq/parse"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/diagnose"
)

// savedLogTail is as much as is read of the log of a job on a cluster.
const savedLogTail = 32 << 10

// MayBeLog reports whether the failure is that Options.Saved holds text, but no scheduler's output.
func (f Failure) MayBeLog() bool { return errors.Is(f.Err, parse.ErrUnrecognised) }

// ExplainSavedLog reads Options.Saved as a job's log, after a failure that MayBeLog. The diagnosis has no Job.
// The scheduler, whose flags the advice is to name, may be zero.
func (f *Fleet) ExplainSavedLog(failure Failure, scheduler model.Scheduler) (model.Diagnosis, error) {
	if f.savedTail == nil || !failure.MayBeLog() {
		return model.Diagnosis{}, failure
	}
	if message := f.jobless.Load(); message.IsMessage {
		return model.Diagnosis{}, diagnose.NoCauseIn(message, failure)
	}
	log, err := f.savedTail.End()
	if err != nil {
		return model.Diagnosis{}, Failure{Cluster: failure.Cluster, Err: err}
	}
	diagnosis, err := diagnose.ExplainLog(log, scheduler)
	if err != nil && errors.Is(failure.Err, parse.ErrOnlyQuoted) {
		return diagnosis, failure
	}
	if err != nil {
		return diagnosis, fmt.Errorf("%w. If it is a job's log: %w", failure, err)
	}
	return diagnosis, nil
}
