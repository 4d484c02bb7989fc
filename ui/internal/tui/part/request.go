package part

import (
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

// Request is something that a part wants done, and that is not its own to do. A nil Request is nothing.
type Request interface{ isRequest() }

// Batch is several requests, carried out in order.
type Batch []Request

// Notice puts a text above the footer. The zero Notice clears it.
type Notice struct {
	Text string
	Tone model.State
	// YieldsFor is how long an earlier notice keeps its place against this one.
	YieldsFor time.Duration
	// Insists has it share that place, where it would not be shown otherwise.
	Insists bool
}

// Inform is a plain notice.
func Inform(text string) Notice { return Notice{Text: text, Tone: model.Unknown} }

// Warn is a notice of something that went wrong, or was refused.
func Warn(text string) Notice { return Notice{Text: text, Tone: model.Errored} }

// Ask opens a dialog, after any that are open.
type Ask struct {
	Dialog Dialog
	// DeafFor is how long it ignores keys, so that what was typed for something else cannot answer it.
	// A question does so for a moment even if this is not set.
	DeafFor time.Duration
}

// Open covers the view with a pane, such as that of one job.
type Open struct{ Pane Pane }

// ShowText covers all else with paragraphs to read.
type ShowText struct {
	Title      string
	Paragraphs []string
}

// ToggleHelp opens the help, or closes the text that is open.
type ToggleHelp struct{}

// ToggleMouse leaves the mouse to the terminal, which can then select text, or takes it back.
type ToggleMouse struct{}

// Back closes the text or the pane in front or, with neither, goes to the first view,
// or to the one that a ListJobs or ListNodes came from.
type Back struct{}

// ShowView brings the view of that name to the front.
type ShowView struct{ Name string }

// ListJobs shows everyone's jobs that match a filter, until the user leaves them.
type ListJobs struct{ Filter string }

// ListNodes shows the nodes that match a filter, such as that of listing.NodesFilter.
type ListNodes struct{ Filter string }

// SetAllUsers chooses between everyone's jobs and the user's own.
type SetAllUsers struct{ All bool }

// Refresh polls at once, and has the pane in front fetch again.
type Refresh struct{}

// Move moves in the part that is in front.
type Move struct{ By int }

// Selection is the jobs that the user means.
type Selection struct {
	Choices []scheduler.Choice
	Caveat  string // what any question about them must add, such as that they match only fuzzily
	MustAsk bool   // no change of them is routine, since the row does not name its jobs
	// Accepted, if set, is called at the moment when the user commits to a change of them.
	Accepted func()
}

// Change proposes a change to jobs. It is sent after a question or a countdown, unless it is routine.
type Change struct {
	Selection
	Change model.Change
}

// Fix looks for fixes to jobs, and proposes them.
type Fix struct{ Selection }

// Edit opens a form on what jobs ask for, and proposes the change.
type Edit struct{ Selection }

// Again runs ended jobs again, or requeues running ones. It asks which, if there are both.
type Again struct {
	Selection
	// ShowsFailures reports whether the user sees failed tasks of a chosen array, which its parts may lack.
	ShowsFailures func(scheduler.Choice) bool
}

// NodeSelection is the nodes that the user means.
type NodeSelection struct {
	Nodes    []*model.Node
	Accepted func() // called at the moment when the user commits to a change of them
}

// Drain asks for a reason, and proposes to keep new jobs off nodes.
type Drain struct{ NodeSelection }

// ResumeNodes proposes to undo the drain of nodes.
type ResumeNodes struct{ NodeSelection }

// Undo takes the last cancel back.
type Undo struct{}

// Copy puts text on the terminal's clipboard.
type Copy struct{ Text string }

// Emit sends the terminal a control sequence, such as its bell.
type Emit struct{ Sequence string }

// RunProgram gives the terminal to a program until it ends.
type RunProgram struct {
	Program scheduler.Program
	Name    string // for a message, as in "the shell"
}

// Quit exits once every change has been sent and judged.
type Quit struct{}

// Exit exits at once.
type Exit struct{}

func (Batch) isRequest()       {}
func (Task) isRequest()        {}
func (Notice) isRequest()      {}
func (Ask) isRequest()         {}
func (Open) isRequest()        {}
func (ShowText) isRequest()    {}
func (ToggleHelp) isRequest()  {}
func (ToggleMouse) isRequest() {}
func (Back) isRequest()        {}
func (ShowView) isRequest()    {}
func (ListJobs) isRequest()    {}
func (ListNodes) isRequest()   {}
func (SetAllUsers) isRequest() {}
func (Refresh) isRequest()     {}
func (Move) isRequest()        {}
func (Change) isRequest()      {}
func (Fix) isRequest()         {}
func (Edit) isRequest()        {}
func (Again) isRequest()       {}
func (Drain) isRequest()       {}
func (ResumeNodes) isRequest() {}
func (Undo) isRequest()        {}
func (Copy) isRequest()        {}
func (Emit) isRequest()        {}
func (RunProgram) isRequest()  {}
func (Quit) isRequest()        {}
func (Exit) isRequest()        {}
