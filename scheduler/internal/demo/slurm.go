package demo

import (
	"time"

	"hpcq/parse/model"
)

// oneJobQOS lets each user run one job at a time.
const oneJobQOS = "long"

var slurmHabits = []habit{
	{user: "bob", name: "align", queue: "cpu", cpus: 16, gigs: 48, limit: 4 * time.Hour},
	{user: "bob", name: "variants", queue: "cpu", cpus: 4, gigs: 16, limit: 10 * time.Minute},
	{user: "carol", name: "climate", queue: "cpu", cpus: 64, nodes: 2, gigs: 200, limit: day},
	{user: "dave", name: "md_run", queue: "cpu", cpus: 8, gigs: 8, limit: 2 * time.Hour},
	{user: "erin", name: "finetune", queue: "gpu", cpus: 8, gpus: 1, gigs: 64, limit: 8 * time.Hour},
	{user: "frank", name: "dock", queue: "cpu", cpus: 2, gigs: 4, limit: 5 * time.Minute},
	{user: "dave", name: "relax", queue: "cpu", cpus: 12, gigs: 24, limit: 6 * time.Hour},
	{user: "carol", name: "assembly", queue: "bigmem", cpus: 24, gigs: 700, limit: 2 * day},
}

// newSlurm is a busy cluster, on which the user has a job in nearly every state.
func newSlurm(clock func() time.Time) *Backend {
	c := newCluster(model.Slurm, clock(), 48100, slurmHabits)
	c.addNodes(rack{queue: "cpu", prefix: "cn", nodes: 48, cpus: 64, gigs: 256, features: []string{"icelake", "ib"}})
	c.addNodes(rack{queue: "gpu", prefix: "gpu", nodes: 8, cpus: 48, gpus: 4, gigs: 512, features: []string{"nvlink"}})
	c.addNodes(rack{queue: "bigmem", prefix: "mem", nodes: 4, cpus: 96, gigs: 2048})
	c.addCloud()
	c.takeOutOfService("cn17", model.NodeDown, "power supply", 31*time.Hour)
	c.takeOutOfService("cn18", model.NodeDown, "power supply", 31*time.Hour)
	c.takeOutOfService("gpu07", model.NodeDraining, "GPU 2 has ECC errors", 5*time.Hour)
	addReservations(c)

	addLastNight(c)
	addPastWeeks(c)
	addStuckCompleting(c)
	addEarlierWork(c)
	training := habit{user: User, name: "train_unet", queue: "gpu", cpus: 16, gpus: 2, gigs: 96, limit: 8 * time.Hour}
	unet := c.addRunning(training, 3*time.Hour+12*time.Minute, 4*time.Hour)
	unet.QOS = oneJobQOS
	sweep := addSweep(c)
	addRecentWork(c)
	addBrokenPipeline(c)
	addStuckJobs(c)
	addRareStates(c)
	c.startTasks(sweep)
	addWastefulJobs(c)
	c.addCrowd(60, 290)
	wholeNode := habit{user: User, name: "four_gpus", queue: "gpu", cpus: 32, gpus: 4, gigs: 256, limit: 6 * time.Hour}
	c.submit(wholeNode, 5*time.Minute)
	addWorkflows(c)
	smallQueues := addIdleRoom(c, unet)

	oneGPU := model.Limit{Resource: model.GPUs, Per: model.PerJob, Minimum: true, Value: 1}
	cpu := timedQueue("cpu", 2*day)
	cpu.Default = true
	queues := []model.Queue{
		cpu,
		timedQueue("gpu", 12*time.Hour, oneGPU),
		timedQueue("bigmem", 7*day),
		timedQueue("cloud", 4*time.Hour, oneGPU),
	}
	queues = append(queues, smallQueues...)
	return &Backend{Scheduler: model.Slurm, clock: clock, queues: queues, cluster: c, outageFrom: c.now + outageBegins}
}

func addEarlierWork(c *cluster) {
	c.addEnded(
		habit{user: User, name: "cluster_cells", queue: "cpu", cpus: 16, gigs: 128, limit: 12 * time.Hour},
		pastRun{took: 47 * time.Minute, endedAgo: 5 * time.Hour, fate: succeeds})
	c.addEnded(
		habit{user: User, name: "integrate", queue: "cpu", cpus: 8, gigs: 32, limit: 2 * time.Hour},
		pastRun{took: 2 * time.Hour, endedAgo: 3 * time.Hour, fate: timesOut})
	c.addEnded(
		habit{user: User, name: "load_atlas", queue: "cpu", cpus: 4, gigs: 16, limit: time.Hour},
		pastRun{took: 6 * time.Minute, endedAgo: 2 * time.Hour, fate: exceedsMemory})
}

// addSweep adds an array whose first tasks have ended, a few of them badly.
func addSweep(c *cluster) *job {
	const tasks, throttle, ended = 500, 8, 24
	outOfMemory := map[string]bool{"4": true, "17": true, "18": true, "19": true}
	each := habit{user: User, name: "sweep", queue: "cpu", cpus: 2, gigs: 4, limit: 30 * time.Minute}
	sweep := c.submit(each, 40*time.Minute)
	sweep.runTime = 25 * time.Second
	c.makeArray(sweep, tasks, throttle)
	for i := range ended {
		task := c.splitOffTask(sweep)
		run := pastRun{took: 40 * time.Second, endedAgo: time.Duration(30-i) * time.Minute, fate: succeeds}
		if outOfMemory[task.Task] {
			run.fate = exceedsMemory
		}
		c.finish(task, run)
	}
	return sweep
}

// addRecentWork adds jobs that are about to end, or just have.
func addRecentWork(c *cluster) {
	c.addRunning(
		habit{user: User, name: "make_figures", queue: "cpu", cpus: 4, gigs: 8, limit: 10 * time.Minute},
		8*time.Minute, 40*time.Second)
	c.addEnded(
		habit{user: User, name: "download", queue: "cpu", cpus: 1, gigs: 2, limit: time.Hour},
		pastRun{took: 14 * time.Minute, endedAgo: time.Minute, fate: succeeds})
	c.addEnded(
		habit{user: User, name: "typo", queue: "cpu", cpus: 1, gigs: 2, limit: time.Hour},
		pastRun{took: 9 * time.Second, endedAgo: 90 * time.Second, fate: cancelled})
}

// addBrokenPipeline adds a job that failed, and one that needed it.
func addBrokenPipeline(c *cluster) {
	prepare := c.addEnded(
		habit{user: User, name: "prepare", queue: "cpu", cpus: 2, gigs: 8, limit: time.Hour},
		pastRun{took: 3 * time.Second, endedAgo: 20 * time.Second, fate: lacksModule})
	depends := model.Depends("afterok:" + prepare.ID + "(failed)")
	analyse := c.addStuck(
		habit{user: User, name: "analyse", queue: "cpu", cpus: 8, gigs: 32, limit: 4 * time.Hour},
		25*time.Minute,
		status{
			state: model.Errored, cause: model.DeadDependency,
			reason: "DependencyNeverSatisfied", why: depends.Phrase(),
		})
	analyse.Depends = depends
}

func addStuckJobs(c *cluster) {
	c.addStuck(
		habit{user: User, name: "embed", queue: "gpu", cpus: 4, gigs: 32, limit: 2 * time.Hour},
		2*time.Hour,
		status{state: model.Errored, cause: model.RequestLimit, reason: "QOSMinGRES", why: "asks for too few GPUs"})
	c.addStuck(
		habit{user: User, name: "long_md", queue: "cpu", cpus: 32, gigs: 64, limit: 5 * day},
		70*time.Minute,
		status{
			state: model.Errored, cause: model.RequestLimit,
			reason: "PartitionTimeLimit", why: "asks for more time than its queue allows",
		})
	c.addStuck(
		habit{user: User, name: "rerun_later", queue: "cpu", cpus: 4, gigs: 8, limit: time.Hour},
		26*time.Hour,
		heldByOwner)
	secondTraining := c.addStuck(
		habit{user: User, name: "train_vit", queue: "gpu", cpus: 16, gpus: 2, gigs: 96, limit: 8 * time.Hour},
		55*time.Minute,
		atJobLimit)
	secondTraining.QOS = oneJobQOS
	addPipeline(c, secondTraining)
}

// addRareStates gives other users the states that the user's own jobs lack.
func addRareStates(c *cluster) {
	backfill := habit{user: "dave", name: "backfill", queue: "cpu", cpus: 8, gigs: 8, limit: day}
	paused := c.addRunning(backfill, 2*time.Hour, day)
	c.setStatus(paused, status{state: model.Suspended, why: "paused by an admin or for another job"})

	moved := c.submit(habit{user: "frank", name: "moved", queue: "cpu", cpus: 1, gigs: 1, limit: time.Hour}, time.Hour)
	c.setStatus(moved, status{state: model.Unknown, why: "moved to another cluster of the federation"})
}
