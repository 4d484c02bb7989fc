package shell

import (
	"bufio"
	"crypto/rand"
	_ "embed"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

var (
	//go:embed login.sh
	loginFunctions string
	//go:embed session.sh
	sessionScript string
	//go:embed cleanup.sh
	cleanupScript string
)

// Start-up files may print this much before the session is given up on.
const maxGreeting = 1 << 20

// startSession sends sh its script, and waits for the line which says that it is ready.
func startSession(stream Stream, setup string) (*session, error) {
	mark := "hpcq" + rand.Text()
	// The braces make sh read it all before it runs any, so nothing that it starts can swallow the rest.
	script := "{\n" + cleanupScript + loginScript(setup) + sessionScript + readyScript(mark) + "\n}\n"
	if _, err := io.WriteString(stream, script); err != nil {
		return nil, stream.Failure()
	}
	limited := &io.LimitedReader{R: stream, N: maxGreeting}
	reader := bufio.NewReaderSize(limited, 64<<10)
	ready, err := readMarkedLine(reader, mark)
	if err != nil {
		return nil, stream.Failure()
	}
	variables, loginFailure, _ := strings.Cut(ready, " ")
	loginFailure = strings.TrimSpace(loginFailure)
	if variables == "" {
		return nil, &LinkError{Err: errNoShell("hpcq needs awk there"), Final: true}
	}
	if setup != "" && loginFailure != "" {
		words := strings.TrimSpace(strings.TrimPrefix(loginFailure, "failed:"))
		advice := fmt.Sprintf("the set-up line %q failed; mend it in the config file. %.200s", setup, words)
		return nil, &LinkError{Err: errNoShell(advice), Final: true}
	}
	limited.N = math.MaxInt64
	return newSession(stream, reader, strings.Split(variables, ",")), nil
}

// loginScript loads the environment of a login shell, whatever kind that is. What its start-up files print is dropped.
func loginScript(setup string) string {
	random := rand.Text()
	mark := "hpcq" + random
	// Each line is marked, since a process that the files have started may be printing too.
	// The mark is in two parts here, in case they have the shell echo its commands.
	markLines := `while IFS= read -r line; do printf "hpcq%s%s\n" ` + random + ` "$line"; done`
	line := `exec sh -c 'export -p | { LC_ALL=C; ` + markLines + `; }'`
	if setup != "" {
		line = setup + " && " + line
	}
	return withoutComments(loginFunctions) + "hpcq_log_in " + shellescape.QuoteCommand([]string{line, mark}) + "\n"
}

// withoutComments shortens a script that has to fit on a command line.
func withoutComments(script string) string {
	lines := slices.DeleteFunc(strings.SplitAfter(script, "\n"), func(line string) bool {
		return strings.HasPrefix(strings.TrimSpace(line), "#")
	})
	return strings.Join(lines, "")
}

// readyScript prints a line of the mark, the names in the environment, and the last words of a login that failed.
func readyScript(mark string) string {
	const (
		variables    = `"$("$hpcq_awk" 'BEGIN { for (name in ENVIRON) printf "%s,", name }' </dev/null | tr -d ' \n')"`
		loginFailure = `"$(printf %s "$hpcq_login" | tail -n 2 | tr '\n' ' ')"`
	)
	return `printf '\n%s %s %s\n' ` + mark + " " + variables + " " + loginFailure + " >&3"
}

// readMarkedLine skips to the line that starts with the mark, and returns the rest of it.
func readMarkedLine(reader *bufio.Reader, mark string) (string, error) {
	for {
		line, err := reader.ReadString('\n')
		if err != nil {
			return "", err
		}
		if rest, marked := strings.CutPrefix(line, mark+" "); marked {
			return rest, nil
		}
	}
}
