package widget

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/viewport"
	"github.com/charmbracelet/x/ansi"

	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
)

// textGutter is the cells before each line, where a match is marked.
const textGutter = 3

// Text scrolls and searches lines. The zero Text is empty.
type Text struct {
	Follow bool // stay at the end as lines arrive

	viewport viewport.Model
	lines    []string
	width    int // that the lines were wrapped to; 0 once they are out of date
	query    string
	match    int // the line last found
}

// Outdate has the next Draw ask for the lines again.
func (t *Text) Outdate() { t.width = 0 }

// Scroll moves by a number of lines. Scrolling down to the end follows it.
func (t *Text) Scroll(by int) {
	t.viewport.SetYOffset(t.viewport.YOffset() + by)
	t.Follow = by > 0 && t.viewport.AtBottom()
}

// Search sets the text to find, from the top of the window on.
func (t *Text) Search(query string) {
	t.query = query
	t.match = t.viewport.YOffset() - 1
}

// Query is the text to find.
func (t *Text) Query() string { return t.query }

// Find moves to the next match in a direction, going round the ends. It reports whether there is one.
func (t *Text) Find(direction int) bool {
	count := len(t.lines)
	for step := 1; step <= count; step++ {
		at := ((t.match+step*direction)%count + count) % count
		if t.matches(t.lines[at]) {
			t.match = at
			t.Follow = false
			t.viewport.SetYOffset(at - t.viewport.Height()/2)
			return true
		}
	}
	return false
}

func (t *Text) matches(line string) bool {
	return t.query != "" && strings.Contains(strings.ToLower(ansi.Strip(line)), strings.ToLower(t.query))
}

// Draw gives the lines in the window. It calls content only if the lines are out of date, or for another width.
func (t *Text) Draw(c part.Canvas, height int, content func(width int) []string) []string {
	t.viewport.SetWidth(c.Width - textGutter)
	t.viewport.SetHeight(max(1, height))
	if width := c.Width - textGutter - 1; width != t.width {
		t.width = width
		t.lines = content(width)
		t.viewport.SetContentLines(t.lines)
	}
	if t.Follow || t.viewport.PastBottom() {
		t.viewport.GotoBottom()
	}
	top := t.viewport.YOffset()
	shown := strings.Split(t.viewport.View(), "\n")
	shown = shown[:min(len(shown), len(t.lines)-top)]
	for i, visible := range shown {
		switch line := t.lines[top+i]; {
		case !t.matches(line) && ansi.StringWidth(line) > t.viewport.Width():
			shown[i] = "   " + theme.Cut(line, t.viewport.Width()) // the viewport would cut it without a sign
		case !t.matches(line):
			shown[i] = "   " + strings.TrimRight(visible, " ")
		case top+i == t.match:
			shown[i] = " ▌ " + c.Theme.Reversed(ansi.Strip(line))
		default:
			shown[i] = " │ " + c.Theme.Bold(line)
		}
	}
	return shown
}

// Position reads "1-20 of 300". It is empty if all the lines were drawn.
func (t *Text) Position() string {
	top, height := t.viewport.YOffset(), t.viewport.Height()
	if len(t.lines) <= height {
		return ""
	}
	return fmt.Sprintf("%d-%d of %d", top+1, min(len(t.lines), top+height), len(t.lines))
}
