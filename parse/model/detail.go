package model

import "strings"

// Field is one attribute of a job under the scheduler's own name.
type Field struct{ Name, Value string }

// Detail is what a scheduler tells of one job beyond its line in the queue. It never holds the job's environment.
type Detail struct {
	Job            *Job
	Fields         []Field
	Stdout, Stderr string // with patterns expanded; empty when unknown
	// The names that the files get where Stdout or Stderr turns out to be a folder.
	StdoutName, StderrName string
	OutputNote             string   // why the files may not exist yet
	ScriptPath             string   // where the script was when it was submitted
	Errors                 []string // the scheduler's error messages
	Notes                  []string // what the scheduler says of its attempts to place the job
	Blocks                 []string // ids of jobs that wait for this one
	Restarts               int
	Schedule               string  // when a recurring job runs, as a crontab has it
	Indexes                TaskSet // those that its array was submitted with, where the record keeps them
	// OutputOrigin is empty if the scheduler gave Stdout and Stderr. Otherwise they were worked out,
	// and it says from what, as in "the submit line". Whatever shows or quotes the files must say so.
	OutputOrigin string
	// Why each file may hold another run's output, as in "was written again after the job ended".
	// No cause is to be drawn from such a file.
	StdoutDoubt, StderrDoubt string
	// Earlier has the runs before this one, oldest first, where the scheduler keeps a record of each.
	Earlier []Run
	// Interactive says that the job is attached to a terminal or a command of its owner's, and has no script.
	Interactive bool
	// Report is set where the job was read from one.
	Report *JobReport
	// Remedy is a next step that follows from the Notes, as a sentence.
	Remedy string
	// WasTried says that the Notes have the scheduler's answer to whether a queue would take the job.
	// That answer is the same for a job that is in error.
	WasTried bool
}

// Run is one of the times that a job was started.
type Run struct {
	Job        *Job
	FailedNode string // where the scheduler names the one that failed
}

// OwnNumber is the one that Slurm gives a task or a component beside its id. It is empty for any other job.
func (d Detail) OwnNumber() string {
	isPart := d.Job.Shape == Task || d.Job.Shape == Component
	for _, field := range d.Fields {
		if isPart && field.Name == "JobId" {
			return field.Value
		}
	}
	return ""
}

// OutputCaveat says, in sentences, why the file of stdout or stderr may not be the job's. It is empty if that is sure.
func (d Detail) OutputCaveat(stderr bool) string {
	var sentences []string
	if d.OutputOrigin != "" {
		sentences = append(sentences, "The path was worked out from "+d.OutputOrigin+".")
	}
	doubt := d.StdoutDoubt
	if stderr {
		doubt = d.StderrDoubt
	}
	if doubt != "" {
		sentences = append(sentences, "The file "+doubt+", so it may hold another run's output.")
	}
	return strings.Join(sentences, " ")
}
