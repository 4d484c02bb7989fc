package model

import (
	"fmt"
	"strings"
)

var signalNames = map[int]string{
	1:  "hung up",
	2:  "interrupted",
	4:  "illegal instruction",
	6:  "aborted",
	7:  "bus error",
	8:  "arithmetic error",
	9:  "killed",
	10: "user signal 1",
	11: "segmentation fault",
	12: "user signal 2",
	13: "broken pipe",
	15: "terminated",
	24: "CPU time limit",
	25: "file size limit",
}

// SignalPhrase reads "segmentation fault (signal 11)". The numbers are Linux's.
func SignalPhrase(signal int) string {
	if name, ok := signalNames[signal]; ok {
		return fmt.Sprintf("%s (signal %d)", name, signal)
	}
	return fmt.Sprintf("signal %d", signal)
}

// SignalExit is added to a signal's number to make the exit code by which a shell reports it.
const SignalExit = 128

// ExitPhrase reads "exit 3", with the meaning that shells give to some codes.
func ExitPhrase(code int) string {
	meaning := signalNames[code-SignalExit]
	switch code {
	case 126:
		meaning = "command not executable"
	case 127:
		meaning = "command not found"
	}
	if meaning == "" {
		return fmt.Sprintf("exit %d", code)
	}
	return fmt.Sprintf("exit %d (%s)", code, meaning)
}

// EitherExitPhrase is for a code from which 128 may have been taken, and reads "exit 9 or 137 (killed)".
// It leaves the higher code out where that is seldom seen, and the lower has no meaning to mislead with.
func EitherExitPhrase(code int) string {
	higher := code + SignalExit
	isFatalSignal := code > 2 && signalNames[code] != ""
	if !isFatalSignal && code < 126 {
		return ExitPhrase(code)
	}
	return ExitPhrase(code) + " or" + strings.TrimPrefix(ExitPhrase(higher), "exit")
}

// OtherExitCode is what the exit code may have been instead. It is unknown where there is no doubt.
func (j *Job) OtherExitCode() Opt[int] {
	if !j.ExitMayBeHigher {
		return Opt[int]{}
	}
	return j.ExitCode.Plus(Some(SignalExit))
}

// SetExit gives the job an exit code that is sure, and explains it by that unless it has another cause.
func (j *Job) SetExit(code int) {
	j.ExitCode = Some(code)
	j.ExitMayBeHigher = false
	if j.Cause == BadExit {
		j.Why = ExitPhrase(code)
	}
}
