package demo

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"hpcq/parse/model"
)

// habit is the kind of job that someone submits.
type habit struct {
	user, name, queue       string
	cpus, gpus, nodes, gigs int
	limit                   time.Duration
}

var (
	succeeds      = fate{state: model.Completed, exit: model.Some(0)}
	cancelled     = fate{state: model.Cancelled}
	timesOut      = fate{state: model.Failed, cause: model.OutOfTime, why: "ran out of time"}
	exceedsMemory = fate{state: model.Failed, cause: model.OutOfMemory, why: "ran out of memory", stderr: "error: Detected 1 oom_kill event in this job\n"}
	lacksModule   = fate{model.Failed, model.BadExit, "exit 1", model.Some(1), "Traceback (most recent call last):\n  File \"prepare.py\", line 3, in <module>\n    import scanpy\nModuleNotFoundError: No module named 'scanpy'\n"}
	crashes       = fate{model.Failed, model.BadExit, model.ExitPhrase(139), model.Some(139), "run.sh: line 9: 48211 Segmentation fault      ./simulate\n"}
)

// Clusters starts a Slurm and a Grid Engine cluster in the middle of a working day.
func Clusters(clock func() time.Time) []*Backend {
	return []*Backend{newSlurm(clock), newGridEngine(clock)}
}

func newBackend(scheduler model.Scheduler, clock func() time.Time, firstID int, habits []habit) *Backend {
	return &Backend{Scheduler: scheduler, clock: clock, now: model.TimeOf(clock()), lastID: firstID, habits: habits, random: rand.New(rand.NewPCG(7, uint64(scheduler)))}
}

func (b *Backend) addQueue(name, prefix string, count, cpus, gpus, gigs int, limit time.Duration) {
	b.queues = append(b.queues, model.Queue{Name: name, Limits: []model.Limit{
		{Owner: "queue " + name, Queue: name, Resource: model.WallTime, Per: model.PerJob, Value: int64(limit / time.Second)},
	}})
	for i := range count {
		node := model.Node{
			Name: fmt.Sprintf("%s%02d", prefix, i+1), State: model.NodeIdle, RawState: "idle", Queues: []string{name}, LoadPercent: model.Some(0),
			CPUs: model.Some(cpus), CPUsUsed: model.Some(0), GPUs: model.Some(gpus), GPUsUsed: model.Some(0),
			Memory: model.Some(model.Bytes(gigs) * model.GiB), MemoryUsed: model.Some[model.Bytes](0),
		}
		if gpus > 0 {
			node.GPUType = "a100"
		}
		b.nodes = append(b.nodes, node)
	}
}

func (b *Backend) takeOut(node int, state model.NodeState, reason string, hours model.Time) {
	n := &b.nodes[node]
	n.State, n.RawState, n.Reason, n.Since, n.LoadPercent = state, state.String(), reason, b.now-hours*3600, model.Opt[int]{}
}

func (b *Backend) submit(h habit, ago time.Duration) *job {
	b.lastID += 1 + b.random.IntN(3)
	id := strconv.Itoa(b.lastID)
	j := &job{fate: succeeds, runs: time.Duration(5+b.random.IntN(85)) * h.limit / 100, Job: model.Job{
		ID: id, Base: id, Name: h.name, User: h.user, Account: "science", Queue: h.queue, WorkDir: "/scratch/" + h.user + "/" + h.name,
		Tasks: model.Some(1), CPUs: model.Some(h.cpus), GPUs: model.Some(h.gpus), Nodes: model.Some(h.nodes), Memory: model.Some(model.Bytes(h.gigs) * model.GiB),
		Limit: model.Some(h.limit), Submitted: b.now - model.Time(ago/time.Second), Priority: float64(1000 + b.random.IntN(9000)),
	}}
	b.wait(j)
	b.jobs = append(b.jobs, j)
	return j
}

// running submits a job that started some time ago and has some left.
func (b *Backend) running(h habit, ago, left time.Duration) *job {
	j := b.submit(h, ago+time.Duration(b.random.IntN(1800))*time.Second)
	j.runs = ago + left
	b.start(j, ago)
	return j
}

// ended makes a waiting job one that ran, and ended some time ago.
func (b *Backend) ended(j *job, ran, ago time.Duration, f fate) *job {
	b.start(j, ran+ago)
	b.end(j, f, b.now-model.Time(ago/time.Second))
	return j
}

func (b *Backend) array(h habit, tasks, throttle int, each time.Duration) *job {
	j := b.submit(h, 40*time.Minute)
	j.throttle, j.runs = throttle, each
	b.name(j, model.Unstarted, "1-"+strconv.Itoa(tasks), tasks)
	b.wait(j)
	return j
}

// crowd adds other people's jobs: some over, most running, and the rest in line.
func (b *Backend) crowd(past, present int) {
	pick := func() habit {
		h := b.habits[b.random.IntN(len(b.habits))]
		h.name += "_" + strconv.Itoa(1+b.random.IntN(96))
		return h
	}
	for i := range past {
		j := b.submit(pick(), 0)
		b.ended(j, j.runs, time.Duration(1+i*9)*time.Minute, []fate{succeeds, succeeds, succeeds, crashes, succeeds, cancelled, exceedsMemory}[i%7])
	}
	for range present {
		h := pick()
		b.running(h, time.Duration(1+b.random.IntN(60))*h.limit/100, time.Duration(b.random.IntN(400))*h.limit/1000)
	}
}

func newSlurm(clock func() time.Time) *Backend {
	const day = 24 * time.Hour
	b := newBackend(model.Slurm, clock, 48100, []habit{
		{"bob", "align", "cpu", 16, 0, 1, 48, 4 * time.Hour}, {"bob", "variants", "cpu", 4, 0, 1, 16, 10 * time.Minute},
		{"carol", "climate", "cpu", 64, 0, 2, 200, day}, {"dave", "md_run", "cpu", 8, 0, 1, 8, 2 * time.Hour},
		{"erin", "finetune", "gpu", 8, 1, 1, 64, 8 * time.Hour}, {"frank", "dock", "cpu", 2, 0, 1, 4, 5 * time.Minute},
		{"dave", "relax", "cpu", 12, 0, 1, 24, 6 * time.Hour}, {"carol", "assembly", "bigmem", 24, 0, 1, 700, 2 * day},
	})
	b.addQueue("cpu", "cn", 48, 64, 0, 256, 2*day)
	b.addQueue("gpu", "gpu", 8, 48, 4, 512, 12*time.Hour)
	b.addQueue("bigmem", "mem", 4, 96, 0, 2048, 7*day)
	b.queues[1].Limits = append(b.queues[1].Limits, model.Limit{Owner: "queue gpu", Queue: "gpu", Resource: model.GPUs, Per: model.PerJob, Minimum: true, Value: 1})
	b.takeOut(16, model.NodeDown, "power supply", 31)
	b.takeOut(17, model.NodeDown, "power supply", 31)
	b.takeOut(54, model.NodeDraining, "GPU 2 has ECC errors", 5)

	mine := func(name, queue string, cpus, gpus, gigs int, limit time.Duration) habit {
		return habit{User, name, queue, cpus, gpus, 1, gigs, limit}
	}
	b.ended(b.submit(mine("cluster_cells", "cpu", 16, 0, 128, 12*time.Hour), 0), 47*time.Minute, 5*time.Hour, succeeds)
	b.ended(b.submit(mine("integrate", "cpu", 8, 0, 32, 2*time.Hour), 0), 2*time.Hour, 3*time.Hour, timesOut)
	b.ended(b.submit(mine("load_atlas", "cpu", 4, 0, 16, time.Hour), 0), 6*time.Minute, 2*time.Hour, exceedsMemory)
	train := b.running(mine("train_unet", "gpu", 16, 2, 96, 8*time.Hour), 3*time.Hour+12*time.Minute, 4*time.Hour)
	train.QOS = "long"
	sweep := b.array(mine("sweep", "cpu", 2, 0, 4, 30*time.Minute), 500, 8, 25*time.Second)
	for i := range 24 {
		f := succeeds
		if i == 3 || i >= 16 && i <= 18 {
			f = exceedsMemory
		}
		b.ended(b.nextTask(sweep), 40*time.Second, time.Duration(30-i)*time.Minute, f)
	}
	b.running(mine("make_figures", "cpu", 4, 0, 8, 10*time.Minute), 8*time.Minute, 40*time.Second)
	b.ended(b.submit(mine("download", "cpu", 1, 0, 2, time.Hour), 0), 14*time.Minute, time.Minute, succeeds)
	b.ended(b.submit(mine("typo", "cpu", 1, 0, 2, time.Hour), 0), 9*time.Second, 90*time.Second, cancelled)
	prepare := b.ended(b.submit(mine("prepare", "cpu", 2, 0, 8, time.Hour), 0), 3*time.Second, 20*time.Second, lacksModule)

	after := b.submit(mine("analyse", "cpu", 8, 0, 32, 4*time.Hour), 25*time.Minute)
	after.Depends = model.Depends("afterok:" + prepare.ID + "(failed)")
	b.set(after, model.Errored, model.DeadDependency, "DependencyNeverSatisfied", after.Depends.Phrase())
	b.set(b.submit(mine("embed", "gpu", 4, 0, 32, 2*time.Hour), 2*time.Hour), model.Errored, model.RequestLimit, "QOSMinGRES", "asks for too few GPUs")
	b.set(b.submit(mine("long_md", "cpu", 32, 0, 64, 5*day), 70*time.Minute), model.Errored, model.RequestLimit, "PartitionTimeLimit", "asks for more time than its queue allows")
	b.set(b.submit(mine("rerun_later", "cpu", 4, 0, 8, time.Hour), 26*time.Hour), model.Held, model.UserHold, "JobHeldUser", "held by its owner")
	limited := b.submit(mine("train_vit", "gpu", 16, 2, 96, 8*time.Hour), 55*time.Minute)
	limited.QOS = train.QOS
	b.set(limited, model.Pending, model.UsageLimit, "QOSMaxJobsPerUserLimit", "at the limit on running jobs per user")
	b.set(b.running(habit{"dave", "backfill", "cpu", 8, 0, 1, 8, day}, 2*time.Hour, day), model.Suspended, model.NoCause, "", "paused by an admin or for another job")
	b.set(b.submit(habit{"frank", "moved", "cpu", 1, 0, 1, 1, time.Hour}, time.Hour), model.Unknown, model.NoCause, "", "moved to another cluster of the federation")
	b.startTasks(sweep)
	b.crowd(60, 290)
	b.submit(mine("four_gpus", "gpu", 32, 4, 256, 6*time.Hour), 5*time.Minute)
	for _, j := range b.jobs {
		if j.State == model.Errored || j.State == model.Held || j.Cause == model.UsageLimit {
			j.Estimated = 0
		}
	}
	return b
}

func newGridEngine(clock func() time.Time) *Backend {
	b := newBackend(model.GridEngine, clock, 7300, []habit{
		{"erin", "recon", "all.q", 1, 0, 1, 6, 10 * time.Hour}, {"frank", "bedpostx", "all.q", 4, 0, 1, 8, 3 * time.Hour},
	})
	b.addQueue("all.q", "node", 8, 16, 0, 128, 72*time.Hour)
	b.takeOut(7, model.NodeDown, "all.q in error", 2)
	lost := func(user, name, folder string) *job {
		j := b.submit(habit{user, name, "all.q", 1, 0, 1, 4, 2 * time.Hour}, 50*time.Minute)
		j.WorkDir, j.Path = folder, folder
		b.set(j, model.Errored, model.BadWorkDir, "can't chdir to "+folder+": No such file or directory", "can't chdir to "+folder)
		return j
	}
	first := lost(User, "fmri_preproc", "/datos/alice/study4")
	next := b.submit(habit{User, "fmri_stats", "all.q", 2, 0, 1, 8, time.Hour}, 49*time.Minute)
	next.Depends = model.Depends("afterany:" + first.ID)
	b.set(next, model.Held, model.WaitsForJob, "", next.Depends.Phrase())
	for i := range 11 {
		user := []string{"bob", "erin", "frank"}[i%3]
		lost(user, "recon_"+strconv.Itoa(i+1), "/datos/"+user+"/scans")
	}
	b.running(habit{User, "tractography", "all.q", 4, 0, 1, 16, 6 * time.Hour}, 95*time.Minute, 2*time.Hour)
	b.crowd(10, 30)
	return b
}
