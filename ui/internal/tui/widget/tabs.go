package widget

import "github.com/charmbracelet/x/ansi"

// Tabs is labels that stand side by side, from a column of the screen on.
type Tabs struct {
	X      int
	Labels []string
}

// At is the label that covers a column, if one does.
func (t Tabs) At(x int) (at int, found bool) {
	start := t.X
	for i, label := range t.Labels {
		end := start + ansi.StringWidth(label)
		if start <= x && x < end {
			return i, true
		}
		start = end
	}
	return 0, false
}
