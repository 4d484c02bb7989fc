package model

import (
	"fmt"
	"strings"
)

// Cause is the kind of reason for a job's state. Parsers choose it, so that diagnosis needs no scheduler's codes.
type Cause uint8

// Causes of waiting, then of ending.
const (
	NoCause        Cause = iota
	OthersAhead          // jobs of higher priority go first
	NoRoom               // the resources are in use
	NodesDown            // the nodes it needs are down or reserved
	QueueStopped         // its queue starts no jobs
	UsageLimit           // a limit on a user, account or group, which clears as jobs end
	RequestLimit         // the request breaks a limit on one job, which never clears
	NeverFits            // no node has what it asks for
	NotAllowed           // its account, QOS or reservation is not valid
	Throttled            // its array runs only so many tasks at a time
	StartsLater          // it has a begin time
	WaitsForJob          // it has a dependency
	DeadDependency       // it has a dependency that cannot be met
	UserHold
	AdminHold
	BadWorkDir
	BadOutput
	LaunchFailed
	ErrorState // the scheduler flagged it, for a reason given in its own words
	Leaving    // it has been ended, and is being cleaned up
	BadExit
	Signalled
	OutOfTime
	OutOfMemory
	NodeFailed
	Preempted
	Vanished // it left the queue without a trace
)

// LimitKind tells apart the usage limits that clear in different ways.
type LimitKind uint8

// The kinds of usage limit.
const (
	OtherLimit  LimitKind = iota
	BudgetLimit           // an allowance that is spent, and does not come back as jobs end
)

// Depends lists the jobs that a job waits for, as "afterok:12(failed),afterany:13".
// A "?" in place of the commas means that any one is enough.
type Depends string

// Dependency is one entry of Depends.
type Dependency struct {
	Kind string // afterok, afterany, singleton…
	ID   string // empty for a kind that names no job
	Dead bool   // it can never be met
	Spec string // the entry as it would be submitted
}

// AnyOne reports whether meeting one entry is enough.
func (d Depends) AnyOne() bool { return strings.Contains(string(d), "?") }

// List splits the entries.
func (d Depends) List() []Dependency {
	var list []Dependency
	for entry := range strings.FieldsFuncSeq(string(d), func(r rune) bool { return r == ',' || r == '?' }) {
		spec, status, _ := strings.Cut(entry, "(")
		kind, ids, _ := strings.Cut(strings.ReplaceAll(spec, "_*", ""), ":")
		for id := range strings.SplitSeq(ids, ":") {
			job, _, _ := strings.Cut(id, "+") // "+10" is a delay in minutes
			list = append(list, Dependency{Kind: kind, ID: job, Dead: status == "failed)", Spec: strings.TrimSuffix(kind+":"+id, ":")})
		}
	}
	return list
}

// Phrase reads "waits for 4, 5", or "needs job 9, which failed".
func (d Depends) Phrase() string {
	var ids []string
	for _, dep := range d.List() {
		switch {
		case dep.Dead && dep.Kind == "afternotok":
			return fmt.Sprintf("needs job %s to fail, which it did not", dep.ID)
		case dep.Dead:
			return fmt.Sprintf("needs job %s, which failed", dep.ID)
		case dep.ID != "":
			ids = append(ids, dep.ID)
		}
	}
	switch {
	case len(ids) > 0:
		return "waits for " + Abridge(ids, 4)
	case strings.Contains(string(d), "singleton"):
		return "waits for an earlier job of the same name"
	}
	return "waits for another job"
}

var signalNames = map[int]string{
	1: "hung up", 2: "interrupted", 4: "illegal instruction", 6: "aborted", 7: "bus error", 8: "arithmetic error",
	9: "killed", 11: "segmentation fault", 13: "broken pipe", 15: "terminated", 24: "CPU time limit", 25: "file size limit",
}

// SignalPhrase reads "segmentation fault (signal 11)". The numbers are Linux's.
func SignalPhrase(signal int) string {
	if name, ok := signalNames[signal]; ok {
		return fmt.Sprintf("%s (signal %d)", name, signal)
	}
	return fmt.Sprintf("signal %d", signal)
}

// ExitPhrase reads "exit 3", with the meaning that shells give to some codes.
func ExitPhrase(code int) string {
	meaning := signalNames[code-128]
	switch code {
	case 126:
		meaning = "command not executable"
	case 127:
		meaning = "command not found"
	}
	if meaning == "" {
		return fmt.Sprintf("exit %d", code)
	}
	return fmt.Sprintf("exit %d (%s)", code, meaning)
}

// BaseOf is the number that an id of any scheduler starts with.
func BaseOf(id string) string { return id[:leadingDigits(id)] }
