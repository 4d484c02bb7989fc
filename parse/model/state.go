// Package model holds the types that cross hpcq's layers: jobs, nodes, queues and diagnoses.
package model

import (
	"strconv"
	"strings"
)

// State is what a job is doing, in the same words on every scheduler.
type State uint8

// The zero State is Unknown, so that a state nobody set is never mistaken for a real one.
const (
	Unknown   State = iota
	Errored         // will not start until someone acts
	Failed          // ended badly
	Running         // holds resources
	Suspended       // started, now stopped
	Pending         // will start by itself
	Held            // has a hold on it
	Completed
	Cancelled
	stateCount
)

var stateNames = [stateCount]string{
	Unknown:   "unknown",
	Errored:   "errored",
	Failed:    "failed",
	Running:   "running",
	Suspended: "suspended",
	Pending:   "pending",
	Held:      "held",
	Completed: "completed",
	Cancelled: "cancelled",
}

// States lists every state, those that need attention first.
func States() []State {
	return []State{Errored, Failed, Running, Suspended, Pending, Held, Completed, Cancelled, Unknown}
}

// ParseState is the inverse of String, in any letter case.
func ParseState(name string) (State, bool) {
	for state, known := range stateNames {
		if strings.EqualFold(name, known) {
			return State(state), true
		}
	}
	return Unknown, false
}

func (s State) String() string { return stateNames[s] }

// Rank is the state's place in States.
func (s State) Rank() int { return int((s + stateCount - 1) % stateCount) }

// Ended reports whether the job is known to be over.
func (s State) Ended() bool { return s == Failed || s == Completed || s == Cancelled }

// Waiting reports whether the job has yet to start.
func (s State) Waiting() bool { return s == Errored || s == Pending || s == Held }

// Active reports whether the job has started and not ended.
func (s State) Active() bool { return s == Running || s == Suspended }

// Counts holds a number of tasks for each State.
type Counts [stateCount]int

// Add counts the job's tasks under its state.
func (c *Counts) Add(job *Job) { c[job.State] += job.Tasks.Or(1) }

// Total is the number of tasks in all states.
func (c *Counts) Total() int {
	total := 0
	for _, n := range c {
		total += n
	}
	return total
}

// String reads "3 running, 497 pending".
func (c *Counts) String() string {
	text := make([]byte, 0, 64)
	for _, state := range States() {
		if c[state] <= 0 {
			continue
		}
		if len(text) > 0 {
			text = append(text, ", "...)
		}
		text = strconv.AppendInt(text, int64(c[state]), 10)
		text = append(text, " "+state.String()...)
	}
	return string(text)
}
