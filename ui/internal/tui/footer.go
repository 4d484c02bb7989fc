package tui

import (
	"slices"

	"charm.land/bubbles/v2/key"
	"charm.land/lipgloss/v2"

	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

// footer gives as many of the hints as fit, and always those for help and to quit.
func footer(s part.State, bindings []part.Binding) string {
	help := s.Theme.Help()
	widthOf := func(hint key.Binding) int {
		return lipgloss.Width(hint.Help().Key + " " + hint.Help().Desc + help.ShortSeparator)
	}
	last := []key.Binding{s.Keys.Hint(keys.Help, "help"), s.Keys.Hint(keys.Quit, "quit")}
	// The line starts with a space, and does not end with a separator.
	room := s.Width - 1 + len(help.ShortSeparator) - widthOf(last[0]) - widthOf(last[1])
	readOnly := s.ReadOnly()
	var hints []key.Binding
	for _, binding := range bindings {
		if binding.Hint == "" || binding.Action.Acts && readOnly {
			continue
		}
		if hint := s.Keys.Hint(binding.Action, binding.Hint); hint.Enabled() && widthOf(hint) <= room {
			hints = append(hints, hint)
			room -= widthOf(hint)
		}
	}
	return " " + help.ShortHelpView(slices.Concat(hints, last))
}
