package idle

import (
	"slices"
	"testing"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/judge"
)

// typedBook tells the types of a node's GPUs apart, as Slurm's does.
type typedBook struct{ book }

func (b typedBook) Terms(ask rules.Ask) []rules.Terms {
	terms := b.book.Terms(ask)
	for i, host := range terms[0].Hosts {
		for _, group := range b.Nodes[i].GPUGroups {
			host.Size[model.Resource(group.Type+" GPU")] = int64(group.Count)
			host.Used[model.Resource(group.Type+" GPU")] = int64(group.Used.Or(0))
		}
	}
	return terms
}

// wantSummaries lets amend change what each job asks for.
func (s *scene) wantSummaries(t *testing.T, amend func(*rules.Ask), want ...string) {
	t.Helper()
	facts := judge.Facts{Now: noon, Book: typedBook{s.book}, Jobs: s.jobs, InBulk: true}
	for _, job := range s.jobs {
		entry := rules.EntryOf(job)
		amend(entry.Ask)
		facts.Entries = append(facts.Entries, entry)
	}
	var got []string
	cluster := Cluster{Bench: judge.New(facts), Jobs: s.jobs, Nodes: model.NodesOf("batch", s.Nodes), Now: noon}
	for _, group := range Groups(cluster) {
		got = append(got, group.Summary)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestEachTypeOfGPUHasItsOwnReason(t *testing.T) {
	withA100sInUse := func(a100s int) *scene {
		s := newScene()
		s.Nodes = s.Nodes[1:]
		s.use(0, 1, 1)
		s.Nodes[0].GPUs, s.Nodes[0].GPUsUsed = model.Some(4), model.Some(a100s)
		s.Nodes[0].SetGPUTypes([]model.GPUGroup{
			{Type: "a100", Count: 2, Used: model.Some(a100s)}, {Type: "v100", Count: 2, Used: model.Some(0)},
		})
		return s
	}
	ofA100s := func(ask *rules.Ask) { ask.PerNode["a100 GPU"] = ask.PerNode[model.GPUs] }
	const unwanted = "2 v100 GPUs on n2 are idle: no job that could start waits there"

	s := withA100sInUse(2)
	s.wait(model.NoRoom, 1, 1, 1, 1)
	s.wantSummaries(t, ofA100s, "7 CPUs on n2 are stranded for want of a100 GPUs", unwanted)

	s = withA100sInUse(1)
	s.wait(model.NoRoom, 1, 1, 2, 1)
	s.wantSummaries(t, ofA100s,
		"1 a100 GPU on n2 is too little for the jobs that wait in batch, such as 1, which asks for 1 CPU and 2 GPUs",
		"7 CPUs on n2 are stranded for want of a100 GPUs", unwanted)

	s = withA100sInUse(1)
	s.wait(model.NoRoom, 1, 1, 1, 32)
	s.wantSummaries(t, func(*rules.Ask) {}, "7 CPUs and 3 GPUs (a100, v100) on n2 are stranded for want of memory")
}

func TestNodesThatAreOffHaveGroupsOfTheirOwn(t *testing.T) {
	for _, power := range []model.Power{model.PoweredDown, model.PoweringDown, model.PoweringUp} {
		s := newScene()
		s.Nodes[1].Power = power
		off := "8 CPUs and 2 GPUs on n2 are " + power.String() + ", and not counted as idle"
		s.wantSummaries(t, nil, "8 CPUs on n1 are idle: no job that could start waits there", off)
		s.Nodes = s.Nodes[1:]
		s.wait(model.NoRoom, 1, 1, 0, 1)
		s.wantSummaries(t, func(*rules.Ask) {}, off)
	}
}

func TestAnExclusiveJobAsksForWholeNodes(t *testing.T) {
	s := newScene()
	s.Nodes[1].GPUs = model.Some(0)
	s.use(1, 8, 1)
	s.wait(model.NoRoom, 2, 2, 0, 2)
	s.wantSummaries(t, func(ask *rules.Ask) { ask.Exclusive = true },
		"8 CPUs on n1 are held for job 1 of bob, which asks for 2 whole nodes")
}

func TestRoomThatIsTooLittleIsToldByQueue(t *testing.T) {
	var ids []string
	for _, queue := range []string{"cloud", "gpu"} {
		ids = append(ids, new(site).byClaims(judge.Claims{Large: &model.Job{Queue: queue}}, nil).id())
	}
	if want := []string{"idle:too_few:cloud", "idle:too_few:gpu"}; !slices.Equal(ids, want) {
		t.Errorf("got %q, want %q", ids, want)
	}
}
