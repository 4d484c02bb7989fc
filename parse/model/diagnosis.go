package model

import "time"

// Diagnosis says why a job is in its state and what to do about it.
type Diagnosis struct {
	Job      *Job // nil for a log that was read by itself
	Summary  string
	Evidence []string
	Log      []string // the telling lines of the job's error output
	Next     []string
	Fix      *Fix
	Source   string // the scheduler's own words
	// FixCommand is the hpcq command that applies Fix, as it can be pasted. It is empty in a preview.
	FixCommand string
	Outlook    Outlook // zero for a job that is not waiting
	// Obstacles gives each rule or shortage in the job's way, with its numbers, those that decide the outlook first.
	Obstacles []string
	// Failures has each failed task of an array in one group, in the order of the groups' first tasks.
	Failures []Failure
	// Use has the samples of a running job. It is empty where none could be taken.
	Use Trend
	// Warnings has those of a running job, the most pressing first.
	Warnings []JobWarning
	// UseAsOf is the time, on the cluster's clock, from which the age of those samples is counted.
	UseAsOf Time
	// Reported is empty unless the diagnosis was read from a report. It says, in sentences, whose and of when.
	Reported string
}

// Failure is the tasks of an array that failed for one cause.
type Failure struct {
	Tasks  TaskSet
	Cause  string   // what their logs give away, or else how they ended, such as "exit 2"
	Log    []string // the telling lines of Sample's output
	Sample *Job     // the first of the tasks
	// Note is a sentence on what the cause rests on, such as why the logs gave none.
	Note string
	// Output tells where Sample wrote, and is nil without Log. InStdout says that Log is from stdout.
	Output   *Detail
	InStdout bool
	// LogCommand is the hpcq command that prints Sample's log, as it can be pasted. It is empty without Output.
	LogCommand string
	Node       string // the one node that they keep to, where other nodes completed their tasks
	// Unread says that no log of their own was read, so they ended alike and may have different causes.
	Unread bool
}

// Action is a change to a job.
type Action uint8

// The actions. Package scheduler declares what each one means.
const (
	Cancel Action = iota
	Hold
	Release
	Requeue
	ClearError
	LowerTime
	AddGPUs
	DropDependency
	Edit
	Rerun
	Suspend
	Resume
)

// Amends reports whether the action alters what a job asks for.
func (a Action) Amends() bool { return a == LowerTime || a == AddGPUs || a == Edit }

// Change is an Action with its arguments.
type Change struct {
	Action          Action
	OnlyWaiting     bool          // spare a job that was chosen while it waited, and no longer waits as it did
	WorkDir, Output string        // ClearError: set these first, unless empty
	Limit           time.Duration // LowerTime
	GPUs            int           // AddGPUs
	Keep            Depends       // DropDependency: what the job still waits for
	To              Amendment     // Edit; also LowerTime and AddGPUs, where the rest of the request is to be kept
	AsFix           bool          // it has worked only if the job will then start
}

// PathRole is what a job uses a path for.
type PathRole uint8

// The paths that a Fix may replace.
const (
	NoPath PathRole = iota
	WorkDirPath
	OutputPath
)

// Fix is a Change that would let a job start.
type Fix struct {
	Change
	Title   string   // "lower the time limit to 2d"
	Warning string   // a consequence to read first
	Asks    PathRole // the path at fault, which the user should replace
}

// WithPath is the fix's change with the path that it asks for filled in.
func (f *Fix) WithPath(path string) Change {
	change := f.Change
	switch f.Asks {
	case WorkDirPath:
		change.WorkDir = path
	case OutputPath:
		change.Output = path
	}
	return change
}
