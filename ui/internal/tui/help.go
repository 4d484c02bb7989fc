package tui

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/key"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

const helpColumnWidth = 64

var stateMeanings = map[model.State]string{
	model.Errored:   "will not start until someone acts",
	model.Failed:    "ended badly",
	model.Running:   "holds resources",
	model.Suspended: "started, now stopped",
	model.Pending:   "will start by itself",
	model.Held:      "has a hold on it",
	model.Completed: "ended well",
	model.Cancelled: "was ended by someone",
	model.Unknown:   "hpcq cannot tell, and does not guess",
}

// helpPage lists the keys as they are in the part of the screen that it covers.
func helpPage(covered keys.Map) *page {
	return &page{title: "Help", content: func(s part.State, _ int) []string { return helpLines(s, covered) }}
}

func helpLines(s part.State, keyMap keys.Map) []string {
	keyList := s.Theme.Help().FullHelpView([][]key.Binding{keyMap.Help(s.ReadOnly())})
	lines := append(strings.Split(keyList, "\n"), "")
	for _, state := range model.States() {
		name := fmt.Sprintf("%s %-10s", theme.Glyph(state), state)
		lines = append(lines, s.Theme.Paint(state, name)+stateMeanings[state])
	}
	return theme.Columns(lines, helpColumnWidth, s.Width)
}
