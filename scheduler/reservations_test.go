package scheduler

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
	bt "hpcq/scheduler/internal/backendtest"
)

// reservationLines reads "course [c04] 0 CPUs for [carol]: no", and then has the caveats.
func reservationLines(t *testing.T, c *Cluster) []string {
	t.Helper()
	calendar, err := c.Reservations(t.Context(), Scope{})
	same(t, "error", err, nil)
	var lines []string
	for _, r := range calendar.Reservations {
		usable := [...]string{model.Unsure: "unsure", model.Yes: "yes", model.No: "no"}[r.Usable]
		lines = append(lines, fmt.Sprintf("%s %v %d CPUs for %v: %s, maintenance %t %s",
			r.Name, r.Hosts, r.SharedCPUs().Or(0), r.Users, usable, r.Maintenance, r.Repeats))
	}
	return append(lines, calendar.Caveats...)
}

func TestSlurmReservationsAreUsableByUserOrByAnAccountAbove(t *testing.T) {
	const forDept = "ReservationName=part StartTime=1798565770 EndTime=1798576570 Nodes=m01 CoreCnt=4 " +
		"Flags=DAILY,SPEC_NODES   NodeName=m01 CoreIDs=0-3 TRES=cpu=8 Users=(null) Groups=(null) Accounts=dept " +
		"Licenses=(null) State=ACTIVE\n"
	for user, want := range map[string][]string{
		"bob":   {"course [c04] 0 CPUs for [carol]: no", "part [m01] 8 CPUs for []: yes, maintenance false daily"},
		"carol": {"course [c04] 0 CPUs for [carol]: yes", "part [m01] 8 CPUs for []: no"},
		"dave":  {"upgrade [g01 g02] 0 CPUs for [root]: no, maintenance true", "part [m01] 8 CPUs for []: unsure"},
	} {
		answers := recordings(t, "slurm-site", "reservations.txt usage.txt config.txt")
		answers[0].Stdout += forDept
		c, _ := answeringCluster(model.Slurm, user, answers...)
		checkLines(t, reservationLines(t, c), want...)
	}
}

func TestAFailedListingOfReservationsIsNotAnEmptyOne(t *testing.T) {
	for _, scheduler := range []model.Scheduler{model.Slurm, model.GridEngine, model.PBS} {
		c, _ := answeringCluster(scheduler, "bob", bt.Answer{Stderr: "error: cannot connect to server\n"})
		_, err := c.Reservations(t.Context(), Scope{})
		same(t, scheduler.String()+" fails", err != nil, true)
	}
	c, _ := answeringCluster(model.Torque, "bob")
	_, err := c.Reservations(t.Context(), Scope{})
	same(t, "Torque has none to list", errors.Is(err, errors.ErrUnsupported), true)
}

func TestGridEngineReservationsGoByTheirLists(t *testing.T) {
	for user, want := range map[string][]string{
		"alice": {
			"course [vm] 1 CPUs for [alice carol]: yes",
			"other [vm] 1 CPUs for [-bob]: yes",
			"3 [vm] 1 CPUs for [root]: no",
		},
		"bob": {"course [vm] 1 CPUs for [alice carol]: no", "other [vm] 1 CPUs for [-bob]: no"},
	} {
		answers := recordings(t, "gridengine-cell", "reservations-brief.xml reservations.xml")
		c, script := answeringCluster(model.GridEngine, user, answers...)
		checkLines(t, reservationLines(t, c), want...)
		same(t, "commands", script.Ran(), "qrstat -xml -u *; qrstat -xml -ar 1,2,3")
	}
}

func TestPBSReservationsAndDedicatedTime(t *testing.T) {
	const standing = "Resv ID: S13.head\nReserve_Name = weekly\nreserve_start = Thu Dec 31 23:00:00 2026\n" +
		"reserve_end = Thu Dec 31 23:30:00 2026\nqueue = S13\nresv_nodes = (n[0]:ncpus=1)+(n[1]:ncpus=2)\n" +
		"Authorized_Users = alice,-pbsbob,alice@head\nVariable_List = PBS_TZID=UTC\n" +
		"reserve_rrule = FREQ=WEEKLY;COUNT=3\n\n"
	lines := func(dedicated bt.Answer) []string {
		answers := recordings(t, "openpbs/reserved", "reservations.txt nodes.txt")
		answers[0].Stdout += standing
		c, _ := answeringCluster(model.PBS, "pbsbob", append(answers, dedicated)...)
		return reservationLines(t, c)
	}
	checkLines(t, lines(bt.Answer{Stdout: "892641600 892654200\n1803888000 1803902400\n"}),
		"R291 [node01] 8 CPUs for [pbsbob]: yes",
		"weekly [n] 3 CPUs for [alice -pbsbob]: no, maintenance false FREQ=WEEKLY",
		"dedicated time [] 0 CPUs for []: unsure, maintenance true", "!dedicated time was not read")
	checkLines(t, lines(bt.Answer{Stderr: "Permission denied", Exit: 2}), "dedicated time was not read")
}

// reserving is a fake with one idle node, which a reservation has for half an hour, from ten minutes on.
type reserving struct {
	*fake
	began model.Time
}

func (r reserving) Nodes(_ context.Context, out *model.Listing) error {
	r.note("nodes")
	return out.AddNode(model.Node{Name: "n1", State: model.NodeIdle, CPUs: model.Some(8), CPUsUsed: model.Some(0)})
}

func (r reserving) Calendar(context.Context, backend.CalendarQuery) (model.Calendar, int, error) {
	r.note("calendar")
	course := model.Reservation{Name: "course", Hosts: []string{"n1"}, Start: r.began + 600, End: r.began + 2400}
	return model.Calendar{Reservations: []model.Reservation{course}}, 1, nil
}

func TestReservationsAreListedHourlyAndMarkNodesOnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{}
		fleet := fleetOf(policy{}, f)
		fleet.hosts[0].clusters[0].backend = reserving{f, model.TimeOf(time.Now())}
		w := fleet.Watch(t.Context(), Scope{}, 0)
		freeAfter := func(span time.Duration) int { return pass(t, w, span).Snapshots[0].Nodes[0].Free("").CPUs }
		same(t, "free before it", freeAfter(5*time.Minute), 8)
		same(t, "free during it", freeAfter(7*time.Minute), 0)
		same(t, "free after it", freeAfter(30*time.Minute), 8)
		same(t, "listings so far", f.count("calendar"), 1)

		requests := func() int { return f.count("jobs") + f.count("nodes") + f.count("calendar") }
		before := requests()
		pass(t, w, 3*time.Hour)
		same(t, "listings after three more hours", f.count("calendar"), 4)
		same(t, "within 1.5 requests a minute", requests()-before <= 270, true)
	})
}

func TestAPBSReservationsQueueHasOnlyThatReservation(t *testing.T) {
	const other = "Resv ID: R13.head\nreserve_start = Thu Dec 31 23:00:00 2026\nqueue = R13\n" +
		"resv_nodes = (node01:ncpus=1)\n\n"
	answers := recordings(t, "openpbs/reserved", "reservations.txt nodes.txt")
	answers[0].Stdout += other
	c, _ := answeringCluster(model.PBS, "pbsbob", append(answers, bt.Answer{}, answers[1])...)
	calendar, err := c.Reservations(t.Context(), Scope{Queue: "R13"})
	same(t, "error", err, nil)
	same(t, "reservations", len(calendar.Reservations), 1)
	same(t, "its queue", calendar.Reservations[0].Queue, "R13")
}

func TestDemandGivesAReservedNodeToNoJob(t *testing.T) {
	for began, want := range map[time.Duration]int{0: 0, -20 * time.Minute: 1} {
		waiting := &model.Job{ID: "1", Base: "1", User: "bob", State: model.Pending, CPUs: model.Some(8)}
		f := &fake{}
		f.queue = []*model.Job{waiting}
		cluster := fleetOf(policy{}, f).hosts[0].clusters[0]
		cluster.backend = reserving{f, model.TimeOf(time.Now().Add(began))}
		plan, err := Demand(t.Context(), []*Cluster{cluster}, model.DemandProblem{}, Scope{All: true})
		same(t, "error", err, nil)
		same(t, "nodes to add", len(plan.Groups), want)
	}
}

// rebooked is a fake whose reservations change.
type rebooked struct {
	reserving
	names *[]string
}

func (r rebooked) Calendar(_ context.Context, query backend.CalendarQuery) (calendar model.Calendar, _ int, _ error) {
	r.note("calendar")
	r.edit(func() {
		for _, name := range *r.names {
			calendar.Reservations = append(calendar.Reservations, model.Reservation{
				Name: name, Hosts: []string{"n1"}, Start: r.began, End: r.began + 9000,
				Usable: model.AnswerOf(query.User == "alice"),
			})
		}
	})
	return calendar, 1, nil
}

type rebookedBook struct {
	rules.Book
	calendar model.Calendar
}

func (b rebookedBook) Calendar(string) (model.Calendar, bool) { return b.calendar, true }

func (r rebooked) Book(ctx context.Context, user string) (rules.Book, error) {
	book, err := r.fake.Book(ctx, user)
	calendar, _, _ := r.Calendar(ctx, backend.CalendarQuery{User: user})
	return rebookedBook{book, calendar}, err
}

func TestWhateverReadsTheReservationsUpdatesThemForAll(t *testing.T) {
	for reader, read := range map[string]func(context.Context, *Watch, *Cluster){
		"a listing": func(ctx context.Context, _ *Watch, c *Cluster) { _, _ = c.Reservations(ctx, Scope{}) },
		"for bob":   func(ctx context.Context, _ *Watch, c *Cluster) { _, _ = c.Reservations(ctx, Scope{User: "bob"}) },
		"a survey":  func(ctx context.Context, _ *Watch, c *Cluster) { _, _ = c.Survey(ctx, Scope{All: true}) },
		"a refresh": func(_ context.Context, w *Watch, _ *Cluster) { w.RefreshWithNodes() },
	} {
		synctest.Test(t, func(t *testing.T) {
			f, names := &fake{}, []string{"old"}
			fleet := fleetOf(policy{}, f)
			c := fleet.hosts[0].clusters[0]
			c.backend = rebooked{reserving{f, model.TimeOf(time.Now())}, &names}
			w := fleet.Watch(t.Context(), Scope{}, time.Hour)
			pass(t, w, time.Second)
			f.edit(func() { names = []string{"new"} })
			read(t.Context(), w, c)
			shown := pass(t, w, 0).Snapshots[0]
			same(t, reader+": listed", shown.Reservations[0].Name, "new")
			same(t, reader+": marked", fmt.Sprint(shown.Nodes[0].ReservationNames()), "[new]")
			same(t, reader+": usable", shown.Reservations[0].Usable, model.Yes)
			same(t, reader+": age of the nodes", time.Since(shown.NodesPolled), 0)

			before := f.count("calendar")
			read(t.Context(), w, c)
			pass(t, w, time.Second)
			same(t, reader+": readings with no change", f.count("calendar")-before, 1)
		})
	}
}
