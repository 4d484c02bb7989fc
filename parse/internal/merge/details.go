package merge

import (
	"cmp"
	"slices"

	"hpcq/parse/model"
)

// lasting is the part of a detail that holds after the job has moved on.
func lasting(detail *model.Detail) *model.Detail {
	if detail == nil {
		return nil
	}
	kept := *detail
	kept.Fields, kept.Errors, kept.Notes, kept.OutputNote = nil, nil, nil, ""
	kept.Report = nil
	kept.Remedy = ""
	kept.WasTried = false
	return &kept
}

// takeDetail adds another block's detail, which may be nil, but leaves its lists for joinLists.
// To join those at each block would take quadratic time.
func (s *sighting) takeDetail(other *model.Detail, isPreferred bool) {
	ours := s.detail
	if ours == nil || other == nil {
		s.detail = cmp.Or(ours, other)
		return
	}
	if isPreferred {
		s.detail = joinValues(other, ours)
		s.preferred = append(s.preferred, other)
	} else {
		s.detail = joinValues(ours, other)
		s.lesser = append(s.lesser, other)
	}
	s.detail.Fields, s.detail.Errors = ours.Fields, ours.Errors
	s.detail.Notes, s.detail.Blocks = ours.Notes, ours.Blocks
}

func joinValues(fuller, lesser *model.Detail) *model.Detail {
	joined := *fuller
	if joined.Stdout == "" && joined.Stderr == "" {
		joined.Stdout, joined.StdoutName, joined.StdoutDoubt = lesser.Stdout, lesser.StdoutName, lesser.StdoutDoubt
		joined.Stderr, joined.StderrName, joined.StderrDoubt = lesser.Stderr, lesser.StderrName, lesser.StderrDoubt
		joined.OutputOrigin = lesser.OutputOrigin
	}
	joined.Remedy = cmp.Or(joined.Remedy, lesser.Remedy)
	joined.WasTried = joined.WasTried || lesser.WasTried
	joined.ScriptPath = cmp.Or(joined.ScriptPath, lesser.ScriptPath)
	joined.Report = laterReport(joined.Report, lesser.Report)
	joined.Restarts = max(joined.Restarts, lesser.Restarts)
	if joined.Indexes == nil {
		joined.Indexes = lesser.Indexes
	}
	if joined.Earlier == nil {
		joined.Earlier = lesser.Earlier
	}
	return &joined
}

// joinLists gives the detail the lists of all that it has taken.
func (s *sighting) joinLists() {
	if len(s.preferred)+len(s.lesser) == 0 {
		return
	}
	slices.Reverse(s.preferred)
	var fields [][]model.Field
	var errors, notes, blocks [][]string
	for _, detail := range slices.Concat(s.preferred, []*model.Detail{s.detail}, s.lesser) {
		fields = append(fields, detail.Fields)
		errors = append(errors, detail.Errors)
		notes = append(notes, detail.Notes)
		blocks = append(blocks, detail.Blocks)
	}
	s.detail.Fields = union(fields, func(field model.Field) string { return field.Name })
	s.detail.Errors = union(errors, itself)
	s.detail.Notes = union(notes, itself)
	s.detail.Blocks = union(blocks, itself)
	s.preferred, s.lesser = nil, nil
}

// union takes from each list in turn the items whose names the lists before it lack.
func union[T any](lists [][]T, nameOf func(T) string) []T {
	var all []T
	has := map[string]bool{}
	for _, list := range lists {
		before := len(all)
		for _, item := range list {
			if !has[nameOf(item)] {
				all = append(all, item)
			}
		}
		for _, item := range all[before:] {
			has[nameOf(item)] = true
		}
	}
	return all
}

func itself(text string) string { return text }
