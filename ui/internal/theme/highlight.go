package theme

import (
	"image/color"
	"regexp"
	"strings"

	"charm.land/lipgloss/v2"

	"hpcq/internal/pick"
)

// On suits the theme to a terminal that has told its background, and can show shades of it.
func (t Theme) On(background color.Color, isDark bool) Theme {
	if t.bold == "" {
		return t
	}
	shade := func(lighter, darker float64) color.Color {
		return pick.If(isDark, lipgloss.Lighten(background, lighter), lipgloss.Darken(background, darker))
	}
	t.band = escapesOf(lipgloss.NewStyle().Background(shade(0.12, 0.11)))
	t.border = escapesOf(lipgloss.NewStyle().Foreground(shade(0.26, 0.32)))
	return t
}

var styleStart = regexp.MustCompile("\x1b\\[[0-9;]+m")

// Current highlights the row under the cursor, across a width. Where no shade is known to suit the terminal, the row is
// reversed, and without its colours, which would turn into blocks.
func (t Theme) Current(line string, width int) string {
	line = Pad(line, width)
	if t.band != "" {
		return t.band.apply(t.Bold(line))
	}
	keepMatches := func(start string) string { return pick.If(escapes(start) == t.match, start, "") }
	return t.Reversed(styleStart.ReplaceAllStringFunc(line, keepMatches))
}

// Accent is for what leads the eye round the screen: titles, keys and meters.
func (t Theme) Accent(text string) string { return t.accent.apply(text) }

// Title names a pane.
func (t Theme) Title(text string) string { return t.Bold(t.Accent(text)) }

// Key is one that can be pressed, as in the footer.
func (t Theme) Key(text string) string { return t.Title(text) }

// Matched marks the letters whose bytes were found. They are underlined too, for where there is no colour.
func (t Theme) Matched(text string, found []bool) string {
	var marked strings.Builder
	start := 0
	for end := 1; end <= len(text); end++ {
		if end == len(text) || found[end] != found[start] {
			marked.WriteString(pick.If(found[start], t.match, "").apply(text[start:end]))
			start = end
		}
	}
	return marked.String()
}

// Meter colours the Bar that a text starts with, if it does.
func (t Theme) Meter(text string) string {
	afterFilled := strings.TrimLeft(text, barFilled)
	rest := strings.TrimLeft(afterFilled, barEmpty)
	return t.Accent(strings.TrimSuffix(text, afterFilled)) + t.Border(strings.TrimSuffix(afterFilled, rest)) + rest
}
