package judge

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// oneQueue is a Book that gives every request the same hosts and reservations.
type oneQueue rules.Terms

func (oneQueue) Queues() []string { return []string{"q"} }

func (q oneQueue) Terms(ask rules.Ask) []rules.Terms {
	terms := rules.Terms(q)
	terms.Queue = "q"
	terms.Ask = ask
	return []rules.Terms{terms}
}

var bulkNow = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

func drawQueue(random *rand.Rand) oneQueue {
	var q oneQueue
	fullness := random.Int64N(8)
	for i := range 60 {
		size := rules.Amounts{model.CPUs: 8 << (i % 2), model.Memory: 64, model.GPUs: int64(i % 3 / 2 * 2)}
		host := &rules.Host{Name: fmt.Sprint("n", i), Size: size, Used: rules.Amounts{}}
		for _, resource := range []model.Resource{model.CPUs, model.Memory, model.GPUs} {
			host.Used[resource] = min(size[resource], size[resource]*fullness/8+random.Int64N(size[resource]+1))
		}
		host.Occupied = host.Used[model.CPUs] > 0
		if i%5 == 0 {
			host.Labels = []string{"ib"}
		}
		if random.IntN(8) == 0 {
			host.Service = []rules.Service{rules.OutOfService, rules.Returning}[random.IntN(2)]
		}
		q.Hosts = append(q.Hosts, host)
	}
	for i := range 2 {
		start := model.TimeOf(bulkNow) + model.Time(random.IntN(3)*7200)
		r := rules.Reservation{Name: fmt.Sprint("r", i), Start: start, Hosts: namesOf(q.Hosts[random.IntN(60):])}
		if random.IntN(4) > 0 {
			r.End = start + 3600
		}
		q.Reservations = append(q.Reservations, r)
	}
	return q
}

func drawAsk(random *rand.Rand) rules.Ask {
	piece := rules.Piece{Count: 1 << random.IntN(5), Needs: rules.Amounts{model.CPUs: 1 << random.IntN(5)}}
	if random.IntN(4) == 0 {
		piece.Wants.Label = "ib"
	}
	ask := rules.Ask{
		Time: time.Duration(1+random.IntN(5)) * time.Hour, Pieces: []rules.Piece{piece},
		PerNode: rules.Amounts{model.Memory: 8 << random.IntN(4)}, MaxNodes: random.IntN(3),
		PiecesPerNode: random.IntN(2), Exclusive: random.IntN(10) == 0,
	}
	if random.IntN(4) == 0 {
		ask.Spread = rules.Amounts{model.GPUs: 1 + random.Int64N(4)}
	}
	if random.IntN(10) == 0 {
		ask.On = []string{fmt.Sprint("n", random.IntN(60))}
	}
	return ask
}

// phrasesInBulk leaves out the hosts of a reservation, of which a Judge InBulk names all, and any Bypass.
func phrasesInBulk(ruling Ruling) []string {
	var phrases []string
	for _, obstacle := range ruling.Obstacles {
		if reserved, is := obstacle.(Reserved); is {
			reserved.Hosts = nil
			obstacle = reserved
		}
		if busy, is := obstacle.(Busy); is {
			busy.Bypass = nil
			obstacle = busy
		}
		phrases = append(phrases, obstacle.Phrase(bulkNow))
	}
	return phrases
}

func TestJudgingInBulkFindsTheSameObstacles(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 1))
	kinds := map[string]bool{}
	for range 8 {
		book := drawQueue(random)
		plain, inBulk := New(Facts{Now: bulkNow, Book: book}), New(Facts{Now: bulkNow, Book: book, InBulk: true})
		for range 150 {
			ask := drawAsk(random)
			want := plain.Request(ask)
			if got := inBulk.Request(ask); !slices.Equal(phrasesInBulk(got), phrasesInBulk(want)) {
				t.Fatalf("%+v:\n got %q\nwant %q", ask, phrasesInBulk(got), phrasesInBulk(want))
			}
			for _, obstacle := range want.Obstacles {
				kinds[fmt.Sprintf("%T", obstacle)] = true
			}
			whole := placement{ask: ask, hosts: book.Hosts, inUse: true}
			if whole.fits() != whole.pack().complete {
				t.Fatalf("%+v: the short way to fit it differs from packing", ask)
			}
		}
	}
	if len(kinds) < 5 {
		t.Errorf("the requests met only %v", kinds)
	}
}

func TestRequestsPastTheEffortAreSkippedAndNotGuessed(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 2))
	first, second := &model.Job{Base: "1", State: model.Pending}, &model.Job{Base: "2", State: model.Pending}
	entries := []rules.Entry{{Job: first, Ask: new(drawAsk(random))}, {Job: second, Ask: new(drawAsk(random))}}
	j := New(Facts{Now: bulkNow, Book: drawQueue(random), Entries: entries, InBulk: true})
	j.bulk.effort = maxEffort
	if _, skipped := Find[Skipped](j.Job(first)); skipped {
		t.Error("the last request within the effort was skipped")
	}
	if _, skipped := Find[Skipped](j.Job(second)); !skipped || j.Job(second).Outlook != model.UnknownOutlook {
		t.Errorf("the next got %v", j.Job(second).Phrases(bulkNow))
	}
}
