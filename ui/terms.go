package ui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
)

// termsListing is a command that lists some of a site's rules, with what the list may lack.
type termsListing[T any] struct {
	name, help string
	none       string // what to say if there are none, and no caveat either
	fields     []export.Field[T]
	columns    func(listing.TableContext) []listing.Column[T]
	fetch      func(context.Context, *scheduler.Cluster) (records []T, caveats []string, err error)
	sort       func([]T)
	refuse     func(name string) error // says what to run in place of the command with a name after it
}

func (l termsListing[T]) command(s *session) *cobra.Command {
	var f format
	var by order
	command := &cobra.Command{
		Use:   l.name,
		Short: l.help,
		Args:  cobra.ArbitraryArgs,
		RunE: s.run(func(ctx context.Context, args []string) error {
			if len(args) > 0 {
				return l.refuse(args[0])
			}
			return l.write(ctx, s, f, by)
		}),
	}
	f.addFlags(command)
	by.addFlags(command, export.Names(l.fields))
	return command
}

func (l termsListing[T]) write(ctx context.Context, s *session, f format, by order) error {
	found, caveats := l.gather(ctx, s)
	if len(found.failures) == 0 {
		if err := s.mistakenScope(ctx); err != nil {
			return err
		}
	}
	l.sort(found.records)
	sortByField(found.records, l.fields, by)
	var err error
	switch isEmptyTable := f == (format{}) && len(found.records) == 0; {
	case f.json:
		failures := exportedFailures(found.failures)
		err = export.JSONWithCaveats(s.stdout, l.name, l.fields, found.records, failures, caveats, s.hidden.all())
	case isEmptyTable && len(caveats)+len(found.failures) == 0:
		s.say(l.none)
	case isEmptyTable && len(found.failures) == 0:
		s.say("hpcq sees no " + l.name + ", but:")
	default:
		table := func() []string { return drawTable(s, l.columns(found.tables), found.records) }
		listed := report[T]{fields: l.fields, records: found.records, table: table, failures: found.failures}
		err = listed.writeRecords(s, f)
	}
	if err != nil {
		return err
	}
	for _, caveat := range caveats {
		s.warn(caveat.Cluster + ": " + caveat.Message)
	}
	return s.failed(found.failures)
}

func (l termsListing[T]) gather(ctx context.Context, s *session) (answers[T], []export.Caveat) {
	var mu sync.Mutex
	var caveats []export.Caveat
	found := gather(ctx, s, func(cluster *scheduler.Cluster) ([]T, error) {
		records, messages, err := l.fetch(ctx, cluster)
		mu.Lock()
		defer mu.Unlock()
		for _, message := range messages {
			caveats = append(caveats, export.Caveat{Cluster: cluster.Name, Message: message})
		}
		return records, err
	})
	slices.SortStableFunc(caveats, func(a, b export.Caveat) int { return cmp.Compare(a.Cluster, b.Cluster) })
	return found, caveats
}

func (s *session) reservationsCommand() *cobra.Command {
	return termsListing[model.Reservation]{
		name:    "reservations",
		help:    "List the reservations and the coming maintenance",
		none:    "There are no reservations.",
		fields:  export.Reservations,
		columns: listing.TableContext.ReservationColumns,
		sort:    model.SortReservations,
		refuse: func(string) error {
			all := s.invocation().Suggest("reservations")
			return usage(errors.New("reservations takes no names; " + all + " lists all"))
		},
		fetch: func(ctx context.Context, cluster *scheduler.Cluster) ([]model.Reservation, []string, error) {
			calendar, err := cluster.Reservations(ctx, s.scope)
			s.keepHidden(ctx, cluster, calendar.Private)
			return calendar.Reservations, calendar.Caveats, err
		},
	}.command(s)
}

func (s *session) limitsCommand() *cobra.Command {
	return termsListing[model.Allowance]{
		name:    "limits",
		help:    "List the limits that bind you, with how much of each is in use",
		none:    "There are no limits, beyond the size of job that each queue takes.",
		fields:  export.Limits,
		columns: listing.TableContext.LimitColumns,
		sort:    listing.SortLimits,
		refuse:  func(name string) error { return s.takesNoNames("limits", "a user's", "--user", name) },
		fetch: func(ctx context.Context, cluster *scheduler.Cluster) ([]model.Allowance, []string, error) {
			limits, err := cluster.Limits(ctx, s.scope)
			s.keepHidden(ctx, cluster, limits.Private)
			return limits.List, limits.Caveats, err
		},
	}.command(s)
}

// markReserved warns if it cannot, since a reserved node may then pass for a free one.
func (s *session) markReserved(ctx context.Context, cluster *scheduler.Cluster, nodes []model.Node) []model.Node {
	marked, err := cluster.MarkReserved(ctx, nodes, s.scope.User)
	if err != nil {
		s.warn(cluster.Name + ": reserved nodes may be counted as free: " + err.Error())
	}
	return marked
}
