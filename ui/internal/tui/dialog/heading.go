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

func (h Heading) lines(c part.Canvas) []string {
	if h.Title == "" {
		return nil
	}
	var body []string
	for _, paragraph := range h.Paragraphs {
		for _, line := range theme.Wrap(model.Printable(paragraph), c.Width-4, "  ") {
			body = append(body, "   "+line)
		}
	}
	if room := max(2, c.Height-8); len(body) > room {
		body = slices.Concat(body[:room/2], []string{"   …"}, body[len(body)-(room-1)/2:])
	}
	return append([]string{c.Theme.Rule(model.Printable(h.Title), "", c.Width)}, body...)
}
