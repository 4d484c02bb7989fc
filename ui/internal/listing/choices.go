package listing

import (
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

// Choices is what an action on the rows applies to: one choice for each of the scheduler's jobs.
// Parts that a filter hides are left alone.
func Choices(rows []Row) []scheduler.Choice {
	var choices []scheduler.Choice
	for _, row := range rows {
		choices = append(choices, row.choices()...)
	}
	return choices
}

// BindTo makes an action spare those of the choices that have stopped matching the filter when it is sent.
func BindTo(filter *Filter, choices []scheduler.Choice) {
	for i := range choices {
		choices[i].ChosenBy = filter.Match
	}
}

func (r Row) choices() []scheduler.Choice {
	switch {
	case r.Fold == nil:
		return []scheduler.Choice{{Job: r.Job}}
	case r.Fold.OneJob:
		return []scheduler.Choice{{Job: r.Job, Parts: r.Fold.Parts, Partial: r.Fold.Partial}}
	}
	// A wider group may hold its parts in any order.
	inOrder := slices.SortedFunc(slices.Values(r.Fold.Parts), byClusterAndID)
	var choices []scheduler.Choice
	for parts := range byArray(inOrder) {
		choices = append(choices, someOfOneJob(parts))
	}
	return choices
}

// someOfOneJob is for parts in a wider group, which need not hold all of their array.
func someOfOneJob(parts []*model.Job) scheduler.Choice {
	if len(parts) == 1 {
		return scheduler.Choice{Job: parts[0]}
	}
	return scheduler.Choice{Job: summarizeArray(parts), Parts: parts, Partial: true}
}
