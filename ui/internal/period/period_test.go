package period

import (
	"errors"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

// clockIn tells only the offset of each moment, as a cluster over SSH does.
func clockIn(t *testing.T, name string) Clock {
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	zoneAt := func(moment time.Time) (*time.Location, error) { return time.FixedZone(moment.In(zone).Zone()), nil }
	return Clock{Now: time.Date(2026, 11, 10, 20, 0, 0, 0, time.UTC), ZoneAt: zoneAt}
}

func edges(t *testing.T, since, until string) Edges {
	var e Edges
	for edge, text := range map[*Edge]string{&e.Since: since, &e.Until: until} {
		if text == "" {
			continue
		}
		if err := edge.Set(text); err != nil {
			t.Fatal(err)
		}
	}
	return e
}

func TestAPeriodIsOnTheClustersClocks(t *testing.T) {
	for _, c := range []struct{ zone, since, until, want string }{
		{"UTC", "", "2h", "11-09 18:00 to 11-10 18:00"},
		{"UTC", "1-12:00:00", "90m", "11-09 08:00 to 11-10 18:30"},
		{"UTC", "", "2026-03-01", "03-01 00:00 to 03-02 00:00"},
		{"Asia/Kolkata", "2026-03-01 14:30", "2026-03-01T15:00:00", "03-01 09:00 to 03-01 09:30"},
		{"Asia/Tokyo", "yesterday", "Yesterday", "11-09 15:00 to 11-10 15:00"},
		{"Asia/Tokyo", "2026-03-01T00:00Z", "2026-03-01T12:00:00+01:00", "03-01 00:00 to 03-01 11:00"},
		{"America/New_York", "today", "today", "11-10 05:00 to 11-11 05:00"},
		{"America/New_York", "2026-03-08", "2026-03-08", "03-08 05:00 to 03-09 04:00"},
		{"America/New_York", "2026-03-08T04:00", "2026-11-01T03:00", "03-08 08:00 to 11-01 08:00"},
		{"Pacific/Auckland", "2026-09-27", "2026-09-27", "09-26 12:00 to 09-27 11:00"},
	} {
		from, until, err := edges(t, c.since, c.until).Resolve(clockIn(t, c.zone))
		const layout = "01-02 15:04"
		if got := from.UTC().Format(layout) + " to " + until.UTC().Format(layout); got != c.want || err != nil {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
}

func TestWhatIsNoDateIsRefused(t *testing.T) {
	for _, text := range []string{"", "7", "14:30", "03/04/2026", "2026-02-30", "2026-03", "0001-01-01", "-2d"} {
		if err := new(Edge).Set(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}

func TestAPeriodThatIsEmptyOrTooLongIsRefused(t *testing.T) {
	clock := clockIn(t, "Europe/Berlin")
	for _, c := range []struct {
		since, until string
		ofEveryone   bool
		want         string
	}{
		{since: "2026-10-01", until: "2026-10-31", ofEveryone: true},
		{since: "2026-11-01", until: "2030-01-01", ofEveryone: true},
		{since: "400d", ofEveryone: true},
		{since: "2026-01-01"},
		{since: "2026-10-01", ofEveryone: true, want: "at most 31 days"},
		{since: "2016-11-01", want: "at most 366 days"},
		{since: "400d", until: "1d", want: "at most 366 days"},
		{since: "2026-11-11", want: "in the future"},
		{until: "2026-12-24", want: "give --since too"},
		{since: "1d", until: "2d", want: "not before"},
	} {
		e := edges(t, c.since, c.until)
		from, until, err := e.Resolve(clock)
		err = errors.Join(err, e.Check(from, until, clock.Now), e.CheckLength(from, until, clock.Now, c.ofEveryone))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestAZoneIsNotGuessed(t *testing.T) {
	clock := Clock{ZoneAt: func(time.Time) (*time.Location, error) { return nil, errors.New("no date") }}
	for since, needsZone := range map[string]bool{"today": true, "2026-03-01": true, "2d": false} {
		if _, _, err := edges(t, since, "").Resolve(clock); (err != nil) != needsZone {
			t.Errorf("%s: got %v", since, err)
		}
	}
}
