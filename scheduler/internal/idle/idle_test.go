package idle

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/judge"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.Local)

func at(offset time.Duration) model.Time { return model.TimeOf(noon.Add(offset)) }

// book is one queue, with reservations.
type book struct {
	rules.Plain
	reservations []rules.Reservation
	taken        string // the host that a job has to itself
}

func (b book) Terms(ask rules.Ask) []rules.Terms {
	terms := b.Plain.Terms(ask)
	terms[0].Reservations = b.reservations
	for _, host := range terms[0].Hosts {
		host.Taken = host.Name == b.taken
	}
	return terms
}

// scene is two nodes of 8 CPUs and 32G, of which n2 has two GPUs.
type scene struct {
	book
	jobs     []*model.Job
	unlisted string
}

func newScene() *scene {
	s := &scene{}
	s.QueueList = []model.Queue{{Name: "batch"}}
	for i, gpus := range []int{0, 2} {
		s.Nodes = append(s.Nodes, model.Node{
			Name: "n" + strconv.Itoa(i+1), State: model.NodeIdle,
			CPUs: model.Some(8), GPUs: model.Some(gpus), Memory: model.Some(32 * model.GiB),
		})
	}
	return s
}

func (s *scene) use(node, cpus, gigs int) {
	s.Nodes[node].CPUsUsed = model.Some(cpus)
	s.Nodes[node].MemoryUsed = model.Some(model.Bytes(gigs) * model.GiB)
	s.Nodes[node].State = model.LoadState(cpus, 8)
}

// wait adds a job of bob's, of two hours.
func (s *scene) wait(cause model.Cause, nodes, cpus, gpus, gigs int) *model.Job {
	id := strconv.Itoa(len(s.jobs) + 1)
	job := &model.Job{
		ID: id, Base: id, User: "bob", Queue: "batch", State: model.Pending, Cause: cause,
		Nodes: model.Some(nodes), CPUs: model.Some(cpus), GPUs: model.Some(gpus),
		Memory: model.Some(model.Bytes(gigs) * model.GiB), Limit: model.Some(2 * time.Hour),
	}
	s.jobs = append(s.jobs, job)
	return job
}

func (s *scene) reserve(from time.Duration, hosts ...string) *rules.Reservation {
	s.reservations = append(s.reservations, rules.Reservation{
		Name: "r" + strconv.Itoa(len(s.reservations)+1), Start: at(from), End: at(from + 4*time.Hour), Hosts: hosts,
	})
	return &s.reservations[len(s.reservations)-1]
}

func (s *scene) groups() []*model.IdleGroup {
	facts := judge.Facts{Now: noon, Book: s.book, Jobs: s.jobs, InBulk: true}
	for _, job := range s.jobs {
		facts.Entries = append(facts.Entries, rules.EntryOf(job))
	}
	nodes := model.NodesOf("batch", s.Nodes)
	return Groups(Cluster{Bench: judge.New(facts), Jobs: s.jobs, Nodes: nodes, Now: noon, Unlisted: s.unlisted})
}

func TestWhyNobodyGetsIdleRoom(t *testing.T) {
	const unwanted = "idle: no job that could start waits there"
	atLimit := func(s *scene) {
		s.Limits = []model.Limit{{Resource: model.CPUs, Per: model.PerUser, Value: 4, Used: model.Some[int64](4)}}
		s.wait(model.UsageLimit, 1, 1, 0, 1)
	}
	for name, c := range map[string]struct {
		arrange func(*scene)
		want    []string
	}{
		"nothing waits": {func(*scene) {}, []string{"16 CPUs and 2 GPUs on 2 nodes are " + unwanted}},
		"what waits could not start": {
			func(s *scene) {
				s.wait(model.UserHold, 1, 1, 0, 1).State = model.Held
				s.wait(model.WaitsForJob, 1, 1, 0, 1)
				s.wait(model.NoRoom, 1, 99, 0, 1)
			},
			[]string{"16 CPUs and 2 GPUs on 2 nodes are " + unwanted},
		},
		"a node that is down is not idle": {
			func(s *scene) { s.Nodes[1].State = model.NodeDown }, []string{"8 CPUs on n1 are " + unwanted},
		},
		"reserved": {
			func(s *scene) { s.reserve(-time.Hour, "n2").For = "eve" },
			[]string{
				"8 CPUs and 2 GPUs on n2 are in reservation r1 (for eve) until 15:00", "8 CPUs on n1 are " + unwanted,
			},
		},
		"reserved in part": {
			func(s *scene) { s.reserve(-time.Hour, "n1").Takes = map[string]rules.Amounts{"n1": {model.CPUs: 3}} },
			[]string{"3 CPUs on n1 are in reservation r1 until 15:00", "13 CPUs and 2 GPUs on 2 nodes are " + unwanted},
		},
		"reserved, which only the node tells": {
			func(s *scene) {
				s.Nodes = s.Nodes[:1]
				s.Nodes[0].Claims = []model.Claim{
					{Reservation: &model.Reservation{Name: "ar"}, Parts: []model.Share{{CPUs: 3}}},
				}
			},
			[]string{"3 CPUs on n1 are in reservation ar, which has no end", "5 CPUs on n1 are " + unwanted},
		},
		"reserved, and listed as in use": {
			func(s *scene) {
				s.Nodes = s.Nodes[:1]
				s.use(0, 8, 1)
				s.Nodes[0].Claims = []model.Claim{{Reservation: &model.Reservation{Name: "R1", CountedAsUsed: true}}}
				inside := s.wait(model.NoCause, 1, 2, 0, 1)
				inside.State, inside.Hosts = model.Running, "n1"
			},
			[]string{"6 CPUs on n1 are in reservation R1, which has no end"},
		},
		"reserved, and used by a job that is listed on another host": {
			func(s *scene) {
				s.Nodes = s.Nodes[:1]
				s.use(0, 8, 1)
				course := &model.Reservation{Name: "course", Queue: "R1", CountedAsUsed: true}
				s.Nodes[0].Claims = []model.Claim{{Reservation: course}}
				inside := s.wait(model.NoCause, 1, 6, 0, 1)
				inside.State, inside.Hosts, inside.Queue = model.Running, "head", "R1"
			},
			[]string{"2 CPUs on n1 are in reservation course, which has no end"},
		},
		"reserved, and used by a job that has it as a vnode": {
			func(s *scene) {
				s.Nodes = s.Nodes[:1]
				s.use(0, 8, 1)
				s.Nodes[0].Claims = []model.Claim{{Reservation: &model.Reservation{Name: "R1", CountedAsUsed: true}}}
				inside := s.wait(model.NoCause, 1, 2, 0, 1)
				inside.State, inside.Hosts, inside.Vnodes = model.Running, "head", "n1"
			},
			[]string{"6 CPUs on n1 are in reservation R1, which has no end"},
		},
		"a job has the node to itself": {
			func(s *scene) {
				s.use(1, 1, 1)
				s.taken = "n2"
				s.wait(model.UsageLimit, 1, 1, 0, 1)
			},
			[]string{
				"7 CPUs and 2 GPUs on n2 are unused by jobs that have their nodes to themselves",
				"8 CPUs on n1 are idle: the jobs that wait there are all at a limit",
			},
		},
		"maintenance is too near": {
			func(s *scene) {
				s.reserve(time.Hour, "n1", "n2").Maintenance = true
				s.wait(model.NodesDown, 1, 1, 1, 1)
			},
			[]string{
				"8 CPUs and 2 GPUs on n2 are kept clear for maintenance r1, from 13:00", "8 CPUs on n1 are " + unwanted,
			},
		},
		"one job lacks memory, and another would run into maintenance": {
			func(s *scene) {
				s.Nodes = s.Nodes[1:]
				s.use(0, 1, 30)
				s.reserve(3*time.Hour, "n2").Maintenance = true
				s.wait(model.NodesDown, 1, 1, 1, 1).Limit = model.Some(10 * time.Hour)
				s.wait(model.NoRoom, 1, 1, 1, 8)
			},
			[]string{"7 CPUs and 2 GPUs on n2 are stranded for want of memory; " +
				"longer jobs would run into maintenance r1, from 15:00"},
		},
		"the job that lacks memory would run into maintenance too": {
			func(s *scene) {
				s.Nodes = s.Nodes[1:]
				s.use(0, 1, 30)
				upgrade := s.reserve(time.Hour, "n2")
				upgrade.Maintenance, upgrade.Title = true, "upgrade"
				s.wait(model.NodesDown, 1, 1, 1, 1)
				s.wait(model.NoRoom, 1, 1, 1, 8)
			},
			[]string{"7 CPUs and 2 GPUs on n2 are kept clear for maintenance upgrade (r1), from 13:00"},
		},
		"a large job gathers nodes before maintenance, which keeps another off": {
			func(s *scene) {
				s.use(1, 8, 8)
				s.reserve(3*time.Hour, "n1").Maintenance = true
				s.wait(model.NodesDown, 1, 1, 0, 1).Limit = model.Some(10 * time.Hour)
				s.wait(model.NoRoom, 2, 16, 0, 2)
			},
			[]string{
				"2 GPUs on n2 are stranded for want of CPUs",
				"8 CPUs on n1 are held for job 2 of bob, which asks for 16 CPUs on 2 nodes",
			},
		},
		"a large job gathers nodes": {
			func(s *scene) {
				s.use(1, 8, 8)
				s.wait(model.NoRoom, 2, 16, 0, 2)
			},
			[]string{
				"2 GPUs on n2 are stranded for want of CPUs",
				"8 CPUs on n1 are held for job 1 of bob, which asks for 16 CPUs on 2 nodes",
			},
		},
		"a small job is passed over for a large one": {
			func(s *scene) {
				s.Nodes = s.Nodes[:1]
				s.use(0, 2, 2)
				s.wait(model.OthersAhead, 1, 1, 0, 1)
				s.wait(model.NoRoom, 1, 8, 0, 1)
			},
			[]string{"6 CPUs on n1 are held for job 2 of bob, which asks for 8 CPUs"},
		},
		"too few": {
			func(s *scene) {
				s.Nodes = s.Nodes[:1]
				s.use(0, 7, 2)
				s.wait(model.NoRoom, 1, 8, 0, 1)
			},
			[]string{"1 CPU on n1 is too little for the jobs that wait in batch, such as 1, which asks for 8 CPUs"},
		},
		"no memory for any job, and too little for this one": {
			func(s *scene) {
				s.use(0, 1, 32)
				s.use(1, 1, 30)
				s.wait(model.NoRoom, 1, 1, 1, 8)
			},
			[]string{"14 CPUs and 2 GPUs on 2 nodes are stranded for want of memory"},
		},
		"at a limit": {
			atLimit,
			[]string{
				"16 CPUs on 2 nodes are idle: the jobs that wait there are all at a limit",
				"2 GPUs on n2 are " + unwanted,
			},
		},
		"not all are at a limit": {
			func(s *scene) {
				s.Nodes = s.Nodes[:1]
				atLimit(s)
				s.Limits[0].User = "bob"
				s.wait(model.OthersAhead, 1, 1, 0, 1).User = "eve"
			},
			[]string{"8 CPUs on n1 are idle, and it is not known why: job 2 would fit"},
		},
		"hidden jobs may wait": {
			func(s *scene) {
				atLimit(s)
				s.unlisted = "some are hidden"
			},
			[]string{"16 CPUs and 2 GPUs on 2 nodes are idle, and it is not known why: some are hidden"},
		},
		"closed": {
			func(s *scene) { s.QueueList[0].State = model.QueueDisabled },
			[]string{"16 CPUs and 2 GPUs on 2 nodes are idle: no queue there starts jobs"},
		},
	} {
		s := newScene()
		c.arrange(s)
		var got []string
		for _, group := range s.groups() {
			got = append(got, group.Summary)
		}
		if got, want := strings.Join(got, "\n"), strings.Join(c.want, "\n"); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestEachIdleCPUAndGPUIsCountedOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 16))
	causes := []model.Cause{model.NoCause, model.OthersAhead, model.NoRoom, model.UsageLimit}
	for round := range 500 {
		s := newScene()
		want := model.Resources{CPUs: 16, GPUs: 2}
		for node := range s.Nodes {
			cpus := random.IntN(9)
			s.use(node, cpus, random.IntN(33))
			want.CPUs -= cpus
		}
		for range random.IntN(4) {
			cause := causes[random.IntN(len(causes))]
			s.wait(cause, 1+random.IntN(2), 2+random.IntN(12), random.IntN(3), random.IntN(30))
		}
		for range random.IntN(3) {
			host := s.Nodes[random.IntN(2)].Name
			reservation := s.reserve(time.Duration(random.IntN(6)-3)*time.Hour, host)
			if share := random.Int64N(6); share > 0 {
				reservation.Takes = map[string]rules.Amounts{host: {model.CPUs: share}}
			}
		}
		var got model.Resources
		for _, group := range s.groups() {
			got = got.Plus(group.Free)
		}
		if got != want {
			t.Fatalf("round %d: the groups have %+v, and %+v is idle", round, got, want)
		}
	}
}
