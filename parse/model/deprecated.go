package model

// releasedWords holds the actions that had words of their own when the methods below were released. It never grows.
var releasedWords = map[Action]struct{ verb, done string }{
	Cancel:  {"cancel", "cancelled"},
	Hold:    {"hold", "held"},
	Release: {"release", "released"},
	Requeue: {"requeue", "requeued"},
}

// Verb is the action as a command.
//
// Deprecated: Use scheduler.WordsOf, which knows every action.
func (a Action) Verb() string {
	if words, ok := releasedWords[a]; ok {
		return words.verb
	}
	return "fix"
}

// Done is the action as a result.
//
// Deprecated: Use scheduler.WordsOf, which knows every action.
func (a Action) Done() string {
	if words, ok := releasedWords[a]; ok {
		return words.done
	}
	return "fixed"
}

// String reads "12 cancelled", or "12 not cancelled: Access denied".
//
// Deprecated: Use scheduler.Describe, which knows every action.
func (o Outcome) String() string {
	switch o.Result {
	case Done:
		return o.Job.ID + " " + o.Change.Action.Done()
	case Unconfirmed:
		return o.Change.Action.Verb() + " " + o.Job.ID + ": outcome unknown (" + o.Words + ")"
	}
	return o.Job.ID + " not " + o.Change.Action.Done() + ": " + o.Words
}
