package judge

import (
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

func TestAReservationThatAJobCanDoWithoutIsOnlyAnotherWay(t *testing.T) {
	const busy = "starts: it needs 9 CPUs on a node, and the most free on any in queue batch is 6; " +
		"other nodes have room, but "
	for start, want := range map[time.Duration]string{
		0: busy + "reservation course has c2 until 15:00",
		30 * time.Minute: busy + "it would run into reservation course, on c2 from 12:30 to 15:00; " +
			"under 25m it could start now",
	} {
		course := rules.Reservation{Name: "course", Start: at(start), End: at(3 * time.Hour), Hosts: []string{"c2"}}
		book := fixedBook{Hosts: fourNodes()[:2], Reservations: []rules.Reservation{course}}
		book.Hosts[0].Used[model.CPUs] = 10
		wantRuling(t, New(Facts{Now: noon, Book: book}).Request(tasks(1, 9)), want)
	}
}

func TestNodesThatCouldNeverRunAJobDoNotHideWhatItLacks(t *testing.T) {
	hosts := fourNodes()
	hosts[2].Used[model.Memory] = int64(60 * model.GiB)
	ask := tasks(1, 1)
	ask.PerNode = rules.Amounts{a100: 1, model.Memory: int64(8 * model.GiB)}
	wantRuling(t, New(Facts{Now: noon, Book: fixedBook{Hosts: hosts}}).Request(ask),
		"starts: it needs 8G of memory on a node, and the most free on any in queue batch that could run it is 4G")
}

func TestAJobOfSeveralNodesIsToldWhatTheyLack(t *testing.T) {
	for perNode, want := range map[int]string{
		0:  "starts: it needs 20 CPUs, and queue batch has 16 free for it, for want of memory",
		10: "starts: it needs 2 nodes, and queue batch has 1 with enough free, for want of memory",
	} {
		hosts := fourNodes()[:2]
		hosts[1].Used[model.Memory] = int64(60 * model.GiB)
		ask := tasks(20, 1)
		ask.PiecesPerNode = perNode
		ask.PerNode[model.Memory] = int64(8 * model.GiB)
		wantRuling(t, New(Facts{Now: noon, Book: fixedBook{Hosts: hosts}}).Request(ask), want)
	}
}

func TestAJobOverSeveralSharesHoldsWhatTheOthersCannot(t *testing.T) {
	four := rules.Amounts{model.CPUs: 4}
	own := &rules.Reservation{Takes: map[string]rules.Amounts{"c1": four, "c2": four}}
	for cpus, want := range map[int64]int64{2: 1, 7: 3, 8: 4} {
		held := leastHeld([]rules.Entry{running("1", "", "c[1-2]", rules.Amounts{model.CPUs: cpus})}, own)
		if held["c1"] != want || held["c2"] != want {
			t.Errorf("of %d CPUs: %v, want %d on each", cpus, held, want)
		}
	}
}
