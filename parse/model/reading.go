package model

import "time"

// Reading is what a scheduler has counted of a running job. It takes two to tell how busy the job is now.
type Reading struct {
	// CPUTime is that of the steps that are running, and Steps names them. Only counts of the same steps compare.
	CPUTime Opt[time.Duration]
	Steps   string
	// EndedCPUTime is that of the job's other steps.
	EndedCPUTime Opt[time.Duration]
	// Ran is how long the job had run at the count, where the scheduler says. Otherwise the count is at most Lag old.
	Ran Opt[time.Duration]
	Lag time.Duration

	Memory     Opt[Bytes]
	MemoryKind MemoryKind

	GPU Opt[int] // percent of the GPUs that the job was given
}

// Note keeps a running job's reading, if readings are wanted.
func (l *Listing) Note(job *Job, reading Reading) {
	if l.Readings != nil && job.IsOneRun() {
		l.Readings[Key{l.Cluster, job.Base, job.Task}] = reading
	}
}
