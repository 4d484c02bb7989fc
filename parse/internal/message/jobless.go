package message

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// Jobless is a block that lists nothing: a refusal of a submit command, or a job script.
type Jobless struct {
	Span
	Name, Text string
	// Typed is the command line above it, if there is one.
	Typed string
	// IsCut says that the sender marked something as left out, in it or at its end.
	IsCut bool
	// One of these is set, as in its saved.Block.
	Refusal   *model.Refusal
	ScriptFor model.Scheduler
}

// Loose is a run of lines that are in no block, with no prompt or fence between them. It may be prose or a job's log.
type Loose struct {
	Lines   []string
	Numbers []int // of each of them
	// Typed is the command line right above it, if there is one.
	Typed              string
	IsFenced, IsQuoted bool
}

const (
	maxJobless = 100
	// maxLoose bounds the text of all the Loose together.
	maxLoose = 1 << 20
)

// takeJobless moves past such a block, and keeps it unless it says what another does.
func (s *search) takeJobless(block found) {
	first := s.window.current()
	s.part = Part{Span: Span{first.number, first.number}}
	s.take(block.Lines)
	jobless := Jobless{
		Span: s.part.Span, Name: block.Name, Text: block.Text, Typed: s.command,
		IsCut:   s.part.IsCut || s.window.fill() && s.window.current().afterCut,
		Refusal: block.Refusal, ScriptFor: block.ScriptFor,
	}
	if block.HasRemark {
		s.message.Remarks = append(s.message.Remarks, jobless.Last)
	}
	s.isSpent = true
	s.isInUnread = false
	s.loose = looseState{size: s.loose.size}
	s.unread += len(block.Text)
	isSame := func(other Jobless) bool { return other.Text == jobless.Text }
	switch {
	case slices.ContainsFunc(s.message.Jobless, isSame):
		s.message.Repeats = append(s.message.Repeats, jobless.Span)
	case len(s.message.Jobless) < maxJobless:
		s.message.Jobless = append(s.message.Jobless, jobless)
	default:
		s.message.Unread = append(s.message.Unread, Unread{Span: jobless.Span})
	}
}

// looseState is where the last Loose stands.
type looseState struct {
	isOpen         bool
	stretch, depth int
	column         int // the least at which one of its lines starts
	typed          string
	size           int
}

// noteLoose is told of each line that starts no block.
func (s *search) noteLoose(l *line) {
	state := &s.loose
	// A program that suggests a command indents it.
	isSuggested := state.isOpen && l.stretch == state.stretch && columnOf(l) > state.column
	switch {
	case l.role == prompt && isSuggested:
		return
	case l.role == prompt:
		state.isOpen = false
		state.typed = l.text
		return
	case l.role == markup || state.size > maxLoose || !state.isOpen && text.Blank(l.text):
		return
	}
	// A mail program that wraps a quoted line often leaves the marks off its second half.
	goesOn := state.isOpen && l.stretch == state.stretch && l.depth <= state.depth
	if !goesOn {
		started := Loose{Typed: state.typed, IsFenced: l.isMarkedUp, IsQuoted: l.depth > 0}
		s.message.Loose = append(s.message.Loose, started)
		*state = looseState{isOpen: true, stretch: l.stretch, depth: l.depth, column: columnOf(l), size: state.size}
	}
	run := &s.message.Loose[len(s.message.Loose)-1]
	run.Lines = append(run.Lines, l.text)
	run.Numbers = append(run.Numbers, l.number)
	if !text.Blank(l.text) {
		state.column = min(state.column, columnOf(l))
	}
	state.size += len(l.text) + lineWeight
	state.isOpen = l.depth == state.depth || !text.Blank(l.text)
}

func columnOf(l *line) int { return len(l.literal) - len(strings.TrimLeft(l.literal, " \t>")) }

var scriptLine = lazy.Compile(`^#(?:!/|! /|(?:SBATCH|PBS|\$)\s+[\p{Pd}\x{2212}])`)

// scriptHead follows the comments and directives at the start of a job script, none of which is a prompt.
type scriptHead struct{ isOpen bool }

// holds reports whether the next line is one of them.
func (h *scriptHead) holds(line string) bool {
	line = strings.TrimSpace(line)
	if line == "" {
		return false
	}
	isSlip := strings.HasPrefix(line, "$ -") // a directive that has lost its #
	h.isOpen = h.isOpen && isSlip || line[0] == '#' && (h.isOpen || scriptLine.MatchString(line))
	return h.isOpen
}
