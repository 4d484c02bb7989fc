package model

// Wish is what a user asks of fit with hpcq's own flags. What it leaves open is zero.
type Wish struct {
	Amendment
	Nodes int
}

// Request is the size of a job that asks for nothing else.
func (w Wish) Request() Request {
	return Request{Resources{max(1, w.CPUs), w.GPUs.Or(0), w.Memory}, max(1, w.Nodes), w.Time}
}

// Severity is how much a Finding matters.
type Severity string

// The severities.
const (
	Fatal   Severity = "error"   // the script would be refused, or its job would fail at launch
	Warning Severity = "warning" // it would not do what it seems to say
)

// Flaw is a kind of mistake in a job script.
type Flaw string

// The flaws.
const (
	BadEncoding      Flaw = "encoding"
	BadLineEnds      Flaw = "line_ends"
	BadInterpreter   Flaw = "interpreter"
	BadDirective     Flaw = "directive"
	IgnoredDirective Flaw = "ignored"
	OtherScheduler   Flaw = "other_scheduler"
	NoUnit           Flaw = "no_unit"
	NotExpanded      Flaw = "not_expanded"
	BadPath          Flaw = "path"
)

// Finding is one mistake in a job script.
type Finding struct {
	Cluster     string
	Line        int // from 1; 0 if it is on none
	Severity    Severity
	Flaw        Flaw
	Words, Next string
}

// ScriptFit is one cluster's answer to a job script.
type ScriptFit struct {
	Fit
	Elsewhere []string // the queues that would start it, if its own never would
	Findings  []Finding
}
