package ui

import (
	"strings"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

func rowFilterHelp[T any](kind listing.Kind[T]) string {
	return "A FILTER is words that must all match. A word is part of a name, a list such as " +
		"'gpu[01-04]', or one of " + kind.QualifierList() + " " +
		"with values between commas, in which * is any text. '!state:…' leaves rows out."
}

// rowFilter reads a filter of nodes, queues, users or accounts. Without a kind it picks all.
func rowFilter[T any](kind *listing.Kind[T], args []string) (listing.RowFilter[T], error) {
	if kind == nil {
		return listing.RowFilter[T]{}, nil
	}
	filter, err := kind.ParseFilter(kind.FilterText(args))
	if err != nil {
		return filter, usage(err)
	}
	return filter, nil
}

// pickRows says so if the filter has left none of them.
func pickRows[T any](
	s *session, filter listing.RowFilter[T], args []string, rows []T, failures []scheduler.Failure,
) ([]T, error) {
	picked, err := filter.Apply(rows)
	if err != nil {
		_ = s.failed(failures) // what it names may be on those clusters
		return nil, usage(err)
	}
	if len(picked) == 0 && len(rows) > 0 {
		kind := filter.Kind()
		hint := kind.ListHint(kind.FilterText(args), rows)
		s.warn("no " + kind.Noun + " matches " + model.Printable(strings.Join(args, " ")+hint))
	}
	return picked, nil
}
