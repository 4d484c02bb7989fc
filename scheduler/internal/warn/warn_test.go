package warn

import (
	"strings"
	"testing"
	"time"

	"hpcq/parse/model"
)

var noon = model.TimeOf(time.Date(2027, 1, 5, 12, 0, 0, 0, time.UTC))

func ago(minutes int) model.Time { return noon - model.Time(60*minutes) }

// healthy has run for 2 of its 8 hours, on 16 CPUs that it keeps busy.
func healthy() Facts {
	f := Facts{
		Now: noon, IsBatch: true, Log: Log{}.With(ago(1), noon),
		Job: &model.Job{
			ID: "7", Base: "7", Name: "train", Scheduler: model.Slurm, State: model.Running, Hosts: "cn01",
			CPUs: model.Some(16), Nodes: model.Some(1), Memory: model.Some(100 * model.GiB),
			Limit: model.Some(8 * time.Hour),
		},
	}
	f.hasRun(120)
	f.loads(1500, 1500, 1500)
	return f
}

func (f *Facts) hasRun(minutes int) {
	f.Job.Started = ago(minutes)
	f.Job.Elapsed = model.Some(time.Duration(minutes) * time.Minute)
}

// loads gives it samples five minutes apart, of which the last is of now.
func (f *Facts) loads(percents ...int) {
	f.Use = nil
	for i, load := range percents {
		use := model.Use{Sampled: ago(5 * (len(percents) - 1 - i)), Memory: model.Some(15 * model.GiB)}
		f.Use = append(f.Use, use.WithLoad(time.Duration(load)*3*time.Second, 5*time.Minute, f.Job.CPUs))
	}
}

// meanLoad gives it the one sample that hpcq why takes.
func (f *Facts) meanLoad(percent int) {
	ran := f.Job.Elapsed.Or(0)
	use := model.Use{Sampled: noon, CPUIsAverage: true}
	f.Use = model.Trend{use.WithLoad(ran/100*time.Duration(percent), ran, f.Job.CPUs)}
}

func (f *Facts) holds(gigs model.Bytes, kind model.MemoryKind) {
	f.Use = model.Trend{{Sampled: noon, Memory: model.Some(gigs * model.GiB), MemoryKind: kind}}
}

func (f *Facts) gpus(percents ...int) {
	f.Job.GPUs = model.Some(1)
	for i, percent := range percents {
		f.Use[i].GPU = model.Some(percent)
	}
}

// wrote gives it looks at its log, which it had last written so many minutes ago.
func (f *Facts) wrote(minutes ...int) {
	f.Log = Log{}
	for _, at := range minutes {
		f.Log = f.Log.With(ago(at), noon)
	}
}

func (f *Facts) onTwoNodes() {
	f.Job.Hosts = "cn[01-02]"
	f.Job.Nodes = model.Some(2)
}

func TestWhatIsWarnedOf(t *testing.T) {
	const resident, virtual = model.ResidentMemory, model.VirtualMemory
	for name, c := range map[string]struct {
		change func(*Facts)
		want   string
	}{
		"healthy":          {func(*Facts) {}, ""},
		"nothing measured": {func(f *Facts) { f.Use, f.Log = nil, Log{} }, ""},
		"just started":     {func(f *Facts) { f.hasRun(9); f.meanLoad(0) }, ""},
		"suspended":        {func(f *Facts) { f.hasRun(470); f.Job.State = model.Suspended }, ""},
		"finishing":        {func(f *Facts) { f.hasRun(480); f.Job.Cause = model.Leaving }, ""},

		"memory at 90%":       {func(f *Facts) { f.holds(90, resident) }, "memory at 90%"},
		"memory at 84%":       {func(f *Facts) { f.holds(84, resident) }, ""},
		"memory's peak":       {func(f *Facts) { f.holds(90, model.PeakResident) }, "memory peaked at 90%"},
		"no memory asked for": {func(f *Facts) { f.holds(90, resident); f.Job.Memory = model.Opt[model.Bytes]{} }, ""},
		"stale memory":        {func(f *Facts) { f.holds(90, resident); f.Now += 16 * 60 }, "memory at 90%, 16m ago"},
		"virtual against not": {func(f *Facts) { f.holds(300, virtual) }, ""},
		"virtual against it":  {func(f *Facts) { f.holds(90, virtual); f.Job.MemoryIsVirtual = true }, "memory at 90%"},
		"one node's share":    {func(f *Facts) { f.onTwoNodes(); f.holds(48, resident) }, ""},

		"40m of 8h left":  {func(f *Facts) { f.hasRun(440) }, "only 40m left"},
		"50m of 8h left":  {func(f *Facts) { f.hasRun(430) }, ""},
		"past its limit":  {func(f *Facts) { f.hasRun(481) }, "out of time"},
		"no limit":        {func(f *Facts) { f.hasRun(481); f.Job.Limit = model.Opt[time.Duration]{} }, ""},
		"a new short one": {func(f *Facts) { f.hasRun(1); f.Job.Limit = model.Some(2 * time.Minute) }, ""},

		"idle":           {func(f *Facts) { f.loads(1500, 0, 1, 0) }, "idle for 15m"},
		"a short rest":   {func(f *Facts) { f.loads(0, 0, 1500, 0) }, ""},
		"back at work":   {func(f *Facts) { f.loads(0, 0, 0, 1500) }, ""},
		"unseen between": {func(f *Facts) { f.loads(0, 0); f.Use[0].Sampled = ago(30) }, ""},
		"idle long ago":  {func(f *Facts) { f.loads(0, 0, 0); f.Now += 16 * 60 }, "idle for 15m, 16m ago"},
		"no load since": {func(f *Facts) {
			f.loads(0, 0, 0)
			f.Now += 16 * 60
			f.Use = append(f.Use, model.Use{Sampled: f.Now, Memory: model.Some(model.GiB)})
		}, ""},
		"idle on average":   {func(f *Facts) { f.meanLoad(1) }, "mostly idle"},
		"maybe interactive": {func(f *Facts) { f.loads(0, 0, 0); f.IsBatch = false }, ""},
		"a notebook":        {func(f *Facts) { f.loads(0, 0, 0); f.Job.Name = "sys/dashboard/sys/bc_desktop" }, ""},
		"a workflow's head": {func(f *Facts) { f.Job.CPUs = model.Some(1); f.loads(0, 0, 0) }, ""},
		"its log not yet seen": {
			func(f *Facts) { f.Job.CPUs = model.Some(1); f.meanLoad(0); f.wrote(); f.LogAwaitsLook = true }, "",
		},
		"idle since a greeting": {
			func(f *Facts) { f.Job.CPUs = model.Some(1); f.hasRun(12); f.meanLoad(0); f.wrote(11) }, "mostly idle",
		},
		"its GPU works":        {func(f *Facts) { f.loads(0, 0, 0); f.gpus(90, 90, 90) }, ""},
		"workers out of sight": {func(f *Facts) { f.onTwoNodes(); f.loads(700, 0, 0, 0) }, ""},
		"workers in sight":     {func(f *Facts) { f.onTwoNodes(); f.loads(1500, 0, 0, 0) }, "idle for 15m"},

		"one core":            {func(f *Facts) { f.loads(100, 99, 101) }, "uses 1 of 16 CPUs"},
		"one core on average": {func(f *Facts) { f.meanLoad(100) }, "uses 1 of 16 CPUs"},
		"one of two":          {func(f *Facts) { f.Job.CPUs = model.Some(2); f.loads(100, 100, 100) }, ""},
		"one core for a GPU":  {func(f *Facts) { f.loads(100, 100, 100); f.gpus() }, ""},

		"idle GPU":        {func(f *Facts) { f.gpus(0, 0, 0) }, "GPU idle for 10m"},
		"GPU in bursts":   {func(f *Facts) { f.gpus(0, 80, 0) }, ""},
		"one GPU sample":  {func(f *Facts) { f.gpus(0) }, ""},
		"a part of a GPU": {func(f *Facts) { f.gpus(0, 0, 0); f.Job.GPUType = "a100_1g.5gb" }, ""},

		"quiet":             {func(f *Facts) { f.wrote(100) }, "log quiet for 1h40m"},
		"only a greeting":   {func(f *Facts) { f.wrote(119) }, ""},
		"habit unknown":     {func(f *Facts) { f.wrote(40) }, ""},
		"against its habit": {func(f *Facts) { f.wrote(55, 50, 45, 40) }, "log quiet for 40m"},
		"as is its habit":   {func(f *Facts) { f.wrote(115, 90, 65, 40) }, ""},
		"an old look":       {func(f *Facts) { f.wrote(100); f.Log.Looked = ago(16) }, ""},

		"two at once": {func(f *Facts) { f.hasRun(470); f.holds(95, resident) }, "memory at 95%; only 10m left"},
		"node down": {
			func(f *Facts) { f.loads(0, 0, 0); f.Down = []model.Node{{Name: "cn01"}} }, "cn01 is down",
		},
	} {
		f := healthy()
		c.change(&f)
		var briefs []string
		for _, warning := range Of(f, nil) {
			briefs = append(briefs, warning.Brief)
		}
		if got := strings.Join(briefs, "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		if off := Of(f, model.WarningKinds()); len(off) > 0 {
			t.Errorf("%s: with all kinds off, got %v", name, off)
		}
	}
}

func TestAdviceIsInTheSchedulersFlags(t *testing.T) {
	for scheduler, wants := range map[model.Scheduler][]string{
		model.Slurm: {"--mem=150G", "until 12:40", "for more time", "--time=12:00:00", "--cpus-per-task=1"},
		model.GridEngine: {
			"-l h_vmem=10G, which is for each CPU", "will not finish. Next time ask for -l h_rt=12:00:00", "no -pe",
		},
		model.PBS:    {"mem=150GB", "-l walltime=12:00:00", "ncpus=1"},
		model.Torque: {"-l mem=150GB", "-l walltime=12:00:00", "ppn=1"},
	} {
		f := healthy()
		f.Job.Scheduler = scheduler
		f.hasRun(440)
		f.meanLoad(100)
		f.Use[0].Memory = model.Some(90 * model.GiB)
		said := strings.Join(model.Names(Of(f, nil)), "\n")
		for _, want := range wants {
			if !strings.Contains(said, want) {
				t.Errorf("%s: no %q in\n%s", scheduler, want, said)
			}
		}
	}
}

func TestMemoryAdviceSaysWhatItIsForEachOf(t *testing.T) {
	f := healthy()
	f.onTwoNodes()
	f.holds(90, model.ResidentMemory)
	if advice := Of(f, nil)[0].Advice; !strings.HasSuffix(advice, "--mem=75G, which is for each node.") {
		t.Error(advice)
	}
}

func TestOnlyANodeThatMayHaveLostItsJobsCounts(t *testing.T) {
	queueIn := func(letters string) []model.Instance { return []model.Instance{{RawState: letters}} }
	for _, c := range []struct {
		scheduler model.Scheduler
		node      model.Node
		isLost    bool
	}{
		{model.Slurm, model.Node{RawState: "allocated*"}, true},
		{model.Slurm, model.Node{RawState: "MIXED+NOT_RESPONDING"}, true},
		{model.Slurm, model.Node{RawState: "down"}, true},
		{model.Slurm, model.Node{RawState: "fail"}, false},
		{model.GridEngine, model.Node{Instances: queueIn("au")}, true},
		{model.GridEngine, model.Node{Instances: queueIn("E")}, false},
		{model.PBS, model.Node{RawState: "state-unknown,down"}, true},
	} {
		c.node.Name = "cn02"
		c.node.State = model.NodeDown
		lost := LostAmong(c.scheduler, []model.Node{c.node, {Name: "cn01", State: model.NodeDraining}})
		if onVnode := lost.Under(&model.Job{Hosts: "head", Vnodes: "cn02"}); (len(onVnode) == 1) != c.isLost {
			t.Errorf("%v: as a vnode, got %v", c, onVnode)
		}
		if under := lost.Under(&model.Job{Hosts: "cn[01-02]"}); (len(under) == 1) != c.isLost || len(under) > 1 {
			t.Errorf("%s %+v: got %v", c.scheduler, c.node, under)
		}
	}
}

func TestWhichJobsAreAtRisk(t *testing.T) {
	for name, c := range map[string]struct {
		gigs []model.Bytes
		gpu  model.Opt[int]
		want bool
	}{
		"never sampled": {},
		"steady":        {gigs: []model.Bytes{60, 60}, gpu: model.Some(90)},
		"high":          {gigs: []model.Bytes{70}, want: true},
		"growing":       {gigs: []model.Bytes{20, 55}, want: true},
		"idle GPU":      {gigs: []model.Bytes{20}, gpu: model.Some(0), want: true},
	} {
		var use model.Trend
		for _, gigs := range c.gigs {
			use = append(use, model.Use{Memory: model.Some(gigs * model.GiB), GPU: c.gpu})
		}
		if got := IsAtRisk(healthy().Job, use); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
