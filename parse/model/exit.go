package model

import "fmt"

var signalNames = map[int]string{
	1:  "hung up",
	2:  "interrupted",
	4:  "illegal instruction",
	6:  "aborted",
	7:  "bus error",
	8:  "arithmetic error",
	9:  "killed",
	11: "segmentation fault",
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
