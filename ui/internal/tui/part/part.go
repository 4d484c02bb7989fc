// Package part is the contract between the screen's root and its parts.
// A part is given a State, which it only reads, and hands back a Request, which the root carries out.
package part

import (
	"image"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/ui/internal/tui/keys"
)

// Part fills the middle of the screen, and has the keys while it is in front.
type Part interface {
	// Bindings lists its keys, with those that have a hint in the order of the footer.
	// The hints may vary with the state, but the actions may not: they are read once to find which keys clash.
	Bindings(State) []Binding
	// Move goes down by a number of rows, or up if it is negative, and stops at the ends.
	Move(by int)
	// Draw gives its lines. The root cuts what is too long or too wide.
	Draw(Frame) []string
}

// Pane is a part that shows something of the clusters, and keeps it up to date.
type Pane interface {
	Part
	// Update works out or fetches what the event has made out of date.
	Update(State, Event) Request
}

// Event is why a pane is updated.
type Event uint8

// The events.
const (
	Opened    Event = iota // it came to the front, or the user chose other jobs to see
	Polled                 // the jobs or nodes changed
	Refreshed              // the user asked for it
)

// Closer is a pane that has work to drop when it is closed.
type Closer interface {
	Close()
}

// Attentive is a view that looks further into the row on which its cursor rests.
type Attentive interface {
	// Attend is called after every message, so it must be quick. inFront says that nothing covers the view.
	Attend(s State, inFront bool) Request
}

// Point is a cell of the screen.
type Point = image.Point

// Clickable is a part in which a click selects something. It must never start or confirm an action.
type Clickable interface {
	Click(State, Point) Request
}

// Focused is a part in which the user looks at one job, whose use is then sampled often.
type Focused interface {
	// Focus is that job if it is running, and otherwise nil. It is called after every message.
	Focus() *model.Job
}

// Guarded is a part whose rows can change under a key.
type Guarded interface {
	// UnsafeToAct says why a key that acts could hit something that the user did not mean, if it could.
	// The state's time is when the key was pressed.
	UnsafeToAct(State) string
}

// Binding is what an action does in one part. A part's own comes before the root's for the same action.
type Binding struct {
	Action keys.Action
	Hint   string              // its text in the footer, if it is worth one
	Run    func(State) Request // nil if it is only a hint for a key that is bound elsewhere
}

// Hint names in the footer a key that is bound elsewhere.
func Hint(action keys.Action, text string) Binding { return Binding{Action: action, Hint: text} }

// Always is a Run that makes the same request whatever the state.
func Always(request Request) func(State) Request {
	return func(State) Request { return request }
}

// Dialog takes the keys and the bottom of the screen until it is answered.
type Dialog interface {
	// Handle takes a key or a paste, and reports whether that has ended the dialog.
	Handle(State, tea.Msg) (request Request, ended bool)
	Draw(Canvas) []string
}
