package model

import "time"

// JobReport is what a help desk needs to know of one job. It never holds the job's environment.
type JobReport struct {
	Made    time.Time // in the zone that the words of its Diagnosis use
	By, On  string    // the user on the cluster, and the machine that hpcq ran on
	Version string    // of hpcq
	// SchedulerVersion is in the scheduler's own words.
	SchedulerVersion string

	Diagnosis Diagnosis // it has a Job
	Records   []Field
	Logs      []LogTail
	// Omissions says, in sentences, what was left out to keep the report short.
	Omissions []string
}

// LogTail is the end of one output file.
type LogTail struct {
	Job    string // the id of the job or task that wrote it
	Stream string // "stdout", "stderr", or both
	Path   string
	Note   string // why it has no lines, or may not be the job's
	Lines  []string
	// InDoubt says that the file may hold another run's output, so no cause is to be drawn from it.
	InDoubt bool
}
