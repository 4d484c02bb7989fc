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
}{
	0:          {wholeID: baseID},
	Slurm:      {flag: "slurm", title: "Slurm", brief: "slurm", wholeID: baseID},
	GridEngine: {flag: "gridengine", title: "Grid Engine", brief: "GE", wholeID: baseID},
	PBS:        {flag: "pbs", title: "PBS", brief: "pbs", wholeID: bracketedID},
	Torque:     {flag: "torque", title: "Torque", brief: "torque", wholeID: bracketedID},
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

// Title is the name used in sentences.
func (s Scheduler) Title() string { return schedulers[s].title }

// Brief is the name used in a narrow column.
func (s Scheduler) Brief() string { return schedulers[s].brief }
