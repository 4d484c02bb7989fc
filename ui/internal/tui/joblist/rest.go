package joblist

import (
	"time"

	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/part"
)

// The cursor has rested once it has stayed this long, which is longer than a held key takes to start repeating.
const restAfter = 700 * time.Millisecond

// rest tells a cursor that has come to rest from one that is passing through.
type rest struct {
	on     listing.RowKey
	isSeen bool // the cursor is on a row, and the list is in front
	rested bool
	timer  part.Latest
}

// follow starts the wait afresh whenever the cursor is on another row.
func (r *rest) follow(on listing.RowKey, isSeen bool) part.Request {
	if on == r.on && isSeen == r.isSeen {
		return nil
	}
	r.on, r.isSeen, r.rested = on, isSeen, false
	if !isSeen {
		r.timer.Drop()
		return nil
	}
	return r.timer.After(restAfter, func(part.State) part.Request {
		r.rested = true
		return nil
	})
}

// Resting is the row that the cursor has rested on, in a list that is in front. Only that one may be asked about.
func (l *List) Resting() (listing.Row, bool) {
	row, hasRow := l.Current()
	return row, hasRow && l.rest.rested && row.Key() == l.rest.on && !l.isRemembered(row)
}

// Attend implements part.Attentive.
func (l *List) Attend(s part.State, inFront bool) part.Request {
	var on listing.RowKey
	row, hasRow := l.Current()
	if hasRow {
		on = row.Key()
	}
	wait := l.rest.follow(on, hasRow && inFront)
	return part.Batch{wait, l.followLog(s)}
}
