// Package warn decides what the owner of a running job should be warned of. It does no I/O.
// A false alarm teaches people to ignore the true ones, so what is in doubt gives no warning.
package warn

import (
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/kinds"
)

const (
	// Past this age a look at a log says nothing of now, and a warning that rests on a sample tells its age.
	staleAfter = 15 * time.Minute
	// A job may be idle this long, as it is while it starts up or reads its input.
	patience = 10 * time.Minute
)

// Facts is what is known of one job. Only Job is required.
type Facts struct {
	Job     *model.Job
	Now     model.Time // on the cluster's clock; unknown for saved output
	Zone    *time.Location
	Contact string // the site's support address

	Use  model.Trend
	Down []model.Node // those of its nodes that are lost
	Log  Log
	// LogAwaitsLook says that its log is about to be looked at for the first time.
	LogAwaitsLook bool
	// IsBatch says that the job is known to run a script with nobody attached, so it has no excuse to be idle.
	IsBatch bool
}

// checks has a function for each kind. It returns the zero JobWarning if all is well.
var checks = [...]func(*Facts) model.JobWarning{
	model.OnDownNode:    onDownNode,
	model.NearMemory:    nearMemory,
	model.NearTimeLimit: nearTimeLimit,
	model.IdleCPUs:      idleCPUs,
	model.IdleGPU:       idleGPU,
	model.OneCoreBusy:   oneCoreBusy,
	model.QuietLog:      quietLog,
}

// Of gives a job's warnings, the most pressing first, apart from the kinds that are off.
func Of(f Facts, off []model.WarningKind) []model.JobWarning {
	if !Concerns(f.Job) {
		return nil
	}
	var warnings []model.JobWarning
	for i, check := range checks {
		kind := model.WarningKind(i)
		// What a lost node last reported is no longer a measurement.
		if len(f.Down) > 0 && kind != model.OnDownNode || slices.Contains(off, kind) {
			continue
		}
		if warning := check(&f); warning.Brief != "" {
			warning.Job = f.Job
			warning.Kind = kind
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// Concerns reports whether the job is one that runs, and not a group of them or one that is on its way out.
func Concerns(job *model.Job) bool { return job.IsOneRun() && job.Cause != model.Leaving }

// HasSettled reports whether the job has run for long enough that idleness or silence would mean something.
func HasSettled(job *model.Job) bool { return job.Elapsed.Or(0) >= patience }

// LooksIdle reports whether a warning waits only for word that the job is not interactive.
func LooksIdle(f Facts, off []model.WarningKind) bool {
	asItIs := len(Of(f, off))
	f.IsBatch = true
	return len(Of(f, off)) > asItIs
}

// mayNotIdle reports whether the job has no reason to be doing nothing.
func (f *Facts) mayNotIdle() bool { return f.IsBatch && HasSettled(f.Job) && !isSession(f.Job.Name) }

// isFresh takes saved output, which has no clock, as of the moment when it was saved.
func (f *Facts) isFresh(at model.Time) bool {
	return !f.Now.Known() || at.Known() && between(at, f.Now) <= staleAfter
}

// dated adds the age of a stale sample. Its warning stands until a newer one says otherwise, since with many jobs
// that may take an hour, and a warning that went in the meantime would say that all is well.
func (f *Facts) dated(warning model.JobWarning, sample model.Use) model.JobWarning {
	if f.isFresh(sample.Sampled) {
		return warning
	}
	age := minutes(between(sample.Sampled, f.Now))
	warning.Brief += ", " + age + " ago"
	warning.Fact += " That was measured " + age + " ago."
	return warning
}

// lastWith is the newest sample that has a figure, unless the samples have long gone on without one.
func (f *Facts) lastWith(hasFigure func(model.Use) bool) (model.Use, bool) {
	use := f.Use.LastWith(hasFigure)
	return use, hasFigure(use) && between(use.Sampled, f.Use.Last().Sampled) <= staleAfter
}

func (f *Facts) flags() backend.Flags { return kinds.Of(f.Job.Scheduler).Flags }

func (f *Facts) admins() string { return backend.Admins(f.Contact) }

func between(from, to model.Time) time.Duration { return time.Duration(to-from) * time.Second }

// minutes writes a span without the seconds, which would change at each poll.
func minutes(d time.Duration) string {
	if d < time.Minute {
		return "under 1m"
	}
	return model.Span(d)
}
