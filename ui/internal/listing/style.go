package listing

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hpcq/parse/model"
)

// Look is how text is drawn. The zero Look is plain.
type Look struct {
	Styled  bool // bold, faint and colour may be used
	ASCII   bool
	Colours map[model.State]ansi.BasicColor
}

// DefaultColours are the terminal's own, so they suit light and dark alike.
func DefaultColours() map[model.State]ansi.BasicColor {
	return map[model.State]ansi.BasicColor{
		model.Errored: ansi.Red, model.Failed: ansi.Red, model.Running: ansi.Green, model.Suspended: ansi.Cyan,
		model.Pending: ansi.Yellow, model.Held: ansi.Magenta, model.Completed: ansi.Blue,
	}
}

var glyphs = map[model.State]string{
	model.Errored: "▲", model.Failed: "✗", model.Running: "●", model.Suspended: "◐", model.Pending: "○",
	model.Held: "◇", model.Completed: "✓", model.Cancelled: "⊘", model.Unknown: "?",
}

// Glyph is the sign that goes with a state's colour.
func Glyph(state model.State) string { return glyphs[state] }

func (l Look) styled(style ansi.Style, text string) string {
	if !l.Styled || text == "" {
		return text
	}
	// A style inside the text ends with a reset, after which this one must go on.
	return style.Styled(strings.ReplaceAll(text, ansi.ResetStyle, ansi.ResetStyle+style.String()))
}

// Paint gives text the colour of a state.
func (l Look) Paint(state model.State, text string) string {
	colour, ok := l.Colours[state]
	if !ok {
		return text
	}
	return l.styled(ansi.Style{}.ForegroundColor(colour), text)
}

// Bold draws the eye.
func (l Look) Bold(text string) string { return l.styled(ansi.Style{}.Bold(), text) }

// Faint is for what matters less, or is stale.
func (l Look) Faint(text string) string { return l.styled(ansi.Style{}.Faint(), text) }

// Reversed marks the chosen one of several.
func (l Look) Reversed(text string) string { return l.styled(ansi.Style{}.Reverse(true), text) }

// Counts reads "▲ 2 errored  ● 4 running".
func (l Look) Counts(counts model.Counts) []string {
	var parts []string
	for _, state := range model.States() {
		if counts[state] > 0 {
			parts = append(parts, l.Paint(state, Glyph(state)+" "+model.Some(counts[state]).String()+" "+state.String()))
		}
	}
	return parts
}

// Each replacement is as wide as what it replaces, so it can be made after the layout.
var toASCII = strings.NewReplacer(
	"▲", "!", "✗", "x", "●", "*", "◐", "z", "○", "o", "◇", "h", "✓", "+", "⊘", "-", "━", "=", "─", "-", "│", "|", "…", "~",
	"·", ".", "▌", ">", "▸", "+", "▾", "-", "■", "#", "█", "#", "▄", "+", "↑", "^", "↓", "v", "→", ">", "←", "<", "×", "x",
)

// Finish is the last step before text is shown.
func (l Look) Finish(text string) string {
	if l.ASCII {
		return toASCII.Replace(text)
	}
	return text
}

// Bar shows a part of a whole. It is empty only for nothing, and full only for all.
func Bar(part, whole float64, width int) string {
	filled := 0
	if whole > 0 && part > 0 {
		if filled = max(1, int(part/whole*float64(width)+0.5)); part < whole {
			filled = min(filled, width-1)
		}
	}
	filled = max(0, min(filled, width))
	return strings.Repeat("━", filled) + strings.Repeat("─", width-filled)
}

const maxWrapped = 20_000

// Wrap breaks text into lines of a width, indenting those after the first. A width of 0 leaves it whole.
func Wrap(text string, width int, indent string) []string {
	if width <= len(indent)+2 || ansi.StringWidth(text) <= width {
		return []string{text}
	}
	var lines []string
	line := ""
	for i, word := range strings.Split(ansi.Truncate(text, maxWrapped, "…"), " ") {
		switch {
		case i == 0:
			line = word
		case ansi.StringWidth(line)+1+ansi.StringWidth(word) <= width || ansi.StringWidth(word) > width-len(indent):
			line += " " + word
		default:
			lines, line = append(lines, line), indent+word
		}
		// Only a word that is longer than a line is broken, so that paths and flags can be copied.
		for ansi.StringWidth(line) > width {
			lines, line = append(lines, ansi.Truncate(line, width, "")), indent+ansi.TruncateLeft(line, ansi.StringWidth(ansi.Truncate(line, width, "")), "")
		}
	}
	return append(lines, line)
}
