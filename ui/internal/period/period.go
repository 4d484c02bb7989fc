// Package period reads the two ends of a history as users type them, and places them on a cluster's clocks.
package period

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/ui/internal/amend"
)

const day = 24 * time.Hour

// Longest is the most that accounting is asked for at once, from the screen or by date.
func Longest(ofEveryone bool) time.Duration { return pick.If(ofEveryone, 31*day, 366*day) }

// Usual is the length of a period whose start is not given.
const Usual = day

// form is one way to write an Edge.
type form uint8

const (
	unset    form = iota
	length        // 6h
	namedDay      // yesterday
	date          // 2026-03-01
	dateTime      // 2026-03-01T14:30
	instant       // 2026-03-01T14:30Z
)

// Edge is the start or the end of a period. It is a flag's value, and the zero Edge is not set.
type Edge struct {
	typed   string
	form    form
	ago     time.Duration
	daysAgo int
	written time.Time // but for an instant, its zone means nothing
}

var daysAgoByName = map[string]int{"today": 0, "yesterday": 1}

var layouts = map[string]form{
	time.DateOnly:            date,
	"2006-01-02T15:04":       dateTime,
	"2006-01-02T15:04:05":    dateTime,
	"2006-01-02T15:04Z07:00": instant,
	time.RFC3339:             instant,
}

// Set implements pflag.Value.
func (e *Edge) Set(text string) error {
	if daysAgo, isDay := daysAgoByName[strings.ToLower(text)]; isDay {
		*e = Edge{typed: text, form: namedDay, daysAgo: daysAgo}
		return nil
	}
	if ago, err := amend.Time(text); err == nil {
		*e = Edge{typed: text, form: length, ago: ago}
		return nil
	}
	for layout, form := range layouts {
		written, err := time.Parse(layout, strings.Replace(strings.ToUpper(text), " ", "T", 1))
		if err == nil && written.Year() > 1970 { // a model.Time of 0 is unknown
			*e = Edge{typed: text, form: form, written: written}
			return nil
		}
	}
	return errors.New("write a time such as 90m, 4h, 2d or 12:00:00, " +
		"or a date such as 2026-03-01, 2026-03-01T14:30, today or yesterday")
}

func (e *Edge) String() string { return e.typed }

// Type implements pflag.Value.
func (*Edge) Type() string { return "WHEN" }

// IsSet reports whether the edge was given.
func (e *Edge) IsSet() bool { return e.form != unset }

// Clock is a cluster's time.
type Clock struct {
	Now    time.Time
	ZoneAt func(time.Time) (*time.Location, error)
}

// resolve gives the moment, in the zone that it was read in. A day stands for its start, moved on by addedDays.
func (e *Edge) resolve(clock Clock, addedDays int) (time.Time, error) {
	switch e.form {
	case length:
		return clock.Now.Add(-e.ago), nil
	case namedDay:
		zone, err := clock.ZoneAt(clock.Now)
		if err != nil {
			return time.Time{}, err
		}
		year, month, today := clock.Now.In(zone).Date()
		return clock.when(time.Date(year, month, today-e.daysAgo+addedDays, 0, 0, 0, 0, time.UTC))
	case date:
		return clock.when(e.written.AddDate(0, 0, addedDays))
	case dateTime:
		return clock.when(e.written)
	}
	return e.written.In(clock.Now.Location()), nil
}

// when finds the moment at which the cluster's clocks show what UTC's do at wall.
func (c Clock) when(wall time.Time) (time.Time, error) {
	moment := wall
	// The first guess is some hours out, and the clocks may have been changed in those.
	for range 2 {
		zone, err := c.ZoneAt(moment)
		if err != nil {
			return time.Time{}, err
		}
		_, offset := moment.In(zone).Zone()
		moment = wall.Add(-time.Duration(offset) * time.Second).In(zone)
	}
	return moment, nil
}

// Edges is a period as it was typed.
type Edges struct{ Since, Until Edge }

// Resolve places the period on a cluster's clocks. A day as the end is included. until is zero if it was not given.
func (e Edges) Resolve(clock Clock) (from, until time.Time, err error) {
	from = clock.Now.Add(-Usual)
	if e.Until.IsSet() {
		until, err = e.Until.resolve(clock, 1)
		from = until.Add(-Usual)
	}
	if e.Since.IsSet() && err == nil {
		from, err = e.Since.resolve(clock, 0)
	}
	if err != nil {
		const next = "give the offset from UTC, as in 2026-03-01T00:00+01:00"
		return from, until, fmt.Errorf("cannot tell the cluster's time zone (%w); %s", err, next)
	}
	return from, until, nil
}

// Check refuses a resolved period that can hold no job.
func (e Edges) Check(from, until, now time.Time) error {
	switch {
	case from.After(now) && e.Since.IsSet():
		return fmt.Errorf("--since %s is in the future; give an earlier date", &e.Since)
	case from.After(now):
		return fmt.Errorf("the 24 hours up to --until %s are in the future; give --since too", &e.Until)
	case e.Until.IsSet() && !from.Before(until):
		return fmt.Errorf("--since %s is not before --until %s; swap them, or widen the period", &e.Since, &e.Until)
	}
	return nil
}

// CheckLength refuses a resolved period that is too much to ask of accounting. A length of time back from now has no
// limit, since it is not typed by mistake as a year is.
func (e Edges) CheckLength(from, until, now time.Time, ofEveryone bool) error {
	if e.Since.form == length && !e.Until.IsSet() {
		return nil
	}
	if !e.Until.IsSet() || until.After(now) {
		until = now
	}
	most, whose := Longest(ofEveryone), pick.If(ofEveryone, "everyone's", "one user's")
	const clockChange = time.Hour
	if until.Sub(from) <= most+clockChange {
		return nil
	}
	return fmt.Errorf("to spare accounting, hpcq asks for at most %d days of %s jobs at a time; "+
		"take the period in parts, with --since and --until", most/day, whose)
}
