package listing

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestAdviceKeepsACommandOnOneLine(t *testing.T) {
	for _, c := range []struct{ sentence, command string }{
		{"Or move it to queue long, where it starts as it is: %s", "hpcq edit 12 --to-queue long -H alice@login"},
		{"Tasks 4,7: To run them again: %s", "./hpcq rerun 12 --time 1:30:00 --cluster 'east wing'"},
		{"The message does not settle why. Ask the sender for the output of: %s", "qstat -j 12 || qacct -j 12"},
		{"Give it less memory: run %s with --time, --mem, --cpus or --gpus.", "hpcq edit 12 --cluster east"},
		{"Then clear the error with %s. It errors again on that node until it is mended.", "qmod -cj 12"},
		{"Nothing to do: it starts by itself when the jobs ahead of it have %s.", "ended"},
	} {
		advice := fmt.Sprintf(c.sentence, c.command)
		for width := 20; width <= 100; width++ {
			lines := adviceLines(advice, width)
			hasCommand := func(line string) bool { return strings.Contains(line, c.command) }
			overflows := func(line string) bool { return ansi.StringWidth(line) > width && !hasCommand(line) }
			isWhole := strings.ReplaceAll(strings.Join(lines, "\n"), "\n  ", " ") == "→ "+advice
			if !isWhole || !slices.ContainsFunc(lines, hasCommand) || slices.ContainsFunc(lines, overflows) {
				t.Fatalf("in %d columns:\n%s", width, strings.Join(lines, "\n"))
			}
		}
	}
}
