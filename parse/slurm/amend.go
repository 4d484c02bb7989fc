package slurm

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// ReadRecords reads, from scontrol show job, the requests of the jobs with those base ids.
// Each rewrite of theirs is one list of settings for scontrol update.
func ReadRecords(r io.Reader, zone *time.Location, bases []string) ([]rules.Record, error) {
	wanted := map[string]bool{}
	for _, base := range bases {
		wanted[base] = true
	}
	b := newBuilder(zone)
	var records []rules.Record
	err := shownJobs.read(r, &model.Listing{}, func(shown attributes) error {
		rec := shown.jobRecord()
		job := &model.Job{}
		if b.build(&rec, job) && wanted[job.Base] {
			job.Scheduler = model.Slurm
			records = append(records, requestShown(job, shown))
		}
		return nil
	})
	return records, err
}

func requestShown(job *model.Job, shown attributes) shownRequest {
	least := func(name string) int {
		first, _, _ := strings.Cut(shown.get(name), "-")
		return max(1, text.Int(first).Or(1))
	}
	tasksPerNode, _, _ := strings.Cut(shown.get("NtasksPerN:B:S:C"), ":")
	return shownRequest{
		job:          job,
		shown:        shown,
		nodes:        max(1, job.Nodes.Or(1)), // NumNodes may be only an estimate
		tasks:        least("NumTasks"),
		cpus:         least("NumCPUs"),
		cpusPerTask:  least("CPUs/Task"),
		tasksPerNode: text.Int(tasksPerNode).Or(0),
	}
}

// shownRequest goes by what was asked for, since Slurm leaves the totals in TRES as they were after some updates.
type shownRequest struct {
	job   *model.Job
	shown attributes

	nodes, tasks, cpus, cpusPerTask, tasksPerNode int
}

func (r shownRequest) Job() *model.Job { return r.job }

func (r shownRequest) Asks() model.Amendment {
	asks := model.Amendment{
		Time:    r.job.Limit.Or(0),
		Memory:  r.job.Memory.Or(0),
		CPUs:    r.cpus,
		Queue:   r.job.Queue,
		QOS:     r.job.QOS,
		Account: r.job.Account,
	}
	switch perNode := memory(r.shown.get("MinMemoryNode")); {
	case r.hasMemoryPerGPU():
	case r.memoryPerCPU() > 0:
		asks.Memory = r.memoryPerCPU() * model.Bytes(r.cpus)
	case perNode.Known():
		asks.Memory = perNode.Or(0) * model.Bytes(r.nodes)
	}
	list := r.gpuList()
	asks.GPUs = model.Some(readGPUs(r.shown.get(list.attribute)).count * list.among)
	return asks
}

func (r shownRequest) memoryPerCPU() model.Bytes { return memory(r.shown.get("MinMemoryCPU")).Or(0) }
func (r shownRequest) hasMemoryPerGPU() bool     { return present(r.shown.get("MemPerTres")) != "" }

// cpusOnNode is the fewest that its tasks take of a node.
func (r shownRequest) cpusOnNode() int { return r.cpusPerTask * max(1, r.tasksPerNode) }

// update is a rewrite being worked out. Its request changes as it goes.
type update struct {
	shownRequest
	rules.Rewrite
	settings []string
	perTask  string // TresPerTask, which both CPUs and GPUs may change
}

func (u *update) set(name, value string) { u.settings = append(u.settings, name+"="+value) }

func (u *update) warn(sentence string) { u.Warnings = append(u.Warnings, sentence) }

func (r shownRequest) Amend(to model.Amendment) (rules.Rewrite, error) {
	// Slurm takes these names in any case, and keeps them in lower case.
	to.QOS = strings.ToLower(to.QOS)
	to.Account = strings.ToLower(to.Account)
	perTask := r.shown.get("TresPerTask")
	u := &update{shownRequest: r, Rewrite: rules.Rewrite{Gives: to.Over(r.Asks())}, perTask: perTask}
	for _, name := range []model.Field{
		{Name: "Partition", Value: to.Queue}, {Name: "QOS", Value: to.QOS}, {Name: "Account", Value: to.Account},
	} {
		if name.Value != "" {
			u.set(name.Name, name.Value)
		}
	}
	u.setTime(to.Time)
	if err := cmp.Or(u.setCPUs(to.CPUs), u.setMemory(to), u.setGPUs(to.GPUs)); err != nil {
		return rules.Rewrite{}, err
	}
	if u.perTask != perTask {
		u.set("TresPerTask", u.perTask)
	}
	if len(u.settings) > 0 {
		u.Commands = [][]string{u.settings}
	}
	return u.Rewrite, nil
}

func (u *update) setTime(limit time.Duration) {
	if limit == 0 {
		return
	}
	limit = model.RoundUp(limit, time.Minute)
	u.Gives.Time = limit
	u.set("TimeLimit", model.Clock(limit))
	if least := duration(u.shown.get("TimeMin")).Or(0); least > limit {
		u.set("TimeMin", model.Clock(limit))
		u.warn("Its --time-min comes down with it.")
	}
	if u.job.Unlimited || limit < u.job.Limit.Or(0) {
		u.warn("Its owner cannot raise the limit again past the queue's, nor at all once it runs.")
	}
}

// setCPUs keeps the number of tasks if it can, and else the CPUs of each.
func (u *update) setCPUs(total int) error {
	if total == 0 {
		return nil
	}
	if present(u.shown.get("CpusPerTres")) != "" {
		return errors.New("it asks for CPUs for each GPU, so they follow --gpus")
	}
	var ownMinimum int // from --mincpus
	if least := text.Int(u.shown.get("MinCPUsNode")).Or(0); least > u.cpusOnNode() {
		ownMinimum = min(least, total/u.nodes)
	}
	each, err := rules.EvenShare(total, model.CPUs, u.tasks, "task")
	tasks := total / u.cpusPerTask
	tasksMayChange := total%u.cpusPerTask == 0 && tasks >= u.nodes && u.tasksPerNode == 0 &&
		readGPUs(u.perTask).count == 0
	switch {
	case err == nil:
		u.cpusPerTask = each
	case tasksMayChange:
		u.warn(fmt.Sprintf("It will have %s in place of %d.", model.Plural(tasks, "task"), u.tasks))
		u.tasks = tasks
		u.Pieces = tasks
		u.set("NumTasks", strconv.Itoa(tasks))
	default:
		return err
	}
	// Slurm derives none of these from the others.
	u.cpus = total
	u.set("NumCPUs", strconv.Itoa(total))
	u.set("CPUsPerTask", strconv.Itoa(u.cpusPerTask))
	u.set("MinCPUsNode", strconv.Itoa(max(ownMinimum, u.cpusOnNode())))
	u.perTask = withTaskCPUs(u.perTask, u.cpusPerTask)
	return nil
}

// withTaskCPUs changes the "cpu=4" that newer versions keep in TresPerTask, and that srun insists must agree.
func withTaskCPUs(list string, count int) string {
	entries := strings.Split(list, ",")
	for i, entry := range entries {
		if strings.HasPrefix(entry, "cpu=") || strings.HasPrefix(entry, "cpu:") {
			entries[i] = entry[:len("cpu=")] + strconv.Itoa(count)
		}
	}
	return strings.Join(entries, ",")
}

func (u *update) setMemory(to model.Amendment) error {
	// Tasks may spread over any number of nodes, so only memory for each CPU keeps their total.
	staysPerCPU := u.memoryPerCPU() > 0 && u.tasks > 1
	switch {
	case u.hasMemoryPerGPU() && to.Memory > 0:
		return errors.New("it asks for memory for each GPU, which Slurm cannot change; submit it again")
	case u.hasMemoryPerGPU():
	case to.Memory > 0 && staysPerCPU:
		u.setMemoryOfEach("MinMemoryCPU", to.Memory.Share(u.cpus), u.cpus)
	case to.Memory > 0:
		u.setMemoryOfEach("MinMemoryNode", to.Memory.Share(u.nodes), u.nodes)
	case to.CPUs > 0 && u.memoryPerCPU() > 0:
		// Said again, so that Slurm works the total out again.
		u.setMemoryOfEach("MinMemoryCPU", u.memoryPerCPU(), u.cpus)
	}
	return nil
}

func (u *update) setMemoryOfEach(name string, each model.Bytes, count int) {
	u.set(name, strconv.FormatInt(int64(each/model.MiB), 10))
	u.Gives.Memory = each * model.Bytes(count)
}
