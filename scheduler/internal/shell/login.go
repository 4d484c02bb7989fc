package shell

import (
	"crypto/rand"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

var (
	//go:embed login.sh
	loginFunctions string
	//go:embed salvage.sh
	salvagePrelude string
)

// emptyAnswers go before a shell's input, for start-up files that ask questions.
var emptyAnswers = strings.Repeat("\n", 16)

// loginScript loads the environment of a login shell, whatever kind that is. What its start-up files print is dropped.
func loginScript(setup string) string {
	random := rand.Text()
	mark := "hpcq" + random
	// Each line is marked, since a process that the files have started may be printing too.
	// The mark is in two parts here, in case they have the shell echo its commands.
	markLines := `while IFS= read -r line; do printf "hpcq%s%s\n" ` + random + ` "$line"; done`
	line := `exec /bin/sh -c 'export -p | { LC_ALL=C; ` + markLines + `; }'`
	if setup != "" {
		line = setup + " && " + line
	}
	lines := `echo hpcq""` + random + ".reached\n" + line
	prelude := "hpcq_lines=" + shellescape.Quote(lines) + "\n" + withoutComments(salvagePrelude)
	args := shellescape.QuoteCommand([]string{mark, emptyAnswers + lines, prelude})
	return withoutComments(loginFunctions) + "hpcq_log_in " + args + "\n"
}

// withoutComments shortens a script that has to fit on a command line.
func withoutComments(script string) string {
	lines := slices.DeleteFunc(strings.SplitAfter(script, "\n"), func(line string) bool {
		return strings.HasPrefix(strings.TrimSpace(line), "#")
	})
	for i, line := range lines {
		lines[i] = strings.TrimLeft(line, "\t")
	}
	return strings.Join(lines, "")
}

// loginOutcome is the first word of what login.sh leaves in hpcq_login.
type loginOutcome string

const (
	loginEndedEarly loginOutcome = "early"
	loginCut        loginOutcome = "cut:"
	loginFailed     loginOutcome = "failed:"
)

// failure is nil if the login environment was read. Without it, the commands on the PATH may be another cluster's.
func (o loginOutcome) failure(setup, lastWords string) error {
	var advice string
	switch {
	case o == loginFailed && setup != "":
		advice = fmt.Sprintf("the set-up line %q failed; mend it in the config file.", setup)
	case o == loginFailed, o == loginCut:
		advice = startUpFiles + " end the login shell before hpcq can read its environment or run a `setup` line; " +
			"have any exec or exit in them run only on a terminal."
	default:
		return nil
	}
	return &LinkError{Err: noShellError{strings.TrimSpace(fmt.Sprintf("%s %.200s", advice, lastWords))}, Final: true}
}
