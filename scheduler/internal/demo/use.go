package demo

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"time"

	"hpcq/parse/model"
)

// conduct is how a job uses what it was given, in percent.
type conduct struct {
	cpu, gpu              int
	memoryThen, memoryNow int // at the start of a full trend, and at its end
	oneCore               bool
	stopsAfter            time.Duration // from then on it does nothing; zero for never
}

// conducts has the jobs that are worth a look, by name. Any other is healthy.
var conducts = map[string]conduct{
	"train_unet":   {cpu: 93, gpu: 88, memoryThen: 58, memoryNow: 61},
	"tractography": {cpu: 96, memoryThen: 40, memoryNow: 44},
	"fetch_refs":   {cpu: 70, memoryThen: 3, memoryNow: 3, stopsAfter: 12 * time.Minute},
	"merge_bams":   {cpu: 88, memoryThen: 62, memoryNow: 94},
	"fit_model":    {oneCore: true, memoryThen: 21, memoryNow: 22},
	"infer":        {cpu: 82, gpu: 0, memoryThen: 35, memoryNow: 35},
}

// addWastefulJobs gives the user a running job for each conduct that deserves a warning.
func addWastefulJobs(c *cluster) {
	for _, h := range []habit{
		{name: "fetch_refs", queue: "cpu", cpus: 4, gigs: 8},
		{name: "merge_bams", queue: "cpu", cpus: 4, gigs: 32},
		{name: "fit_model", queue: "cpu", cpus: 16, gigs: 32},
		{name: "infer", queue: "gpu", cpus: 4, gpus: 1, gigs: 32},
	} {
		h.user = User
		h.limit = 6 * time.Hour
		c.addRunning(h, 52*time.Minute, 4*time.Hour)
	}
}

const sampleEvery = 60 // seconds

// Trend implements backend.TrendKeeper. It draws nothing from the cluster's random numbers.
func (b *Backend) Trend(job *model.Job) model.Trend {
	if job.State != model.Running || job.IsRange() || job.Shape == model.Whole {
		return nil
	}
	now := b.now()
	count := min(model.MaxTrend, int((now-job.Started)/sampleEvery)+1)
	var trend model.Trend
	for back := count - 1; back >= 0; back-- {
		at := now - model.Time(back*sampleEvery)
		if at > job.Started {
			trend = append(trend, b.sample(job, at, back))
		}
	}
	return trend
}

// sample makes up the one that lies so many back from the newest.
func (b *Backend) sample(job *model.Job, at model.Time, back int) model.Use {
	seed := fnv.New64a()
	_, _ = seed.Write([]byte(job.ID))
	does, isNamed := conducts[job.Name]
	if !isNamed {
		own := rand.New(rand.NewPCG(seed.Sum64(), 0))
		memory := 20 + own.IntN(45)
		does = conduct{cpu: 75 + own.IntN(20), gpu: 70 + own.IntN(20), memoryThen: memory - 8, memoryNow: memory}
	}
	ran := at.Since(job.Started).Or(0)
	wobble := rand.New(rand.NewPCG(seed.Sum64(), uint64(ran/time.Minute))).IntN(9) - 4
	over := min(ran, sampleEvery*time.Second)
	used := percentOf(over, job.CPUs.Or(1)*(does.cpu+wobble))
	switch {
	case does.oneCore:
		used = over
	case does.stopsAfter > 0 && ran > does.stopsAfter:
		used = 0
	}
	use := model.Use{Sampled: at, Ran: model.Some(ran)}.WithLoad(used, over, job.CPUs)
	memory := does.memoryNow - (does.memoryNow-does.memoryThen)*back/model.MaxTrend
	use.Memory = model.Some(job.Memory.Or(0) / 100 * model.Bytes(memory))
	if b.Scheduler == model.GridEngine {
		use.MemoryKind = model.VirtualMemory
	}
	if job.GPUs.Or(0) > 0 {
		use.GPU = model.Some(does.gpu + wobble*min(1, does.gpu))
	}
	return use
}

// LookAtNode implements backend.NodeLooker.
func (b *Backend) LookAtNode(_ context.Context, job *model.Job) ([]string, error) {
	use := b.Trend(job).Last()
	lines := []string{"GPUs on " + string(job.Hosts), "There is no nvidia-smi or rocm-smi on this node."}
	if use.HasGPU() {
		lines[1] = "index, name, utilization.gpu [%], memory.used [MiB], memory.total [MiB]"
	}
	for index := range job.GPUs.Or(0) {
		busy := use.GPU.Or(0)
		lines = append(lines, fmt.Sprintf("%d, NVIDIA A100, %d %%, %d MiB, 40960 MiB", index, busy, 350*busy))
	}
	return append(lines,
		"",
		"Your busiest processes there, with %CPU since each began and RSS in KiB",
		"    PID %CPU       RSS COMMAND",
		fmt.Sprintf("  31407 %4d %9d python", use.Load.Or(0), use.Memory.Or(0)/1024),
	), nil
}
