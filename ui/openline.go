package ui

import (
	"os"

	"github.com/charmbracelet/x/ansi"
)

// openLine is a line of the terminal that the cursor is still on: a status, or a prompt that awaits its answer.
type openLine struct {
	terminal *os.File
	ending   string // makes way for the next line
}

// endLine keeps what is written next from being glued to an open line.
func (s *session) endLine() {
	if line := s.openLine.Swap(nil); line != nil {
		_, _ = line.terminal.WriteString(line.ending)
	}
}

// setStatusLine overwrites the last line of stderr, if that is a terminal which can.
func (s *session) setStatusLine(text string) {
	s.endLine()
	if text != "" && takesEscapes(s.stderr) {
		_, _ = s.stderr.WriteString(text)
		s.openLine.Store(&openLine{s.stderr, "\r" + ansi.EraseLineRight})
	}
}

// showPrompt leaves the line open. An answer ends it by itself, and without one it is ended for the user.
func (s *session) showPrompt(terminal *os.File, text string) (finish func(answered bool)) {
	s.endLine()
	_, _ = terminal.WriteString(text + " ")
	line := &openLine{terminal, "\n"}
	s.openLine.Store(line)
	return func(answered bool) {
		if s.openLine.CompareAndSwap(line, nil) && !answered {
			_, _ = terminal.WriteString(line.ending)
		}
	}
}
