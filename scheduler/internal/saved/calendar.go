package saved

import (
	"context"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
)

// Calendar implements backend.ReservationLister.
func (b *Backend) Calendar(_ context.Context, query backend.CalendarQuery) (model.Calendar, int, error) {
	if diary, isDiary := b.rules.Book.(rules.Diary); isDiary {
		if calendar, known := diary.Calendar(query.User); known {
			return calendar, 0, nil
		}
	}
	return model.Calendar{}, 0, absent("reservations beside the site's other rules")
}
