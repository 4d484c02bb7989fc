package listing

import (
	"time"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// The texts below are empty for what is unknown, so that a column of them is left out.

// barWidth is that of every bar in a table.
const barWidth = 8

// positiveText is empty for zero too.
func positiveText(n model.Opt[int]) string {
	if n.Or(0) == 0 {
		return ""
	}
	return n.String()
}

func countText(n int) string { return positiveText(model.Some(n)) }

func bytesText(b model.Opt[model.Bytes]) string {
	if !b.Known() {
		return ""
	}
	return b.Or(0).String()
}

func spanText(d model.Opt[time.Duration]) string {
	if !d.Known() {
		return ""
	}
	return model.Span(d.Or(0))
}

// withGlyph puts the glyph of a state before a text.
func withGlyph(state model.State, text string) string { return theme.Glyph(state) + " " + text }

// joinKnown leaves out the separator where either side is empty.
func joinKnown(left, separator, right string) string {
	if left == "" || right == "" {
		return left + right
	}
	return left + separator + right
}
