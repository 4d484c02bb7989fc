package views

import (
	"errors"
	"testing"

	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

func TestAnEmptyQueueSaysHowMuchIsKnownOfWhatEnded(t *testing.T) {
	down := []scheduler.Failure{{Cluster: "a", Err: errors.New("connection refused")}}
	absent := []scheduler.Failure{{Cluster: "a", Err: scheduler.ErrNoHistory}}
	for _, c := range []struct {
		failures       []scheduler.Failure
		clusters, rows int
		want           string
	}{
		{nil, 1, 1, "Ended lately, the latest first:"},
		{nil, 1, 0, "No job has ended in the last 24 hours."},
		{down, 1, 0, "Accounting gave no answer, so it is not known which jobs have ended."},
		{down, 2, 1, "Ended lately; accounting gave no full answer, so some may be missing:"},
		{absent, 1, 0, ""},
		{absent, 1, 1, "Ended while hpcq ran; there is no accounting to tell of others:"},
		{absent, 2, 0, "No job has ended on the clusters that keep a history in the last 24 hours."},
	} {
		answer := newRecords(scheduler.Scope{}, day, nil)
		ended := lastEnded{
			isAsked: true, clusters: c.clusters, failures: c.failures,
			records: answer, merged: answer, rows: make([]listing.Row, c.rows),
		}
		if got := ended.heading(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
