package scheduler

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestWaitHoldsNamedTasksAgainstTheRangeThatWasSubmitted(t *testing.T) {
	const outside = "array 3 has no tasks 7-9: it was submitted with 1-6; name only those"
	for name, c := range map[string]waitCase{
		"a deleted task": {
			ids: "3_6", extent: "1-6", moments: timeline{0: "| " + twoCompleted}, want: "3_6 unknown", why: "deleted",
		},
		"a deleted task of a live array": {
			ids: "3_6", extent: "1-6", moments: timeline{0: twoRunning}, want: "3_6 unknown",
		},
		"an unknown range": {
			ids: "3_9", moments: timeline{0: twoRunning}, want: "3_9 unknown", why: "may never have been submitted",
		},
		"beyond a live array": {
			ids: "3_[4-9]", extent: "1-6", moments: timeline{0: "3_[1-6] pending"}, want: "3_[4-6] pending: " + outside,
		},
		"beyond an ended one": {
			ids: "3_[6-9]", extent: "1-6", moments: timeline{0: "| 3_6 completed"},
			want: "3_6 completed, 3_[7-9] unknown: " + outside,
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, w := c.start(t)
			fleet, start := w.fleet(), time.Now()
			jobs, err := fleet.FindPatiently(ctx, []string{c.ids})
			if err != nil {
				t.Fatal(name, err)
			}
			parts, err := fleet.Wait(ctx, jobs, UntilEnded, 0, func(Progress) {})
			c.check(t, parts, err)
			same(t, name+": refused at once", time.Since(start) == 0, err != nil)
		})
	}
}

func TestWaitSaysWhenNothingTellsTheRange(t *testing.T) {
	for _, c := range []waitCase{{why: "no record of the range of array 3"}, {extent: "1-2"}, {ids: "3_[1-2]"}} {
		synctest.Test(t, func(t *testing.T) {
			c.moments = timeline{0: twoRunning, 60: "|" + twoCompleted}
			ctx, w := c.start(t)
			fleet := w.fleet()
			jobs, _ := fleet.Find(ctx, []string{cmp.Or(c.ids, "3")})
			caveats := ""
			parts, err := fleet.Wait(ctx, jobs, UntilEnded, 0, func(p Progress) { caveats += p.Caveat })
			same(t, "parts", fmt.Sprint(rows(parts), err), bothComplete+"<nil>")
			same(t, "a caveat", caveats != "", c.why != "")
			same(t, "its words", strings.Contains(caveats, c.why), true)
		})
	}
}
