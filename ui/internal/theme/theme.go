// Package theme is how text is drawn: its styles, glyphs, wrapping and layout, for the screen and the commands alike.
package theme

import (
	"strconv"
	"strings"

	"charm.land/bubbles/v2/help"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"hpcq/parse/model"
)

// Options is what the terminal can show, and what the user chose.
type Options struct {
	Styled  bool // bold, faint and colour may be used
	ASCII   bool
	Colours map[model.State]ansi.BasicColor
}

// DefaultColours are the terminal's own, so they suit light and dark alike.
func DefaultColours() map[model.State]ansi.BasicColor {
	return map[model.State]ansi.BasicColor{
		model.Errored:   lipgloss.Red,
		model.Failed:    lipgloss.Red,
		model.Running:   lipgloss.Green,
		model.Suspended: lipgloss.Cyan,
		model.Pending:   lipgloss.Yellow,
		model.Held:      lipgloss.Magenta,
		model.Completed: lipgloss.Blue,
	}
}

// Theme holds every style in use. The zero Theme is plain.
type Theme struct {
	ascii    bool
	bold     escapes
	faint    escapes
	reversed escapes
	accent   escapes
	match    escapes
	border   escapes
	band     escapes // behind the current row; empty until the terminal has told its background
	warning  escapes
	states   map[model.State]escapes
	help     *help.Styles
}

// New builds the styles.
func New(options Options) Theme {
	t := Theme{ascii: options.ASCII}
	if !options.Styled {
		return t
	}
	bold, faint := lipgloss.NewStyle().Bold(true), lipgloss.NewStyle().Faint(true)
	key := bold.Foreground(lipgloss.Cyan)
	t.help = &help.Styles{ShortKey: key, ShortDesc: faint, FullKey: key}
	t.bold = escapesOf(bold)
	t.faint = escapesOf(faint)
	t.warning = escapesOf(bold.Foreground(lipgloss.Yellow))
	t.reversed = escapesOf(lipgloss.NewStyle().Reverse(true))
	t.accent = escapesOf(lipgloss.NewStyle().Foreground(lipgloss.Cyan))
	t.match = escapes(ansi.Style{}.Bold().Underline(true).ForegroundColor(ansi.Magenta).String())
	t.border = t.faint
	t.states = map[model.State]escapes{}
	for state, colour := range options.Colours {
		t.states[state] = escapesOf(lipgloss.NewStyle().Foreground(colour))
	}
	return t
}

// escapes is what starts a style. It is taken from lipgloss once, since Render is too slow for every cell of a long
// table, expands tabs, and lets a style inside the text end the one around it.
type escapes string

func escapesOf(style lipgloss.Style) escapes {
	const sample = "x"
	start, _, _ := strings.Cut(style.Render(sample), sample)
	return escapes(start)
}

func (e escapes) apply(text string) string {
	if e == "" || text == "" {
		return text
	}
	start := string(e)
	// A style inside the text ends with a reset, after which this one must go on.
	if strings.Contains(text, ansi.ResetStyle) {
		text = strings.ReplaceAll(text, ansi.ResetStyle, ansi.ResetStyle+start)
	}
	return start + text + ansi.ResetStyle
}

// Paint gives text the colour of a state.
func (t Theme) Paint(state model.State, text string) string { return t.states[state].apply(text) }

// Bold draws the eye.
func (t Theme) Bold(text string) string { return t.bold.apply(text) }

// Faint is for what matters less, or is stale.
func (t Theme) Faint(text string) string { return t.faint.apply(text) }

// Warning is for trouble with a job that still runs.
func (t Theme) Warning(text string) string { return t.warning.apply(text) }

// Reversed marks the chosen one of several.
func (t Theme) Reversed(text string) string { return t.reversed.apply(text) }

// Help draws keys and what they do.
func (t Theme) Help() help.Model {
	drawer := help.Model{ShortSeparator: "   "}
	if t.help != nil {
		drawer.Styles = *t.help
	}
	return drawer
}

// Counts reads "▲ 2 errored", "● 4 running".
func (t Theme) Counts(counts model.Counts) []string {
	var parts []string
	for _, state := range model.States() {
		if counts[state] > 0 {
			text := Glyph(state) + " " + strconv.Itoa(counts[state]) + " " + state.String()
			parts = append(parts, t.Paint(state, text))
		}
	}
	return parts
}

// Finish is the last step before text is shown.
func (t Theme) Finish(text string) string {
	if t.ascii {
		return toASCII.Replace(text)
	}
	return text
}
