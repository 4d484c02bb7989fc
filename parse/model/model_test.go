package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"pgregory.net/rapid"

	"hpcq/internal/seeded"
)

func TestHostListExpands(t *testing.T) {
	for list, want := range map[HostList]string{
		"r2-[08-10]":       "r2-08 r2-09 r2-10",
		"cn[9-10,12],gpu1": "cn9 cn10 cn12 gpu1",
		"r[1-2]n[01-02]":   "r1n01 r1n02 r2n01 r2n02",
		"":                 "",
	} {
		if got := strings.Join(list.Names(), " "); got != want {
			t.Errorf("%q expands to %q, want %q", list, got, want)
		}
	}
}

func TestHostListBeyondTheLimitIsRefusedUnexpanded(t *testing.T) {
	for _, list := range []HostList{"n[1-999999999]", "a[1-9999]b[1-9999]c[1-9999]d[1-9999]e[1-9999]", "n[0-1000000]"} {
		var err error
		allocations := testing.AllocsPerRun(1, func() { _, err = list.Count() })
		if _, ok := errors.AsType[*LimitError](err); !ok || allocations > 50 {
			t.Errorf("%q: error %v after %v allocations", list, err, allocations)
		}
	}
	if n, err := HostList("n[1-1000000]").Count(); n != 1_000_000 || err != nil {
		t.Errorf("a list at the limit: %d, %v", n, err)
	}
}

func TestJoinHostsIsUndoneByNames(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfN(rapid.StringMatching(`(cn|gpu-)0?[0-9]{0,2}`), 1, 12).Draw(t, "names")
		if got := JoinHosts(names).Names(); !slices.Equal(got, names) {
			t.Fatalf("%q came back as %q", JoinHosts(names), got)
		}
	})
}

func TestTaskSetsAgreeWithTheirExpansion(t *testing.T) {
	draw := func(t *rapid.T, label string) (TaskSet, []int) {
		first := rapid.IntRange(0, 30).Draw(t, label)
		length := rapid.IntRange(0, 30).Draw(t, "length")
		step := rapid.IntRange(1, 6).Draw(t, "step")
		set, _ := ParseTasks(fmt.Sprintf("%d-%d:%d%%3", first, first+length, step))
		var all []int
		for i := first; i <= first+length; i += step {
			all = append(all, i)
		}
		return set, all
	}
	seeded.Check(t, func(t *rapid.T) {
		a, inA := draw(t, "a")
		b, inB := draw(t, "b")
		shared := slices.DeleteFunc(slices.Clone(inB), func(i int) bool { return !slices.Contains(inA, i) })
		if a.Count() != len(inA) || a.Overlaps(b) != (len(shared) > 0) || a.Covers(b) != (len(shared) == len(inB)) {
			t.Fatalf("%v and %v: count %d, overlaps %t, covers %t", a, b, a.Count(), a.Overlaps(b), a.Covers(b))
		}
	})
}

func TestPrintableLeavesNoControl(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		text := Printable(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) + "\x1b[2J\u202e\u009b\n")
		if strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
			t.Fatalf("%q holds a control", text)
		}
	})
}

func TestUnknownIsNotZero(t *testing.T) {
	var unknown Opt[int]
	if unknown.Known() || unknown.Plus(unknown).Known() || unknown.Times(2).Known() {
		t.Error("an unknown value came out known")
	}
	if !Some(0).Known() || Some(-3).Or(9) != -3 {
		t.Error("a known value was lost")
	}
}

func TestAnArrayThatIsStillGoingHasNotFailed(t *testing.T) {
	whole, _ := Summarize([]*Job{
		{ID: "3_1", Base: "3", Task: "1", Shape: Task, State: Failed},
		{ID: "3_2", Base: "3", Task: "2", Shape: Task, State: Running},
		{ID: "3_[3-9]", Base: "3", Task: "3-9", Shape: Unstarted, State: Pending, Tasks: Some(7)},
	})
	if whole.ID != "3" || whole.State != Running || whole.Why != "1 failed, 1 running, 7 pending" {
		t.Errorf("got %s %s: %s", whole.ID, whole.State, whole.Why)
	}
}

func TestAnOldRecordDoesNotConcludeANewJob(t *testing.T) {
	seen := &Job{Base: "7", State: Running, Submitted: 1000, Started: 1100}
	for _, c := range []struct {
		name   string
		record Job
		want   bool
	}{
		{"its own", Job{Base: "7", State: Completed, Started: 1100, Ended: 1200}, true},
		{"an earlier attempt", Job{Base: "7", State: Failed, Started: 1010, Ended: 1020}, false},
		{"an old job with its number", Job{Base: "7", State: Completed, Started: 10, Ended: 20}, false},
	} {
		if got := c.record.Concludes(seen); got != c.want {
			t.Errorf("%s: %t", c.name, got)
		}
	}
	plain := Job{Base: "7", State: Completed, Started: 1100, Ended: 1200}
	if plain.Concludes(&Job{Base: "7", Task: "2", Shape: Task}) {
		t.Error("a plain job's record concluded a task")
	}
}

func TestASmallerRequestIsSuggestedOnlyForAWideGap(t *testing.T) {
	job := Job{
		State: Completed, CPUs: Some(16), Memory: Some(64 * GiB), PeakMemory: Some(3 * GiB),
		Limit: Some(12 * time.Hour), Elapsed: Some(time.Hour), CPUTime: Some(time.Hour),
	}
	want := Request{Resources: Resources{CPUs: 2, Memory: 5 * GiB}, Time: 105 * time.Minute}
	if got := job.Enough(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	job.PeakMemory = Some(40 * GiB)
	job.Elapsed = Some(6 * time.Hour)
	job.CPUTime = Some(90 * time.Hour)
	if got := job.Enough(); got != (Request{}) {
		t.Errorf("a well-sized job got %+v", got)
	}
}
