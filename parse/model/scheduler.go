package model

import "strings"

// Scheduler names a kind of batch system.
type Scheduler uint8

// The schedulers that hpcq knows. Each has a row in schedulers.
const (
	Slurm Scheduler = iota + 1
	GridEngine
	PBS
	Torque
)

// schedulers holds all that the model knows of each scheduler. Row 0 is that of a job which names none.
var schedulers = [...]struct {
	flag, title, brief string
	// wholeID is the id of the array or heterogeneous job that a part belongs to.
	wholeID func(part *Job) string
	// tasksID is the id of some tasks of the array that a part belongs to.
	tasksID func(part *Job, tasks TaskSet) string
}{
	0:          {wholeID: baseID, tasksID: underscoredTasks},
	Slurm:      {flag: "slurm", title: "Slurm", brief: "slurm", wholeID: baseID, tasksID: underscoredTasks},
	GridEngine: {flag: "gridengine", title: "Grid Engine", brief: "GE", wholeID: baseID, tasksID: dottedTasks},
	PBS:        {flag: "pbs", title: "PBS", brief: "pbs", wholeID: bracketedID, tasksID: bracketedTasks},
	Torque:     {flag: "torque", title: "Torque", brief: "torque", wholeID: bracketedID, tasksID: bracketedTasks},
}

// underscoredTasks reads "12_3" or "12_[3-5]".
func underscoredTasks(part *Job, tasks TaskSet) string {
	if tasks.Count() == 1 {
		return part.Base + "_" + tasks.String()
	}
	return part.Base + "_[" + tasks.String() + "]"
}

// dottedTasks reads "12.3-5".
func dottedTasks(part *Job, tasks TaskSet) string { return part.Base + "." + tasks.String() }

// bracketedTasks reads "12[3-5].server".
func bracketedTasks(part *Job, tasks TaskSet) string {
	_, server, _ := strings.Cut(part.ID, "]")
	return part.Base + "[" + tasks.String() + "]" + server
}

// baseID turns "12_3" and "12.3" into "12".
func baseID(part *Job) string { return part.Base }

// bracketedID turns "12[3].server" into "12[].server".
func bracketedID(part *Job) string {
	_, server, bracketed := strings.Cut(part.ID, "]")
	if !bracketed {
		return part.Base
	}
	return part.Base + "[]" + server
}

// Schedulers lists the schedulers that hpcq knows.
func Schedulers() []Scheduler {
	known := make([]Scheduler, len(schedulers)-1)
	for i := range known {
		known[i] = Scheduler(i + 1)
	}
	return known
}

// ParseScheduler is the inverse of String, in any letter case.
func ParseScheduler(name string) (Scheduler, bool) {
	for _, scheduler := range Schedulers() {
		if strings.EqualFold(name, scheduler.String()) {
			return scheduler, true
		}
	}
	return 0, false
}

// String is the name used in flags and JSON.
func (s Scheduler) String() string { return schedulers[s].flag }

// Family is PBS for Torque, whose output is often the same, and otherwise the scheduler itself.
func (s Scheduler) Family() Scheduler {
	if s == Torque {
		return PBS
	}
	return s
}

// Title is the name used in sentences.
func (s Scheduler) Title() string { return schedulers[s].title }

// Brief is the name used in a narrow column.
func (s Scheduler) Brief() string { return schedulers[s].brief }
