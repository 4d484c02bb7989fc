package scheduler

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
)

func outcomesOf(t *testing.T, proposal Proposal) []model.Outcome {
	return proposal.Plan.ApplyWith(t.Context(), Oversight{})[0].Outcomes
}

func checkGentle(t *testing.T, s *pbsServer) {
	t.Helper()
	if most := s.busiestMinute(); most > 300 {
		t.Errorf("%d connections in a minute", most)
	}
	if s.oldestCheck > checkLasts+time.Second {
		t.Errorf("a command rested on a listing that was %s old", s.oldestCheck)
	}
}

func TestEachSubjobAndSpanHasItsOwnQdel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newPBSServer(t)
		s.submitEach("6000[%d]", 1, 30)
		for _, ended := range []int{5, 9, 14, 20} {
			s.jobs[ended-1].state = "X"
		}
		s.submitEach("6001[%d]", 1, 9)
		s.submitEach("%d", 6002, 6003)
		const spans = "6000[1-4,6-8,10-13,15-19,21-30].s"
		proposal, _ := proposeFor(t, s.fleet(), cancelIt, spans, "6001[5].s", "6002.s", "6003.s")
		same(t, "outcomes", told(outcomesOf(t, proposal)),
			spans+" cancelled; 6001[5].s cancelled; 6002.s cancelled; 6003.s cancelled")
		same(t, "commands", strings.Join(s.changes, "; "), "qdel 6000[1-4].s; qdel 6000[6-8].s; qdel 6000[10-13].s; "+
			"qdel 6000[15-19].s; qdel 6000[21-30].s; qdel 6001[5].s; qdel 6002.s 6003.s")
		same(t, "left", s.count(func(job *pbsRecord) bool { return job.state == "Q" }), 8)
	})
}

func TestLargePlansShareOneAllowanceAndLeaveRoomForSmallOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newPBSServer(t)
		s.submitEach("%d", 1, 1001)
		fleet := s.fleet()
		first, _ := proposeFor(t, fleet, holdIt, numbers(1, 500)...)
		second, _ := proposeFor(t, fleet, holdIt, numbers(501, 1000)...)
		small, _ := proposeFor(t, fleet, holdIt, "1001")
		same(t, "the small one's note", small.Plan.DurationNote(), "")
		same(t, "a large one's", strings.HasPrefix(first.Plan.DurationNote(), "This takes about 2m"), true)
		var large sync.WaitGroup
		for _, proposal := range []Proposal{first, second} {
			large.Go(func() { same(t, "outcomes", tally(outcomesOf(t, proposal)), "500 done") })
		}
		for range 20 {
			time.Sleep(10 * time.Second)
			asked := time.Now()
			_, _, err := fleet.Cluster("c1").Jobs(t.Context(), Scope{})
			same(t, "a poll", fmt.Sprint(time.Since(asked), err), "20ms <nil>")
		}
		asked := time.Now()
		same(t, "the small one", tally(outcomesOf(t, small)), "1 done")
		same(t, "its three commands", time.Since(asked), 60*time.Millisecond)
		large.Wait()
		checkGentle(t, s)
	})
}

func TestCancelsArePacedByWhatTheVersionsQdelCosts(t *testing.T) {
	for version, isLong := range map[string]bool{"23.06.06": false, "19.1.3": true, "": true} {
		synctest.Test(t, func(t *testing.T) {
			s := newPBSServer(t)
			s.version = version
			s.submitEach("%d", 1, 1000)
			proposal, _ := proposeFor(t, s.fleet(), cancelIt, numbers(1, 1000)...)
			same(t, version+" takes long", proposal.Plan.Headway().Long(), isLong)
			same(t, version, tally(outcomesOf(t, proposal)), "1000 done")
			checkGentle(t, s)
		})
	}
}

// submitSparseArray leaves 400 spans of two tasks waiting.
func (s *pbsServer) submitSparseArray() {
	s.submitEach("7[%d]", 1, 1200)
	for i := 2; i < len(s.jobs); i += 3 {
		s.jobs[i].state = "X"
	}
}

func TestAPlanThatTurnsOutLargeIsPacedAndToldOf(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newPBSServer(t)
		s.submitSparseArray()
		fleet := s.fleet()
		proposal, _ := proposeFor(t, fleet, cancelIt, "7[].s")
		same(t, "commands", fmt.Sprint(proposal.Commands), "[qdel '7[].s']")
		s.jobs[0].state = "R"
		var left []time.Duration
		reports := proposal.Plan.ApplyWith(t.Context(), Oversight{Headway: func(h Headway) {
			left = append(left, h.Left.Round(time.Minute))
			asked := time.Now()
			_, _, err := fleet.Cluster("c1").Jobs(t.Context(), Scope{})
			same(t, "a poll", fmt.Sprint(time.Since(asked), err), "20ms <nil>")
		}})
		same(t, "outcomes", tally(reports[0].Outcomes), "799 done, 1 refused")
		same(t, "the first estimates", fmt.Sprint(left[:3]), "[0s 2m0s 2m0s]")
		checkGentle(t, s)
	})
}

func TestALongPlanSparesWhatStartsBeforeItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newPBSServer(t)
		s.submitSparseArray()
		fleet := s.fleet()
		listed, _, _ := fleet.Cluster("c1").Jobs(t.Context(), Scope{})
		proposal, _ := fleet.Propose(cancelIt, []Choice{{Job: only(listed, isWaiting)[0]}})
		s.before = func([]string) {
			if len(s.changes) == 100 {
				s.jobs[999].state = "R"
			}
		}
		outcomes := outcomesOf(t, proposal)
		same(t, "outcomes", fmt.Sprint(len(outcomes), ": ", tally(outcomes)), "2: 799 done, 1 refused")
		same(t, "spared", fmt.Sprint(DescribeUndone(outcomes)),
			"[7[1000].s not cancelled: it has started since it was chosen]")
		same(t, "commands", len(s.changes), 400)
		checkGentle(t, s)
	})
}

func TestWhatWaitsIsCancelledBeforeWhatRunsMakesRoomForIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newPBSServer(t)
		s.submitEach("7[%d]", 1, 5)
		s.jobs[0].state = "R"
		proposal, _ := proposeFor(t, s.fleet(), cancelIt, "7[1].s", "7[2-5].s")
		outcomesOf(t, proposal)
		same(t, "commands", strings.Join(s.changes, "; "), "qdel 7[2-5].s; qdel 7[1].s")
	})
}

func TestAPlanThatEndsEarlyTellsOfEachJobTruly(t *testing.T) {
	const rest = "41.s, 42.s, 43.s, 44.s and 956 more not held: nothing was sent, as "
	for name, c := range map[string]struct {
		atCommand int
		down      bool
		want      string
		lastLine  string
	}{
		"stopped within a portion": {1, false, "20 done, 980 not sent",
			"21.s, 22.s, 23.s, 24.s and 976 more not held: nothing was sent, as the action was stopped"},
		"stopped at its end": {2, false, "40 done, 960 not sent", rest + "the action was stopped"},
		"the server goes down": {2, true, "40 outcome unknown, 960 not sent",
			rest + "it could not be checked: qstat: cannot connect to server"},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newPBSServer(t)
			s.submitEach("%d", 1, 1000)
			proposal, _ := proposeFor(t, s.fleet(), holdIt, numbers(1, 1000)...)
			wanted, stop := context.WithCancel(t.Context())
			defer stop()
			s.before = func(args []string) {
				s.down = c.down && len(s.changes) == c.atCommand
				if !c.down && args[0] == "qhold" && len(s.changes) == c.atCommand-1 {
					stop()
				}
			}
			outcomes := proposal.Plan.ApplyWith(t.Context(), Oversight{Stop: wanted})[0].Outcomes
			same(t, name, tally(outcomes), c.want)
			same(t, "held", s.count(func(job *pbsRecord) bool { return job.holds == "u" }), 20*c.atCommand)
			lines := DescribeUndone(outcomes)
			same(t, name, lines[len(lines)-1], c.lastLine)
		})
	}
}

func TestHeadwayTellsHowLongIsLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newPBSServer(t)
		s.submitEach("%d", 1, 1000)
		proposal, _ := proposeFor(t, s.fleet(), holdIt, numbers(1, 1000)...)
		var expected []time.Time
		sent, reported := 0, 0
		proposal.Plan.ApplyWith(t.Context(), Oversight{
			Headway: func(h Headway) {
				sent = h.Sent
				expected = append(expected, time.Now().Add(h.Left))
			},
			Portion: func(report Report) {
				reported += len(report.Outcomes)
				same(t, "reported as it goes", reported, sent)
			},
		})
		same(t, "sent", sent, 1000)
		for _, end := range expected {
			miss := time.Since(end).Abs()
			same(t, fmt.Sprint("an estimate that is off by ", miss), miss < checkLasts, true)
		}
	})
}

func TestPBSHoldsAnArrayOnlyWhenAllOfItWasAskedFor(t *testing.T) {
	const refusal = "PBS cannot hold some tasks of an array, only all that wait; to do that, name "
	for id, want := range map[string]string{
		"7[].s":    "7[2-5].s held by qhold 7[].s",
		"7":        "7[2-5].s held by qhold 7[].s",
		"7[2-5].s": "7[2-5].s held by qhold 7[].s",
		"8[].s":    "8[2].s held by qhold 8[].s",
		"7[3].s":   "cannot hold 7[3].s: " + refusal + "7[].s",
		"7[3-4].s": "cannot hold 7[3-4].s: " + refusal + "7[].s",
		"8[2].s":   "cannot hold 8[2].s: " + refusal + "8[].s",
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newPBSServer(t)
			s.submit("7[1]", "R", "n")
			s.submitEach("7[%d]", 2, 5)
			s.submit("8[1]", "R", "n")
			s.submit("8[2]", "Q", "n")
			proposal, err := proposeFor(t, s.fleet(), holdIt, id)
			got := fmt.Sprint(err)
			if err == nil {
				got = told(outcomesOf(t, proposal)) + " by " + strings.Join(s.changes, "; ")
			}
			same(t, id, got, want)
		})
	}
}

func TestAHoldIsNotWidenedToATaskThatHasComeBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newPBSServer(t)
		s.submit("7[1]", "R", "n")
		s.submitEach("7[%d]", 2, 5)
		proposal, _ := proposeFor(t, s.fleet(), holdIt, "7[2-5].s")
		s.jobs[0].state = "Q"
		same(t, "outcomes", tally(outcomesOf(t, proposal)), "4 refused")
		same(t, "commands", len(s.changes), 0)
	})
}

func TestOnlyAManagerLiftsASystemHold(t *testing.T) {
	for isManager, want := range map[bool]string{
		true: "73.s released; 74.s released",
		false: "73.s not released: qrls: Unauthorized Request  73.s (only a manager may lift a system hold; " +
			"ask the cluster's support (help@example.org)); 74.s released",
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newPBSServer(t)
			s.manager = isManager
			s.submit("73", "Q", "s")
			s.submit("74", "Q", "u")
			proposal, _ := proposeFor(t, s.fleet(), releaseIt, "73", "74")
			same(t, "outcomes", told(outcomesOf(t, proposal)), want)
			same(t, "commands", strings.Join(s.changes, "; "), "qrls -h s 73.s; qrls 74.s")
		})
	}
}
