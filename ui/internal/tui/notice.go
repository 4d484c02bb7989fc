package tui

import (
	"time"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
)

const (
	// A key clears a notice that has been up this long.
	readingTime = 2 * time.Second
	// A notice, or what is wrong with a cluster, is cut after this many lines.
	maxMessageLines = 3
)

// notice is the text above the footer.
type notice struct {
	text  string
	tone  model.State
	since time.Time
}

// firstNotice is what the screen starts with. Either part may be empty.
func firstNotice(warning, information string) notice {
	first := notice{text: warning, tone: model.Errored, since: time.Now()}
	switch {
	case warning == "":
		first.text = information
		first.tone = model.Unknown
	case information != "":
		first.text += " · " + information
	}
	return first
}

func (n *notice) show(next part.Notice, now time.Time) {
	yields := n.text != "" && now.Sub(n.since) < next.YieldsFor
	switch {
	case !yields:
		*n = notice{text: next.Text, tone: next.Tone, since: now}
	case next.Insists:
		*n = notice{text: next.Text + " · " + n.text, tone: next.Tone, since: now}
	}
}

func (n *notice) dismissIfRead(now time.Time) {
	if now.Sub(n.since) > readingTime {
		*n = notice{}
	}
}

// lines is one blank line if there is no text, so that the table does not jump when a notice comes.
func (n *notice) lines(c part.Canvas) []string {
	wrapped := theme.Wrap(model.Printable(n.text), c.Width-2, "")
	var lines []string
	for _, line := range wrapped[:min(len(wrapped), maxMessageLines)] {
		lines = append(lines, " "+c.Theme.Paint(n.tone, line))
	}
	return lines
}
