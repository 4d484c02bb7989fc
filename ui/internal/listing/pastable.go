package listing

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hpcq/internal/lazy"
	"hpcq/parse/model"
)

// advisedCommand finds a command in a piece of advice. One that ends it follows a colon, and has no full stop. One
// within a sentence follows "run" or "with", and is known by its program.
var advisedCommand = lazy.Compile(`: ((?:[^:]|:\S)*[^.])$|` +
	`\b(?:[Rr]un|with) ((?:\S*hpcq\S*|scontrol|sacct\w*|q(?:alter|mod|stat)) .*?)(?: with | to |[.,;](?: |$))`)

// adviceLines wraps advice around its commands. One that is wider than the terminal is left for that to fold.
func adviceLines(advice string, width int) []string {
	const indent = "  "
	lines := []string{"→"}
	for _, piece := range unbreakablePieces(model.Printable(advice)) {
		last := len(lines) - 1
		if joined := lines[last] + " " + piece; width <= 0 || ansi.StringWidth(joined) <= width || lines[last] == "→" {
			lines[last] = joined
			continue
		}
		lines = append(lines, indent+piece)
	}
	return lines
}

// unbreakablePieces splits advice at each space that is in no command.
func unbreakablePieces(advice string) []string {
	isInCommand := make([]bool, len(advice))
	for _, at := range advisedCommand.FindAllStringSubmatchIndex(advice, -1) {
		for i := max(at[2], at[4]); i < max(at[3], at[5]); i++ { // a group that did not match is at -1
			isInCommand[i] = true
		}
	}
	var pieces []string
	offset := 0
	for word := range strings.SplitSeq(advice, " ") {
		if offset > 0 && isInCommand[offset-1] {
			pieces[len(pieces)-1] += " " + word
		} else {
			pieces = append(pieces, word)
		}
		offset += len(word) + 1
	}
	return pieces
}
