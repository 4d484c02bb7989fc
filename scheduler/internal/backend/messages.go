package backend

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

// CommandError is a scheduler command that failed by its own account.
type CommandError struct {
	Program string
	shell.Result
}

func (e *CommandError) Error() string {
	message := OneLine(e.Stderr)
	signalled := e.Exit > 128 && e.Exit < 150
	switch {
	case message == "" && signalled:
		return fmt.Sprintf("%s ended early: %s", e.Program, model.SignalPhrase(e.Exit-128))
	case message == "":
		return fmt.Sprintf("%s failed with exit code %d", e.Program, e.Exit)
	case strings.HasPrefix(message, e.Program+":"):
		return message
	}
	return e.Program + ": " + message
}

// OneLine puts the start of a command's message on one line.
func OneLine(message string) string {
	start := message[:min(len(message), 2000)]
	lines := slices.Compact(Lines(start))
	return fmt.Sprintf("%.400s", strings.Join(lines[:min(len(lines), 3)], "; "))
}

// Lines splits a message into its lines that are not blank.
func Lines(message string) []string {
	var lines []string
	for line := range strings.Lines(message) {
		if trimmed := strings.TrimSpace(line); trimmed != "" {
			lines = append(lines, trimmed)
		}
	}
	return lines
}

// Said reports whether err is a failed command whose message holds one of the phrases.
func Said(err error, phrases ...string) bool {
	failure, ok := errors.AsType[*CommandError](err)
	return ok && containsAny(failure.Stderr, phrases...)
}

// IsMissing reports whether err is that of a program which is not installed, here or at the other end of a link.
func IsMissing(err error) bool {
	const commandNotFound = 127
	failure, ran := errors.AsType[*CommandError](err)
	return errors.Is(err, exec.ErrNotFound) || ran && failure.Exit == commandNotFound
}

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// withProgram says which program an error is about, and what to do if it is missing.
func withProgram(program string, err error) error {
	_, isLink := errors.AsType[*shell.LinkError](err)
	switch {
	case err == nil || isLink:
		return err
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%w; load the scheduler's module, or run hpcq on a login node", err)
	}
	return fmt.Errorf("%s: %w", program, err)
}

// Admins names whom a user should ask, given the site's support address or none.
func Admins(contact string) string {
	if contact != "" {
		return "the cluster's support (" + contact + ")"
	}
	return "the cluster's admins"
}
