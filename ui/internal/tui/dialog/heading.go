package dialog

import (
	"slices"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
)

// Heading is what a dialog says before it asks. Without a title, nothing of it is drawn.
type Heading struct {
	Title      string
	Paragraphs []string
}

func (h Heading) rule(c part.Canvas) string {
	return c.Theme.Rule(model.Printable(h.Title), "", c.Width)
}

// usualRoom is the lines of text that leave some of the screen to be seen above a dialog.
func usualRoom(c part.Canvas) int { return max(2, c.Height-8) }

func (h Heading) lines(c part.Canvas) []string {
	if h.Title == "" {
		return nil
	}
	return append([]string{h.rule(c)}, abridge(indented(c, h.Paragraphs), usualRoom(c))...)
}

func indented(c part.Canvas, paragraphs []string) []string {
	var lines []string
	for _, paragraph := range paragraphs {
		for _, line := range theme.Wrap(model.Printable(paragraph), c.Width-4, "  ") {
			lines = append(lines, "   "+line)
		}
	}
	return lines
}

// abridge leaves out the middle of what is longer than the room.
func abridge(lines []string, room int) []string {
	switch {
	case len(lines) <= room:
		return lines
	case room <= 0:
		return nil
	}
	return slices.Concat(lines[:room/2], []string{"   …"}, lines[len(lines)-(room-1)/2:])
}
