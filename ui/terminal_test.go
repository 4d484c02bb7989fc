package ui

import (
	"cmp"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"hpcq/internal/await"
)

// morning is when every typed command starts. The clock then stands still, unless the command waits.
var morning = time.Date(2026, time.March, 12, 9, 30, 0, 0, time.UTC)

// sitAtATerminal gives the test the same zone, locale, settings and program name on any machine.
func sitAtATerminal(t *testing.T) {
	t.Helper()
	home := t.TempDir()
	for name, value := range map[string]string{
		"HOME": home, "XDG_CONFIG_HOME": home, "HPCQ_CACHE": "off", "LC_ALL": "C.UTF-8", "TERM": "xterm",
		"NO_COLOR": "1",
	} {
		t.Setenv(name, value)
	}
	zone, args := time.Local, os.Args
	time.Local, os.Args = time.UTC, []string{"hpcq"}
	t.Cleanup(func() { time.Local, os.Args = zone, args })

	// The first call starts a goroutine that never ends, which a simulated clock would wait for.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP)
	signal.Stop(signals)
}

var shellWord = regexp.MustCompile(`(?:'[^']*'|[^\s'])+`)

// argumentsOf reads a line that runs hpcq as a shell would, as far as single quotes and a comment go.
func argumentsOf(t *testing.T, line string) []string {
	t.Helper()
	line, _, _ = strings.Cut(line, " # ")
	words := shellWord.FindAllString(line, -1)
	if len(words) == 0 || words[0] != "hpcq" {
		t.Fatalf("%q does not run hpcq", line)
	}
	for i, word := range words {
		unquoted := regexp.MustCompile(`'[^']*'`).ReplaceAllString(word, "")
		if strings.ContainsAny(unquoted, "|&;<>()$`\\\"*?[!~") {
			t.Fatalf("a shell would not pass %s on as it is, in %q", word, line)
		}
		words[i] = strings.ReplaceAll(word, "'", "")
	}
	return words[1:]
}

// typeCommand runs hpcq on a terminal of 80 columns, says yes to its questions, and returns what stays on show.
// Its stdout goes to the file instead, if there is one.
func typeCommand(t *testing.T, args []string, file *os.File) (shown string, exit int) {
	t.Helper()
	keyboard, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = keyboard.Close() }()
	if err := pty.Setsize(tty, &pty.Winsize{Cols: 80, Rows: 24}); err != nil {
		t.Fatal(err)
	}
	written := make(chan string)
	go func() { written <- readAgreeing(keyboard) }()
	const endOfInput = "\x04" // for a question that takes more than a yes
	giveUp := time.AfterFunc(await.Patience, func() { _, _ = keyboard.WriteString(endOfInput) })
	defer giveUp.Stop()
	synctest.Test(t, func(*testing.T) {
		time.Sleep(time.Until(morning))
		exit = (&session{stdin: tty, stdout: cmp.Or(file, tty), stderr: tty, args: args}).main()
	})
	_ = tty.Close()
	return lastOfEachLine(<-written), exit
}

var openQuestion = regexp.MustCompile(`\[y/N[^\]]*\] $`)

func readAgreeing(keyboard io.ReadWriter) string {
	var text strings.Builder
	buffer := make([]byte, 32<<10)
	for {
		count, err := keyboard.Read(buffer)
		text.Write(buffer[:count])
		if err != nil {
			return text.String()
		}
		if openQuestion.MatchString(text.String()) {
			_, _ = io.WriteString(keyboard, "y\n")
		}
	}
}

// lastOfEachLine drops the escapes, and what a carriage return wrote over.
func lastOfEachLine(written string) string {
	var shown strings.Builder
	for line := range strings.Lines(ansi.Strip(written)) {
		line = strings.TrimRight(line, " \r\n")
		shown.WriteString(line[strings.LastIndex(line, "\r")+1:] + "\n")
	}
	return shown.String()
}
