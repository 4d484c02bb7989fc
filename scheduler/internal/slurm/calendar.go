package slurm

import (
	"context"

	"hpcq/parse/model"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
)

// Calendar implements backend.ReservationLister.
func (b *Backend) Calendar(ctx context.Context, query backend.CalendarQuery) (model.Calendar, int, error) {
	site := new(slurm.Site)
	requests := 1
	if err := b.readSource(ctx, site, slurm.ReservationSource, query.User); err != nil {
		return model.Calendar{}, requests, err
	}
	// Without one of these, it is only unknown whether the user may use a reservation.
	if query.User != "" && site.Needs(slurm.GroupSource) {
		_ = b.readSource(ctx, site, slurm.GroupSource, query.User)
	}
	if query.User != "" && site.ReservesForAccounts() {
		requests++
		_ = b.readSource(ctx, site, slurm.UsageSource, query.User)
	}
	calendar, _ := site.Calendar(query.User)
	return calendar, requests, nil
}
