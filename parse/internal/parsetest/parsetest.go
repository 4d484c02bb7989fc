// Package parsetest holds the checks that the tests of every parser share.
package parsetest

import (
	"testing"

	"hpcq/parse/model"
)

// Mapping is the state, cause and wording that one input must come to.
type Mapping struct {
	input string
	state model.State
	cause model.Cause
	why   string
}

// Maps is one row for CheckMappings.
func Maps(input string, state model.State, cause model.Cause, why string) Mapping {
	return Mapping{input, state, cause, why}
}

// CheckMappings reads each row's input as a job, and compares.
func CheckMappings(t *testing.T, read func(t *testing.T, input string) *model.Job, rows ...Mapping) {
	t.Helper()
	for _, want := range rows {
		job := read(t, want.input)
		if job.State != want.state || job.Cause != want.cause || job.Why != want.why {
			t.Errorf("%q:\n got %s, cause %d, %q\nwant %s, cause %d, %q",
				want.input, job.State, job.Cause, job.Why, want.state, want.cause, want.why)
		}
	}
}

// Split is the parts that an id must come to. Tasks is empty where the count is unknown.
type Split struct {
	ID, Base, Task string
	Shape          model.Shape
	Tasks          string
}

// CheckIDs checks a parser's SplitID on ids that it must take, and on ids that it must refuse.
func CheckIDs(t *testing.T, splitID func(string, *model.Job) bool, valid map[string]Split, invalid ...string) {
	t.Helper()
	for id, want := range valid {
		var job model.Job
		ok := splitID(id, &job)
		got := Split{job.ID, job.Base, job.Task, job.Shape, job.Tasks.String()}
		if !ok || got != want {
			t.Errorf("%q: got %+v, %t; want %+v", id, got, ok, want)
		}
	}
	for _, id := range invalid {
		if splitID(id, &model.Job{}) {
			t.Errorf("%q was taken for an id", id)
		}
	}
}

// OnlyJob is the one job of a listing that was read whole.
func OnlyJob(t *testing.T, out *model.Listing, err error) *model.Job {
	t.Helper()
	if err != nil || len(out.Jobs) != 1 {
		t.Fatalf("got %d jobs, %v, %v; want one", len(out.Jobs), err, out.Incomplete())
	}
	return out.Jobs[0]
}
