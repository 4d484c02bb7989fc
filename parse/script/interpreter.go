package script

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"hpcq/parse/model"
)

// Interpreter is the program that the #! line names. It is empty if there is none.
func Interpreter(text string) string {
	command, _ := interpreterLine(text)
	if words := strings.Fields(command); len(words) > 0 {
		return words[0]
	}
	return ""
}

// interpreterLine is what follows the #! of the first line.
func interpreterLine(text string) (command string, found bool) {
	command, found = strings.CutPrefix(strings.TrimPrefix(text, byteOrderMark), "#!")
	if !found {
		return "", false
	}
	if end := strings.IndexAny(command, "\r\n"); end >= 0 {
		command = command[:end]
	}
	return command, true
}

var shells = []string{"sh", "bash", "dash"}

// CheckInterpreter is for a scheduler that has the kernel start the script. The kernel splits a #! line only once,
// and hands the program all the rest as one argument.
func CheckInterpreter(text string, findings *Findings) {
	command, found := interpreterLine(text)
	if !found {
		return
	}
	fail := func(words, next string) { findings.Fail(1, model.BadInterpreter, words+", so "+FailsAtLaunch, next) }
	words := strings.Fields(command)
	switch {
	case oddSpace.MatchString(command):
		fail("the #! line holds a typographic space", "Type the line again.")
		return
	case len(words) == 0:
		fail("the #! line names no program", "Make it #!/bin/bash.")
		return
	}
	program, arguments := path.Base(words[0]), words[1:]
	isShell := slices.Contains(shells, program)
	joined := fmt.Sprintf("%s gets %q as one word", program, Clip(strings.Join(arguments, " ")))
	switch {
	case isShell && strings.Contains(command, " #"):
		fail("a #! line cannot hold a comment", "Move it to a line of its own.")
	case isShell && len(arguments) > 1:
		fail(joined, "Leave one word after "+Clip(words[0])+", and put the rest in a set line below the directives.")
	case program == "env" && len(arguments) > 1 && !strings.HasPrefix(arguments[0], "-"):
		fail(joined, "Give the program's full path in place of env, or write env -S.")
	}
}
