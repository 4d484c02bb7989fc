package diagnose

import "hpcq/scheduler/internal/logcause"

// quoteLog quotes the lines of the job's output that give away the cause, and advises; or else the last lines.
func (r *report) quoteLog() {
	found, isKnown := logcause.Find(r.Stderr, r.Stdout)
	r.Log = found.Lines
	if isKnown {
		r.adviseOnCluster("%s", found.Advice(r.logFlags()))
	}
}

// logFlags are the flags that a next step from a log may name.
func (r *report) logFlags() logcause.Flags {
	var flags logcause.Flags
	if asked, known := r.job.Memory.Get(); known {
		flags.MoreMemory = r.memoryFlag(2 * asked)
	}
	return flags
}
