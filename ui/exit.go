package ui

import (
	"errors"
	"fmt"
)

type exitCode int

// The exit codes are a promise.
const (
	exitFailed     exitCode = 1
	exitUsage      exitCode = 2
	exitIncomplete exitCode = 3 // wait: a job did not complete
	exitTimedOut   exitCode = 4
)

// exitError is an error with its exit code.
type exitError struct {
	code  exitCode
	cause error // nil if the user has been told already
}

func (e exitError) Error() string { return fmt.Sprintf("exit code %d", e.code) }

// errReported is a failure that the user has been told of.
var errReported = exitError{code: exitFailed}

func usage(err error) error { return exitError{code: exitUsage, cause: err} }

// exitFor gives a code to an error that has none.
func (s *session) exitFor(err error) exitError {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit
	}
	if !s.started {
		return exitError{code: exitUsage, cause: err}
	}
	return exitError{code: exitFailed, cause: err}
}
