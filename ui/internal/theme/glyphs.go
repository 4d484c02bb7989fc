package theme

import (
	"strings"

	"hpcq/parse/model"
)

var glyphs = map[model.State]string{
	model.Errored:   "▲",
	model.Failed:    "✗",
	model.Running:   "●",
	model.Suspended: "◐",
	model.Pending:   "○",
	model.Held:      "◇",
	model.Completed: "✓",
	model.Cancelled: "⊘",
	model.Unknown:   "?",
}

// WarningGlyph goes with the colour of a warning.
const WarningGlyph = "!"

// Glyph is the sign that goes with a state's colour.
func Glyph(state model.State) string { return glyphs[state] }

// Each replacement is as wide as what it replaces, so it can be made after the layout.
var toASCII = strings.NewReplacer(
	"△", "^",
	"▲", "!", "✗", "x", "●", "*", "◐", "z", "○", "o", "◇", "h", "✓", "+", "⊘", "-",
	"━", "=", "─", "-", "│", "|", "…", "~", "·", ".", "×", "x",
	"▌", ">", "▸", "+", "▾", "-", "■", "#", "█", "#", "▄", "+",
	"╭", "+", "╮", "+", "╰", "+", "╯", "+", "├", "+", "┤", "+",
	"▁", "_", "▂", ".", "▃", ":", "▅", "=", "▆", "*", "▇", "%",
	"↑", "^", "↓", "v", "→", ">", "←", "<",
)

const barFilled, barEmpty = "━", "─"

// Bar shows a part of a whole. It is empty only for nothing, and full only for all.
func Bar(part, whole float64, width int) string {
	filled := 0
	if whole > 0 && part > 0 {
		filled = max(1, int(part/whole*float64(width)+0.5))
	}
	if part < whole {
		filled = min(filled, width-1)
	}
	filled = max(0, min(filled, width))
	return strings.Repeat(barFilled, filled) + strings.Repeat(barEmpty, width-filled)
}
