package pbs

import (
	"context"
	"io"

	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/scheduler/internal/backend"
)

// errKeptElsewhere is errors.ErrUnsupported, with where to look.
var errKeptElsewhere = backend.Lacks("Torque has no reservations of its own; with Maui or Moab, run showres")

// printDedicatedTime gives the scheduler's file in epoch seconds. Its dates are on the host's own clocks.
const printDedicatedTime = `unset TZ
. "${PBS_CONF_FILE:-/etc/pbs.conf}"
while read -r day time lastDay lastTime rest || [ -n "$day" ]; do
	case $day in [0-9]*) echo "$(date -d "$day $time" +%s) $(date -d "$lastDay $lastTime" +%s)" ;; esac
done <"$PBS_HOME/$1"`

// Calendar implements backend.ReservationLister.
func (b *Backend) Calendar(ctx context.Context, query backend.CalendarQuery) (model.Calendar, int, error) {
	if b.torque {
		return model.Calendar{}, 0, errKeptElsewhere
	}
	requests := 0
	calendar, err := pbs.ReadCalendar(query.User, func(part pbs.Part, parse func(io.Reader) error) error {
		if part != pbs.GroupsPart {
			requests++
		}
		_, err := b.readPart(ctx, part, query.User, parse)
		return err
	})
	if err != nil {
		return model.Calendar{}, requests, err
	}
	args := []string{"sh", "-c", printDedicatedTime, "hpcq", "sched_priv/dedicated_time"}
	dedicated, err := backend.ReadValue(ctx, b.Runner, args, pbs.ReadDedicatedTime)
	if err != nil {
		calendar.Caveats = []string{"dedicated time was not read; usually only root on the server's host can read it"}
	}
	calendar.Reservations = append(calendar.Reservations, dedicated...)
	return calendar, requests, nil
}
