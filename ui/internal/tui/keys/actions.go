// Package keys declares what keys are for, and works out which keys each action has once the user has chosen theirs.
package keys

import "slices"

// Action is something that a key does. The config file, the help, the footer and the docs all read it.
// One that only a single view has is declared in that view's file.
type Action struct {
	Name     string // in the config file
	Help     string
	Defaults []string
	// Acts is set if it does something on the cluster. Such a key must pass the gate, and read-only mode hides it.
	Acts bool
	// Deliberate is set if pasted text must not set it off. Its key counts only if no other comes near it in time.
	Deliberate bool
}

// Is reports whether two actions are the same.
func (a Action) Is(other Action) bool { return a.Name == other.Name }

// section is a run of actions, in the order in which they are declared and listed.
type section []Action

func (s *section) declare(action Action) Action {
	*s = append(*s, action)
	return action
}

func (s *section) add(name, help string, defaults ...string) Action {
	return s.declare(Action{Name: name, Help: help, Defaults: defaults})
}

func (s *section) addDeliberate(name, help string, defaults ...string) Action {
	return s.declare(Action{Name: name, Help: help, Defaults: defaults, Deliberate: true})
}

func (s *section) addActing(name, help string, defaults ...string) Action {
	return s.declare(Action{Name: name, Help: help, Defaults: defaults, Deliberate: true, Acts: true})
}

var moving, working, closing section

// The actions that several parts of the screen share.
var (
	Up       = moving.add("up", "move up", "up", "k")
	Down     = moving.add("down", "move down", "down", "j")
	PageUp   = moving.add("page_up", "a page up", "pgup")
	PageDown = moving.add("page_down", "a page down", "pgdown")
	Top      = moving.add("top", "to the top", "g", "home")
	Bottom   = moving.add("bottom", "to the bottom, and follow output", "G", "end")

	Open          = working.add("open", "open a job or node; list the jobs of another row", "enter")
	Back          = working.add("back", "go back; drop a cancel, the marks or the filter", "esc")
	NextTab       = working.add("next_tab", "next tab: Why, Details, Output, Script", "tab")
	PreviousTab   = working.add("previous_tab", "previous tab", "shift+tab")
	Unfold        = working.add("unfold", "unfold an array or workflow", "right", "l")
	Fold          = working.add("fold", "fold an array or workflow", "left", "h")
	Workflows     = working.add("workflows", "fold like-named jobs, or list each", "w")
	Dependencies  = working.add("dependencies", "what it waits for, and what waits for it", "d")
	Cancel        = working.addActing("cancel", "cancel the job, or the marked ones", "x")
	Undo          = working.addDeliberate("undo", "take a cancel back; stop sending", "u")
	Fix           = working.addActing("fix", "apply the offered fix", "f")
	Edit          = working.addActing("edit", "change what a waiting job asks for", "E")
	Hold          = working.addActing("hold", "hold or release", "p")
	Requeue       = working.addActing("requeue", "run an ended job again; requeue a running one", "R")
	Suspend       = working.addActing("suspend", "pause a running job", "z")
	Drain         = working.addActing("drain", "keep new jobs off a node", "D")
	Resume        = working.addActing("resume", "resume a suspended job or a drained node", "U")
	Mark          = working.addDeliberate("mark", "mark or unmark the job or node", "space")
	MarkAll       = working.addDeliberate("mark_all", "mark or unmark all that are shown", "*")
	Filter        = working.add("filter", "filter the rows; search a tab", "/")
	NextMatch     = working.add("next_match", "next match", "n")
	PreviousMatch = working.add("previous_match", "previous match", "N")
	State         = working.add("state", "show one state at a time", "s")
	Stream        = working.add("stream", "switch between stdout and stderr", "s")
	NextGroup     = working.add("next_group", "log of the next group of failed tasks", "]")
	PreviousGroup = working.add("previous_group", "log of the previous group", "[")
	Sort          = working.add("sort", "sort by the next column", "o")
	Reverse       = working.add("reverse", "reverse the order", "O")
	AllUsers      = working.add("all_users", "your jobs or everyone's", "a")
	Copy          = working.addDeliberate("copy", "copy the id", "y")
	CopyReport    = working.addDeliberate("copy_report", "copy a report for the help desk", "Y")
	LogSize       = working.add("log_size", "enlarge the log, or shrink it", "L")
	LogHide       = working.add("log_hide", "hide the log, or show it", "H")
	LogStream     = working.add("log_stream", "the log's stdout or stderr", "S")
	Pager         = working.addDeliberate("pager", "output in $PAGER", "e")
	Shell         = working.addActing("shell", "shell on the job's node", "t")
	LookAtNode    = working.addActing("look_at_node", "GPUs and processes on its node", "i")

	Refresh = closing.add("refresh", "refresh now; log in again", "r")
	Mouse   = closing.add("mouse", "mouse off, to select and copy text; or on", "M")
	Help    = closing.add("help", "this help", "?")
	Quit    = closing.addDeliberate("quit", "quit, sending any cancel first", "q")
)

// Place is one part of the screen, with the actions that are on offer together. No two of them can have the same key.
type Place struct {
	Name    string // for a message, as in "the help"
	Actions []Action
}

func includes(actions []Action, action Action) bool { return slices.ContainsFunc(actions, action.Is) }

func placesOf(action Action, places []Place) []Place {
	return slices.DeleteFunc(slices.Clone(places), func(place Place) bool { return !includes(place.Actions, action) })
}

// List gives each action once, in the order of the docs: the shared ones, around those that the views add.
func List(ofViews []Action) []Action {
	listed := slices.Concat(moving, working)
	for _, action := range ofViews {
		if !includes(listed, action) && !includes(closing, action) {
			listed = append(listed, action)
		}
	}
	return append(listed, closing...)
}
