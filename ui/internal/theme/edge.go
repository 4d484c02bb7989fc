package theme

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Edge is the top or bottom of a frame, between two corners. The note at its right gives way to the title.
func (t Theme) Edge(left, title, note, right string, width int) string {
	room := width - ansi.StringWidth(left+right) - 2
	if title != "" {
		title = " " + Cut(title, room-2) + " "
	}
	room -= ansi.StringWidth(title)
	if note != "" {
		note = " " + note + " "
	}
	if ansi.StringWidth(note) >= room {
		note = ""
	}
	stretch := strings.Repeat("─", max(0, room-ansi.StringWidth(note)))
	return t.Border(left+"─") + title + t.Border(stretch) + note + t.Border("─"+right)
}

// Border is for the lines of a frame.
func (t Theme) Border(text string) string { return t.border.apply(text) }
