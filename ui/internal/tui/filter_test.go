package tui

import (
	"testing"
	"time"

	"hpcq/scheduler"
)

func TestFuzzyRowsAreAnnouncedAlsoInTheQuestion(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/sweep enter")
		d.sees("1 row", "!Fuzzy")
		d.press("esc /swp enter")
		d.sees(`Fuzzy matches only: no name holds "swp"`, "running sweep")
		d.press("x")
		d.sees("of alice? Fuzzy matches only")
		d.press("p")
		d.sees("468 cancelled")
	})
}

func TestAFilterThatCannotBeReadLeavesNothingToActOn(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/state:runing")
		d.sees("0 rows", "did you mean running?", "!sweep")
		d.press("enter * x")
		d.sees("cannot be read", "!marked", "!Confirm", "!cancelling")
	})
	startUnreadable := func(_ *scheduler.Options, options *Options) { options.Filter = "id:x" }
	withScreen(t, startUnreadable, func(d *driver) { d.sees(`"x" is not an id`, "!sweep") })
}

func TestAnEmptyListSaysWhichWordIsToBlame(t *testing.T) {
	for keys, want := range map[string]string{
		"/partiton:gpu":  "did you mean queue:gpu?",
		"/queue:gpuu":    "No job of yours matches queue:gpuu; did you mean gpu?",
		"/user:bbo":      "!user:bbo;",
		"a /user:bbo":    "did you mean bob?",
		"/queue:bigmem":  "!matches queue:",
		"2 /state:held ": "No job matches.",
	} {
		withScreen(t, nil, func(d *driver) {
			d.press(keys)
			d.pass(10 * time.Second)
			d.sees(want)
		})
	}
}

func TestAMistypedCommandOrQueueIsNotAnEmptyQueue(t *testing.T) {
	mistypeCommand := func(_ *scheduler.Options, options *Options) {
		options.Filter = "wyh 5"
		options.Meant = "hpcq why 5"
	}
	withScreen(t, mistypeCommand, func(d *driver) {
		d.sees(`"wyh" was taken as a filter. If you meant the command, run hpcq why 5`)
	})
	mistypeQueue := func(_ *scheduler.Options, options *Options) { options.Scope.Queue = "gpuu" }
	withScreen(t, mistypeQueue, func(d *driver) { d.sees("did you mean gpu?") })
}

func TestOneTaskOfAWaitingRangeIsReachedByItself(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/id:48108_400 enter enter")
		d.pass(time.Minute)
		d.sees("─ 48108_400 sweep")
		d.press("x")
		d.pass(10 * time.Second)
		d.sees("48108_400 cancelled")
		d.press("esc esc /id:48108 enter")
		d.sees(" pending, ", ", 1 cancelled")
	})
}

func TestAnOpenRangeIsFollowedAfterItsTasksHaveParted(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/id:48108[33-60] enter enter")
		d.sees("48108_[33-60]", "PENDING")
		d.pass(time.Hour)
		d.sees("!PENDING", "!pending", "!RUNNING", "!running")
	})
}
