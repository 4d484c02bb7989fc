package faulttest

import (
	"fmt"
	"os"
	"testing"
)

const stillArriving = "still arriving: 150 rows so far"

// longQueue has 200 jobs whose names do not fold.
func longQueue() []job {
	var jobs []job
	for i := range 200 {
		jobs = append(jobs, single(1000+i, fmt.Sprintf("run-%c%c", 'g'+i/20, 'g'+i%20), pending))
	}
	return jobs
}

// stopMidway has each squeue stop after 150 jobs. It goes on with the shell commands that are given to goOn.
func (c *cluster) stopMidway() (goOn func(commands string)) {
	c.write("midway/squeue", `#!/bin/sh
PATH=${PATH#*:} squeue "$@" >"$HOME/listing.$$" || exit
head -n 151 "$HOME/listing.$$"
until [ -s "$HOME/go-on" ]; do sleep 0.05; done
. "$HOME/go-on"
`)
	must(c.t, os.Chmod(c.path("midway/squeue"), 0o700))
	c.env = append(c.env, "PATH="+c.path("midway")+":"+c.searchPath())
	return func(commands string) { c.write("go-on", commands) }
}

const printTheRest = `tail -n +152 "$HOME/listing.$$"`

func TestRowsThatAreStillArrivingAreShownAsSuch(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, longQueue()...)
	goOn := c.stopMidway()
	screen := c.screen()
	screen.Sees(stillArriving, "so far: ○ 150 pending", "of 150 so far", "run-gg")
	for _, key := range []string{"*", "x", "\r"} {
		screen.Press(key, "nothing was done: the jobs are still arriving")
	}
	screen.Send("/run-pz\r")
	screen.Sees("No job matches so far")
	goOn(printTheRest)
	screen.Sees("200 pending", "1199", "!so far")
	c.expectNamed("scancel")
}

func TestRowsOfAListingThatFailsMidwayGiveWayToItsError(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, longQueue()...)
	goOn := c.stopMidway()
	screen := c.screen()
	screen.Sees(stillArriving, "run-gg")
	goOn("echo 'squeue: error: connection reset' >&2; exit 1")
	screen.Sees("connection reset", "nothing to show", "!run-gg", "!so far", "!pending", "!no jobs")
	screen.Close()
	c.launchIsBlank()
}

func TestWholeRowsNeverGiveWayToSomeOfThem(t *testing.T) {
	t.Parallel()
	c := slurmCluster(t, longQueue()...)
	goOn := c.stopMidway()
	goOn(printTheRest)
	polled := c.screen()
	polled.Sees("200 pending")
	polled.Close() // which leaves its poll in the cache
	polled = c.screen()
	polled.Sees("200 pending", "!"+oldRows)
	goOn("")
	polled.Send("r")
	cached := c.screen()
	polled.Sees("no answer for", "200 pending", "!so far")
	cached.Sees(oldRows, "no answer for", "200 pending", "!so far")
}
