package ui

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func takesEscapes(f *os.File) bool { return isTerminal(f) && os.Getenv("TERM") != "dumb" }

// width is that of the terminal, or 0 where output goes to a file or pipe.
func (s *session) width() int {
	width, _, _ := term.GetSize(int(s.stdout.Fd()))
	return max(0, width-1)
}

// print writes lines to stdout. They may be styled, so other people's text in them must have been made safe.
func (s *session) print(lines []string) error {
	s.endLine()
	out := bufio.NewWriter(s.stdout)
	for _, line := range lines {
		_, _ = out.WriteString(s.theme.Finish(line) + "\n") // Flush has the error
	}
	return out.Flush()
}

func printable(lines []string) []string {
	safe := make([]string, len(lines))
	for i, line := range lines {
		safe[i] = model.Printable(line)
	}
	return safe
}

// say writes a line to stderr, with other people's text made safe.
func (s *session) say(line string) {
	s.endLine()
	_, _ = fmt.Fprintln(s.stderr, s.theme.Finish(model.Printable(line)))
}

// warn says a line in the name of the program.
func (s *session) warn(line string) { s.say("hpcq: " + line) }

// complain says an error, or each of those that were joined into it.
func (s *session) complain(err error) {
	for _, part := range separate(err) {
		s.warn(part.Error())
	}
}

// separate undoes errors.Join.
func separate(err error) []error {
	if err == nil {
		return nil
	}
	joined, wrapsSeveral := err.(interface{ Unwrap() []error })
	// One sentence may wrap several errors too, and is said whole.
	isOneLine := !strings.Contains(err.Error(), "\n")
	if !wrapsSeveral || isOneLine {
		return []error{err}
	}
	var parts []error
	for _, part := range joined.Unwrap() {
		parts = append(parts, separate(part)...)
	}
	return parts
}

// asFailure keeps the cluster of an error that has one.
func asFailure(err error) scheduler.Failure {
	if failure, ok := errors.AsType[scheduler.Failure](err); ok && failure.Error() == err.Error() {
		return failure
	}
	return scheduler.Failure{Err: err}
}

// failed names each cluster that failed. It is nil if none did.
func (s *session) failed(failures []scheduler.Failure) error {
	if len(failures) == 0 {
		return nil
	}
	for _, failure := range failures {
		// The command's last word is that it was interrupted, which is no failure of a cluster's.
		if s.stopCause == nil || !errors.Is(failure.Err, s.stopCause()) {
			s.complain(failure)
		}
	}
	return errReported
}
