//go:build lab

package labtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	anyRow = "sample_"
	// lastRow is the last job that a big queue lists, and the first on the screen.
	lastRow = "LAST_OF_ALL"
	// partialMark is on the screen while the rows are only some of the listing.
	partialMark = "so far"
	oldMark     = "old rows"
)

var everyonesJobs = []string{"-a", "--scheduler", "slurm"}

// BenchmarkLaunch times hpcq against squeue. The cache is on, and empty for all but the second launch.
func BenchmarkLaunch(b *testing.B) {
	for _, queue := range []struct{ jobs, rounds int }{{20_000, 21}, {100_000, 11}} {
		b.Run(fmt.Sprint(queue.jobs), func(b *testing.B) {
			launch(b, as(b, "alice", "SLURM_CONF="+bigQueue(b, queue.jobs)), queue.rounds)
		})
	}
}

func launch(b *testing.B, alice account, rounds int) {
	log := scratch(b) + "/log"
	alice.hpcq(append([]string{"list", "--summary", "--debug-log", log}, everyonesJobs...)...).exits(0)
	own := alice.sh(`sed -n 's/.*command="\(squeue .*\)"$/\1/p' "$1"`, log)
	returning := alice.withCache()
	firstPeak := peakOf(b, returning)

	var firstRows time.Duration
	ms := medians(rounds,
		toNull(alice, "squeue"),
		toNull(alice, "LC_ALL=C TZ=UTC SLURM_TIME_FORMAT=%s SLURM_BITSTR_LEN=0 "+own),
		func() time.Duration {
			return toNull(alice.withCache(), binary+" list --json "+strings.Join(everyonesJobs, " "))()
		},
		func() (allRows time.Duration) {
			firstRows, allRows = untilRows(alice.withCache())
			return allRows
		},
		func() time.Duration { return firstRows },
		func() time.Duration {
			_, oldRows := untilRows(returning)
			return oldRows
		},
	)
	plain, ownMS, json, rows, first, second := ms[0], ms[1], ms[2], ms[3], ms[4], ms[5]
	report(b, map[string]float64{
		"plain-ms": plain, "own-ms": ownMS, "first-rows-ms": first,
		"json-ms": json, "json/own": json / ownMS, "json/plain": json / plain,
		"rows-ms": rows, "rows/own": rows / ownMS, "rows/plain": rows / plain,
		"second-ms": second, "second/plain": second / plain,
		"peak-MB": max(firstPeak, peakOf(b, returning)),
	})
}

func toNull(a account, command string) func() time.Duration {
	return timed(func() { a.sh(command + " >/dev/null") })
}

// untilRows times a launch up to its first rows, and up to the frame that has the whole listing.
func untilRows(a account) (first, all time.Duration) {
	start := time.Now()
	screen := a.screenOf(160, 45, everyonesJobs...)
	screen.awaitBytes(anyRow)
	first = time.Since(start)
	screen.awaitBytes(lastRow)
	all = time.Since(start)
	if !screen.sees(lastRow).Shows("!" + partialMark) {
		screen.sees("!" + partialMark)
		all = time.Since(start)
	}
	// Its poll and what follows that must not run on into the next command's turn.
	screen.sees("!" + oldMark).Close()
	return first, all
}

// peakOf is the screen's memory, which peaks while a later poll lands beside the one on screen, and the user filters
// and sorts.
func peakOf(b *testing.B, a account) float64 {
	log := scratch(b) + "/log"
	screen := a.screenOf(160, 45, append(slices.Clip(everyonesJobs), "--debug-log", log)...)
	defer screen.Close()
	screen.sees(lastRow, "!"+partialMark, "!"+oldMark)
	for polls := 2; polls < 6; polls++ {
		screen.press("roo/sa1" + enter).sees("filter sa1").press(escape).sees("!filter sa1")
		eventually(b, "another poll", func() bool {
			screen.press("r")
			return countIn(log, `"squeue`) > polls
		})
	}
	return screen.peakMB()
}
