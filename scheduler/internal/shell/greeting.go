package shell

import (
	"bufio"
	"crypto/rand"
	_ "embed"
	"fmt"
	"io"
	"math"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

//go:embed session.sh
var sessionScript string

// Start-up files may print this much before the session is given up on.
const maxGreeting = 1 << 20

// startSession sends sh its script, and waits for the line which says that it is ready.
func startSession(stream Stream, setup string) (*session, error) {
	mark := "hpcq" + rand.Text()
	// The braces make sh read it all before it runs any, so nothing that it starts can swallow the rest.
	script := "{\n" + loginScript(setup) + sessionScript + readyScript(mark) + "\n}\n"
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
	mark := "hpcq" + rand.Text()
	line := `exec sh -c "echo ` + mark + `; export -p"`
	if setup != "" {
		line = setup + " && " + line
	}
	return `hpcq_login=$(printf '%s\n' ` + shellescape.Quote(line) + ` | "${SHELL:-sh}" -l 2>&1)
case $hpcq_login in
*` + mark + `*) command eval "${hpcq_login#*` + mark + `}" 2>/dev/null; hpcq_login= ;;
*) hpcq_login="failed: $hpcq_login" ;;
esac
`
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
