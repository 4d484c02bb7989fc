package slurm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hpcq/parse/slurm"
	bt "hpcq/scheduler/internal/backendtest"
)

// reserving adds a reservation of carol's, named extra.
func (r recording) reserving(from, until time.Duration, what string) recording {
	state := "ACTIVE"
	if from > 0 {
		state = "INACTIVE"
	}
	record := fmt.Sprintf("ReservationName=extra StartTime=%d EndTime=%d %s Users=carol State=%s\n",
		r.now.Add(from).Unix(), r.now.Add(until).Unix(), what, state)
	return r.edited(slurm.ReservationSource, `\A`, record)
}

func TestTheJobsInAReservationUseUpItsCores(t *testing.T) {
	site := theSite(t).reserving(0, time.Hour, "Nodes=c01 NodeName=c01 CoreIDs=0-5")
	const request = "carol --reservation extra -t 10 -c 3"
	site.wantOfRequests(rulings{request: "starts"})

	column := slices.Index(strings.Split(slurm.Separator("").EntriesFormat(), ":,"), "Reservation")
	holder := site.entry("dept-holder").Job.ID // it has 4 CPUs on c01
	lines := strings.SplitAfter(site.queue, "\n")
	at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "dept-holder") })
	lines[at] = site.replaced(lines[at], fmt.Sprintf(`^((?:[^¦]*¦){%d})[^¦]*`, column), "${1}extra")
	site.listing(strings.Join(lines, "")).wantOfRequests(rulings{
		request: "starts: it needs 3 CPUs on a node, and the most free on any in queue batch " +
			"(within reservation extra) is 2; the rest is held by job " + holder + ", until …",
	})
}

func TestReservedLicencesAreNotCalledInUse(t *testing.T) {
	const (
		asks = " -t 30 -L matlab"
		held = "it needs 1 matlab licence, and 2 of the 3 are held by job …, with 1 reserved"
		one  = "Nodes=(null) Licenses=matlab:1"
	)
	stock := func(reserved string) recording {
		return theSite(t).edited(slurm.LicenceSource, `Total=.* Reserved=0`, "Total=3 Used=2 Free=1 Reserved="+reserved)
	}
	inForce := stock("1").reserving(0, time.Hour, one)
	inForce.wantOfRequests(rulings{
		"bob" + asks:                       "starts: " + held + " for carol (extra) until …",
		"carol --reservation extra" + asks: "starts",
	})
	stock("1").wantOfRequests(rulings{"bob" + asks: "starts: " + held})
	stock("0").reserving(10*time.Minute, time.Hour, one).wantOfRequests(rulings{
		"bob" + asks:         "starts: " + held + " for carol (extra) from … until …",
		"bob -t 5 -L matlab": "starts",
	})
	stock("1").reserving(0, 365*24*time.Hour, one).wantOfRequests(rulings{
		"bob" + asks:        "starts: " + held + " for carol (extra) with no end",
		"bob" + asks + ":3": "unknown: it needs 3 matlab licences, … with no end",
	})

	site := new(slurm.Site)
	for _, source := range []slurm.Source{slurm.ReservationSource, slurm.LicenceSource} {
		bt.Same(t, "error", site.Read(source, strings.NewReader(inForce.outputs[source])), nil)
	}
	line := site.Audit("carol").Lines[0]
	bt.Same(t, "its limit", fmt.Sprint(line.Used.Or(0), line.Notes), "2 [1 reserved for carol (extra)]")
}
