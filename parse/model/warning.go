package model

import "strconv"

// WarningKind is one way in which a running job can be in trouble, or wasteful.
type WarningKind uint8

// The kinds of warning, the most pressing first.
const (
	OnDownNode WarningKind = iota
	NearMemory
	NearTimeLimit
	IdleCPUs
	IdleGPU
	OneCoreBusy
	QuietLog
)

// The names are keys of the config file, and so a promise.
var warningNames = [...]string{
	OnDownNode: "node_down", NearMemory: "memory", NearTimeLimit: "time_limit",
	IdleCPUs: "idle_cpus", IdleGPU: "idle_gpu", OneCoreBusy: "one_core", QuietLog: "quiet_log",
}

func (k WarningKind) String() string { return warningNames[k] }

// WarningKinds lists them in their order.
func WarningKinds() []WarningKind {
	kinds := make([]WarningKind, len(warningNames))
	for i := range kinds {
		kinds[i] = WarningKind(i)
	}
	return kinds
}

// JobWarning is something about a running job that its owner should know while there is time to act.
type JobWarning struct {
	Job    *Job
	Kind   WarningKind
	Brief  string // for a row: "only 40m left"
	Fact   string // a sentence on what was seen
	Advice string // sentences on what to do
}

// String is the warning in full.
func (w JobWarning) String() string { return w.Fact + " " + w.Advice }

// WarningGroup is the warnings of one kind among several jobs.
type WarningGroup struct {
	First JobWarning
	Count int
}

// WarningGroups has a group for each kind, in their order. Those of no job have a Count of 0.
type WarningGroups [len(warningNames)]WarningGroup

// Add counts the warnings of one more job.
func (g *WarningGroups) Add(warnings []JobWarning) {
	for _, warning := range warnings {
		group := &g[warning.Kind]
		if group.Count == 0 {
			group.First = warning
		}
		group.Count++
	}
}

// Warnings has the first of each kind, led by its job's id and how many more there are.
func (g *WarningGroups) Warnings() []JobWarning {
	var warnings []JobWarning
	for _, group := range g {
		if group.Count == 0 {
			continue
		}
		first := group.First
		whose := first.Job.ID
		if group.Count > 1 {
			whose += " (and " + strconv.Itoa(group.Count-1) + " more)"
		}
		first.Fact = whose + ": " + first.Fact
		warnings = append(warnings, first)
	}
	return warnings
}
