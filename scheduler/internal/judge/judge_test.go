package judge

import (
	"slices"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func at(offset time.Duration) model.Time { return model.TimeOf(noon.Add(offset)) }

// fixedBook has one queue, with the same terms for every request.
type fixedBook rules.Terms

func (fixedBook) Queues() []string { return []string{"batch"} }

func (b fixedBook) Terms(ask rules.Ask) []rules.Terms {
	b.Queue = "batch"
	b.Ask = ask
	return []rules.Terms{rules.Terms(b)}
}

const a100 model.Resource = "a100 GPU"

// fourNodes has c1 and c2 with 16 CPUs, g1 with 8 CPUs and 4 GPUs, and d1 with 32 CPUs, which is down.
func fourNodes() []*rules.Host {
	host := func(name string, cpus, gpus int64, labels ...string) *rules.Host {
		size := rules.Amounts{model.CPUs: cpus, a100: gpus, model.Memory: int64(64 * model.GiB)}
		return &rules.Host{Name: name, Size: size, Used: rules.Amounts{}, Labels: labels}
	}
	down := host("d1", 32, 0)
	down.Service = rules.OutOfService
	down.Outage = "down: power supply"
	return []*rules.Host{host("c1", 16, 0, "ib"), host("c2", 16, 0, "ib"), host("g1", 8, 4), down}
}

func tasks(count int, cpus int64) rules.Ask {
	pieces := []rules.Piece{{Count: count, Needs: rules.Amounts{model.CPUs: cpus}}}
	return rules.Ask{Time: time.Hour, Pieces: pieces}.Clone()
}

func running(id, account, host string, holds rules.Amounts) rules.Entry {
	job := &model.Job{
		ID: id, Base: id, Account: account, State: model.Running, Hosts: model.HostList(host),
		Started: at(0), Limit: model.Some(140 * time.Minute),
	}
	return rules.Entry{Job: job, Holds: holds}
}

func told(r Ruling) string { return string(r.Outlook) + ": " + strings.Join(r.Phrases(noon), " | ") }

func wantRuling(t *testing.T, got Ruling, want string) {
	t.Helper()
	if told(got) != want {
		t.Errorf("\n got %s\nwant %s", told(got), want)
	}
}

func TestARequestAgainstTheNodes(t *testing.T) {
	for _, c := range []struct {
		ask    rules.Ask
		change func(*rules.Ask)
		want   string
	}{
		{tasks(40, 1), nil, "starts: "},
		{tasks(1, 33), nil, "stuck: it needs 33 CPUs on a node, and the most on any in queue batch is 32"},
		{tasks(1, 17), nil, "stuck: it needs nodes that are out of service: d1 down: power supply"},
		{tasks(73, 1), nil, "stuck: it needs 73 CPUs, and queue batch has 72 for it"},
		{tasks(5, 12), nil, "stuck: each of its 5 parts must fit on one node, and queue batch has room for 4"},
		{tasks(49, 1), func(a *rules.Ask) { a.MaxNodes = 2 },
			"stuck: it needs 49 CPUs, and on 2 nodes queue batch has 48 for it"},
		{tasks(5, 1), func(a *rules.Ask) { a.PiecesPerNode = 1 },
			"stuck: it needs 5 nodes, and queue batch has 4 with enough"},
		{tasks(1, 9), func(a *rules.Ask) { a.PerNode[a100] = 1 },
			"stuck: no one node in queue batch has all that it needs at once"},
		{tasks(2, 1), func(a *rules.Ask) { a.Spread[a100] = 4 }, "starts: "},
		{tasks(2, 1), func(a *rules.Ask) { a.Spread[a100] = 5 },
			"stuck: it needs 5 a100 GPUs, and queue batch has 4 for it"},
		{tasks(1, 1), func(a *rules.Ask) { a.Pieces[0].Wants.Label = "milan" },
			"stuck: queue batch has no node with milan that it may use"},
		{tasks(1, 17), func(a *rules.Ask) { a.Pieces[0].Wants.Label = "ib" },
			"stuck: it needs 17 CPUs on a node with ib, and the most on any in queue batch is 16"},
		{tasks(1, 9), func(a *rules.Ask) { a.On = []string{"g1"} }, "stuck: it needs 9 CPUs on node g1, which has 8"},
		{tasks(1, 1), func(a *rules.Ask) { a.On = []string{"m1"} },
			"stuck: it asks for node m1, which queue batch cannot give it"},
		{tasks(2, 1), func(a *rules.Ask) { a.On = []string{"c1", "d1"} },
			"stuck: it needs nodes that are out of service: d1 down: power supply"},
		{tasks(1, 9), func(a *rules.Ask) { a.NotOn = []string{"c1", "c2", "d1"} },
			"stuck: it needs 9 CPUs on a node, and the most on any in queue batch is 8"},
		{tasks(4, 8), func(a *rules.Ask) {
			a.Pieces = append(a.Pieces, rules.Piece{Count: 1, Needs: rules.Amounts{model.CPUs: 8, a100: 1}})
		}, "starts: "},
		{tasks(1, 1), func(a *rules.Ask) { a.Unread = []string{"--switches"} },
			"unknown: hpcq does not judge this part of its request: --switches"},
	} {
		if c.change != nil {
			c.change(&c.ask)
		}
		wantRuling(t, New(Facts{Now: noon, Book: fixedBook{Hosts: fourNodes()}}).Request(c.ask), c.want)
	}
}

func TestARequestAgainstALimit(t *testing.T) {
	limit := func(per model.Per, value, asked int64) rules.Bound {
		return rules.Bound{Limit: model.Limit{Owner: "account dept", Resource: model.CPUs, Per: per, Value: value},
			Asked: asked}
	}
	with := func(bound rules.Bound, change func(*rules.Bound)) rules.Bound {
		change(&bound)
		return bound
	}
	entries := []rules.Entry{running("2", "lab1", "c1", rules.Amounts{model.CPUs: 4, "matlab licence": 2})}
	for _, c := range []struct {
		bound rules.Bound
		want  string
	}{
		{limit(model.PerJob, 12, 12), "starts: "},
		{limit(model.InTotal, 16, 12), "starts: "},
		{limit(model.PerJob, 4, 12), "stuck: account dept allows 4 CPUs per job, and this job asks for 12 CPUs"},
		{limit(model.InTotal, 4, 12), "stuck: account dept allows 4 CPUs in total, and this job asks for 12 CPUs"},
		{limit(model.PerNode, 4, 0), "starts: "},
		{limit(model.PerNode, 2, 0),
			"stuck: account dept allows 2 CPUs per node, so it needs 12 CPUs, and queue batch has 8 for it"},
		{with(limit(model.PerJob, 1, 0), func(b *rules.Bound) { b.Minimum = true }),
			"stuck: account dept requires at least 1 CPU per job, and this job asks for none"},
		{with(limit(model.PerJob, 4, 12), func(b *rules.Bound) { b.Doubt = &rules.Unseen{What: "its QOS"} }),
			"unknown: account dept allows 4 CPUs per job, and this job asks for 12 CPUs; " +
				"whether that binds depends on its QOS, which hpcq cannot see"},
		{with(limit(model.InTotal, 4, 2), func(b *rules.Bound) { b.Counts.Accounts = []string{"dept", "lab1"} }),
			"starts: account dept allows 4 CPUs, and lab1 is using them, in job 2, until 14:20 at the latest"},
		{with(limit(model.InTotal, 4, 2), func(b *rules.Bound) { b.Counts.Accounts = []string{"lab2"} }), "starts: "},
		{with(limit(model.InTotal, 2, 1), func(b *rules.Bound) { b.Resource, b.Stock = "matlab licence", true }),
			"starts: both matlab licences are held by job 2, until 14:20 at the latest"},
		{with(limit(model.InTotal, 100, 60), func(b *rules.Bound) {
			b.Resource, b.Used, b.Renewal = "CPU-minute", model.Some[int64](50), rules.ByAnAdmin
		}), "stuck: account dept has a budget of 100 CPU-minutes, of which 50 are used, and this job needs 60"},
	} {
		book := fixedBook{Hosts: fourNodes(), Bounds: []rules.Bound{c.bound}}
		wantRuling(t, New(Facts{Now: noon, Book: book, Entries: entries}).Request(tasks(12, 1)), c.want)
	}
}

func TestARequestAgainstAReservation(t *testing.T) {
	upgrade := rules.Reservation{
		Name: "upgrade", Start: at(295 * time.Minute), End: at(9 * time.Hour),
		Hosts: []string{"c1", "g1"}, Maintenance: true,
	}
	course := rules.Reservation{Name: "course", Start: at(0), End: at(3 * time.Hour), Hosts: []string{"g1"},
		For: "carol"}
	nightly, standing := upgrade, course
	nightly.Every = 24 * time.Hour
	standing.End = 0
	const runsInto = "starts: it would run into maintenance upgrade, on g1 from 16:55 to 21:00; " +
		"under 4h50m it could start now"
	for _, c := range []struct {
		reservation   rules.Reservation
		time, minTime time.Duration
		want          string
	}{
		{upgrade, 4 * time.Hour, 0, "starts: "},
		{upgrade, 10 * time.Hour, 0, runsInto},
		{upgrade, 10 * time.Hour, time.Hour, "starts: "},
		{nightly, 10 * time.Hour, 0, runsInto},
		{nightly, 20 * time.Hour, 0,
			"stuck: maintenance upgrade takes g1 every 1d, and the job is longer than the gaps"},
		{course, time.Hour, 0, "starts: reservation course (for carol) has g1 until 15:00"},
		{standing, time.Hour, 0, "stuck: reservation course (for carol) takes g1, and has no end"},
	} {
		ask := tasks(1, 1)
		ask.PerNode[a100] = 1
		ask.Time, ask.MinTime = c.time, c.minTime
		book := fixedBook{Hosts: fourNodes(), Reservations: []rules.Reservation{c.reservation}}
		wantRuling(t, New(Facts{Now: noon, Book: book}).Request(ask), c.want)
	}
}

func TestWhatIsInUseIsNamedWithItsHolder(t *testing.T) {
	hosts := fourNodes()
	hosts[2].Used[a100] = 3
	entries := []rules.Entry{
		running("1", "", "g1", rules.Amounts{model.CPUs: 1, a100: 3}),
		running("2", "", "c1", rules.Amounts{model.CPUs: 1}),
	}
	ask := tasks(1, 1)
	ask.PerNode[a100] = 2
	const want = "starts: it needs 2 a100 GPUs on a node, and the most free on any in queue batch is 1; " +
		"the rest is held by job 1, until 14:20 at the latest"
	facts := Facts{Now: noon, Book: fixedBook{Hosts: hosts}, Entries: entries}
	wantRuling(t, New(facts).Request(ask), want)
	entries[0].Job.Hosts, entries[0].Job.Vnodes = "head", "g1"
	wantRuling(t, New(facts).Request(ask), want)
}

func TestAJobMayRunBeforeAReservationThatWouldShutItOut(t *testing.T) {
	nightly := rules.Reservation{
		Name: "backup", Start: at(96 * time.Hour), End: at(97 * time.Hour), Every: 24 * time.Hour,
		Hosts: []string{"c1"},
	}
	standing := rules.Reservation{Name: "lease", Start: nightly.Start, Hosts: nightly.Hosts}
	ask := tasks(1, 1)
	ask.Time = 48 * time.Hour
	for _, reservation := range []rules.Reservation{nightly, standing} {
		book := fixedBook{Hosts: fourNodes()[:1], Reservations: []rules.Reservation{reservation}}
		wantRuling(t, New(Facts{Now: noon, Book: book}).Request(ask), "starts: ")
		book.Hosts[0].Used[model.CPUs] = 16
		wantOutlook(t, "on a busy node", New(Facts{Now: noon, Book: book}).Request(ask), model.UnknownOutlook)
	}
}

func TestOfQueuesThatAllowTooLittleTimeTheLongestCounts(t *testing.T) {
	queue := func(name string, limit time.Duration) model.Queue {
		most := model.Limit{Resource: model.WallTime, Per: model.PerJob, Value: int64(limit.Seconds())}
		return model.Queue{Name: name, Limits: []model.Limit{most}}
	}
	node := func(queue string, used int) model.Node {
		return model.Node{
			Name: queue + "1", State: model.NodeIdle, Queues: []string{queue},
			CPUs: model.Some(8), CPUsUsed: model.Some(used),
		}
	}
	book := rules.Plain{
		QueueList: []model.Queue{queue("debug", 30*time.Minute), queue("cpu", 48*time.Hour)},
		Nodes:     []model.Node{node("debug", 0), node("cpu", 8)},
	}
	ask := tasks(1, 1)
	ask.Time = 120 * time.Hour
	ask.Queues = []string{"debug", "cpu"}
	if got := New(Facts{Now: noon, Book: book}).Request(ask).LongestAllowed(); got != 48*time.Hour {
		t.Errorf("got %s, want 48h", got)
	}
}

func TestAReservationsShareOfANodeCountsOnce(t *testing.T) {
	lease := rules.Reservation{
		Name: "lease", Start: at(0), Hosts: []string{"c1"}, Takes: map[string]rules.Amounts{"c1": {model.CPUs: 8}},
	}
	book := fixedBook{Hosts: fourNodes()[:1], Reservations: []rules.Reservation{lease}}
	wantRuling(t, New(Facts{Now: noon, Book: book}).Request(tasks(1, 8)), "starts: ")
}

func TestUnlikePiecesThatFitOnlyOneWayAreNotStuck(t *testing.T) {
	hosts := fourNodes()[:2]
	hosts[1].Size[model.CPUs] = 10
	ask := tasks(1, 10)
	ask.Pieces = append(ask.Pieces, tasks(2, 8).Pieces...)
	for inOrder, want := range map[bool]model.Outlook{false: model.Starts, true: model.UnknownOutlook} {
		book := fixedBook{Hosts: hosts, InOrder: inOrder}
		wantOutlook(t, "10+8+8 on 16 and 10", New(Facts{Now: noon, Book: book}).Request(ask), want)
	}
}

func TestUnlikePiecesThatNoTriedOrderPacksAreUnknown(t *testing.T) {
	// 7+5+4 and 6+6+4 would fill both nodes.
	ask := tasks(1, 7)
	ask.Pieces = slices.Concat(ask.Pieces, tasks(2, 6).Pieces, tasks(1, 5).Pieces, tasks(2, 4).Pieces)
	book := fixedBook{Hosts: fourNodes()[:2]}
	wantOutlook(t, "7+6+6+5+4+4 on 16 and 16", New(Facts{Now: noon, Book: book}).Request(ask), model.UnknownOutlook)

	ask.Pieces = slices.Concat(tasks(3, 9).Pieces, tasks(1, 1).Pieces)
	wantOutlook(t, "9+9+9+1 on 16 and 16", New(Facts{Now: noon, Book: book}).Request(ask), model.Stuck)
}

func TestACircleThatAnotherDependencyBreaksIsNotStuck(t *testing.T) {
	waiting := func(id string, depends model.Depends) *model.Job {
		return &model.Job{
			Scheduler: model.Slurm, ID: id, Base: id, State: model.Pending, Cause: model.WaitsForJob, Depends: depends,
		}
	}
	either := waiting("1", "afterok:2?afterok:3")
	behind := waiting("2", "afterok:1")
	running := &model.Job{Scheduler: model.Slurm, ID: "3", Base: "3", State: model.Running}
	ask := tasks(1, 1)
	by := New(Facts{
		Now: noon, Book: fixedBook{Hosts: fourNodes()}, Jobs: []*model.Job{either, behind, running},
		Entries: []rules.Entry{{Job: either, Ask: &ask}, {Job: behind, Ask: &ask}},
	})
	wantOutlook(t, "the job with a choice", by.Job(either), model.Starts)
	if outlook := by.Job(behind).Outlook; outlook == model.Stuck {
		t.Errorf("the job behind it is %s", outlook)
	}
}
