package views

import (
	"slices"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/ui/internal/tui/keys"
	"hpcq/ui/internal/tui/part"
)

// actingBindings drain and resume the marked nodes, or the current one.
func (v *nodes) actingBindings() []part.Binding {
	selection := func() part.NodeSelection {
		return part.NodeSelection{Nodes: slices.Clone(v.list.selection()), Accepted: v.list.clearMarks}
	}
	current, isAny := v.list.table.Current()
	isDraining := isAny && current.State == model.NodeDraining
	drain := func(part.State) part.Request { return part.Drain{NodeSelection: selection()} }
	resume := func(part.State) part.Request { return part.ResumeNodes{NodeSelection: selection()} }
	return []part.Binding{
		{Action: keys.Drain, Hint: pick.If(isDraining, "", "drain"), Run: drain},
		{Action: keys.Resume, Hint: pick.If(isDraining, "resume", ""), Run: resume},
	}
}
