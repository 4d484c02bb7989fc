package gridengine

import (
	"context"
	"io"
	"strings"

	"hpcq/parse/gridengine"
	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
)

// Calendar implements backend.ReservationLister. Only a request by id gives the slots and the users.
func (b *Backend) Calendar(ctx context.Context, query backend.CalendarQuery) (model.Calendar, int, error) {
	read := func(r io.Reader) ([]model.Reservation, error) { return gridengine.ReadReservations(r, query.User) }
	listed, err := backend.ReadValue(ctx, b.Runner, []string{"qrstat", "-xml", "-u", "*"}, read)
	if err != nil || len(listed) == 0 {
		return model.Calendar{}, 1, err
	}
	ids := make([]string, len(listed))
	for i, reservation := range listed {
		ids[i] = reservation.ID
	}
	listed, err = backend.ReadValue(ctx, b.Runner, []string{"qrstat", "-xml", "-ar", strings.Join(ids, ",")}, read)
	return model.Calendar{Reservations: listed}, 2, err
}

// SubmitLimits implements backend.SubmitLimiter.
func (b *Backend) SubmitLimits(ctx context.Context, user string) ([]rules.AuditLine, error) {
	read := func(r io.Reader) ([]rules.AuditLine, error) { return gridengine.ReadSubmitLimits(r, user) }
	return backend.ReadValue(ctx, b.Runner, []string{"qconf", "-sconf"}, read)
}
