package slurm

import (
	"maps"
	"slices"
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// The keys of rules.Ask.Own.
const (
	ownAccepted       = "accepted"       // "account/QOS" of a job that Slurm has taken, and so allows its owner
	ownGroup          = "group"          // the Unix group that it was submitted under, by name or number
	ownSiblings       = "siblings"       // the clusters of a federation in which it waits
	ownAllMemory      = "all memory"     // --mem=0
	ownWholeCores     = "whole cores"    // it uses one thread of each core
	ownPerhapsOneNode = "perhaps 1 node" // its tasks may or may not be free to spread
	isSet             = "yes"
)

// unlistedGPUs is the part of a request that is unread where squeue lacks the field for it.
const unlistedGPUs = "its GPUs, which this version of squeue does not show"

// wish is what a waiting job asks for, in Slurm's words. Jobs that have equal wishes share an Ask.
type wish struct {
	user, group, account, qos, partition, reservation string
	limit, minTime, begin, deadline                   string

	// estimatedNodes is Slurm's guess. squeue gives it for maxNodes too, where the job sets no maximum.
	tres, estimatedNodes, maxNodes         string
	tasks, cpusPerTask, tasksPerNode       string
	cpusPerNode, cpusPerGPU                string
	memory, memoryPerGPU, disk             string
	perNode, perJob, perTask, perSocket    string
	licences, features, named, excluded    string
	oversubscribe, exclusive               string
	shape, tasksPerCore, tasksPerSocket    string
	contiguous, coreSpec, buffer, siblings string
	memoryIsPerCPU, memoryIsPerNode        bool // what only scontrol tells
}

func wholeNumber(s string) int { return max(0, count(s).Or(0)) }

func (w wish) ask(zone *time.Location) *rules.Ask {
	ask := rules.Ask{
		User:          w.user,
		Account:       present(w.account),
		QOS:           present(w.qos),
		Queues:        commaList(w.partition),
		Reservation:   present(w.reservation),
		Time:          duration(w.limit).Or(0),
		MinTime:       duration(w.minTime).Or(0),
		Unlimited:     unlimited(w.limit),
		Begin:         text.Time(w.begin, zone),
		PerNode:       readGres(w.perNode),
		Spread:        readGres(w.perJob),
		PiecesPerNode: wholeNumber(w.tasksPerNode),
		Exclusive:     w.exclusive == "NODE" || w.exclusive == "" && w.oversubscribe == "NO",
		On:            model.HostList(present(w.named)).Names(),
		NotOn:         model.HostList(present(w.excluded)).Names(),
	}
	ask.Own = map[string]string{ownAccepted: ask.Account + "/" + ask.QOS, ownGroup: w.group}
	if siblings := commaList(w.siblings); len(siblings) > 1 {
		ask.Own[ownSiblings] = w.siblings
	}
	if disk := int64(memory(w.disk).Or(0) / model.MiB); disk > 0 {
		ask.PerNode[localDisk] = disk
	}
	w.setTasks(&ask)
	w.setNodes(&ask)
	w.setCPUs(&ask)
	w.setMemory(&ask)
	w.setConditions(&ask)
	return &ask
}

func (w wish) setTasks(ask *rules.Ask) {
	needs := readGres(w.perTask)
	needs[model.CPUs] = int64(max(1, wholeNumber(w.cpusPerTask)))
	ask.MinNodes = max(1, int(readTracked(w.tres)[model.Nodes]))
	ask.Pieces = []rules.Piece{{Count: max(ask.MinNodes, wholeNumber(w.tasks)), Needs: needs}}
}

// setNodes works out whether the job has a maximum, which squeue does not say.
func (w wish) setNodes(ask *rules.Ask) {
	estimate, most := wholeNumber(w.estimatedNodes), wholeNumber(w.maxNodes)
	// Only --nodes raises the minimum, and unless it is a range it sets the maximum too.
	askedForThatMany := ask.MinNodes > 1 && ask.MinNodes == most && len(ask.On) < most
	switch {
	case most != estimate || askedForThatMany:
		ask.MaxNodes = most
	case most == 1 && ask.PieceCount() > 1 && ask.PiecesPerNode == 0:
		ask.Own[ownPerhapsOneNode] = isSet
	}
}

func (w wish) setCPUs(ask *rules.Ask) {
	task := ask.Pieces[0]
	if each := readGres(w.cpusPerGPU)[model.GPUs]; each > 0 {
		task.Needs[model.CPUs] = max(task.Needs[model.CPUs], ceilDiv(each*ask.Total(model.GPUs), int64(task.Count)))
	}
	// --mincpus, or a cap on memory for each CPU, can give a node more CPUs than its tasks take.
	tasksOnNode := max(int64(ask.PiecesPerNode), ceilDiv(int64(task.Count), int64(ask.FewestNodes())))
	if extra := int64(wholeNumber(w.cpusPerNode)) - tasksOnNode*task.Needs[model.CPUs]; extra > 0 {
		ask.PerNode[model.CPUs] = extra
	}
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / max(1, b) }

func (w wish) setMemory(ask *rules.Ask) {
	if perGPU := readGres(w.memoryPerGPU)[model.GPUs]; perGPU > 0 {
		setMemoryPerGPU(ask, perGPU*int64(model.MiB))
		return
	}
	amount, known := memory(w.memory).Get()
	switch task := ask.Pieces[0]; {
	case !known:
	case amount == 0:
		ask.Own[ownAllMemory] = isSet
	case w.isPerCPU(int64(amount)):
		task.Needs[model.Memory] = int64(amount) * task.Needs[model.CPUs]
	default:
		ask.PerNode[model.Memory] = int64(amount)
	}
}

// isPerCPU goes by the job's totals, since squeue prints memory for each CPU and for each node alike.
func (w wish) isPerCPU(amount int64) bool {
	if w.memoryIsPerCPU || w.memoryIsPerNode {
		return w.memoryIsPerCPU
	}
	total := readTracked(w.tres)
	distance := func(holders model.Resource) int64 {
		difference := total[model.Memory] - amount*total[holders]
		return max(difference, -difference)
	}
	return distance(model.CPUs) < distance(model.Nodes)
}

// setMemoryPerGPU asks for memory in the way that the GPUs are asked for.
func setMemoryPerGPU(ask *rules.Ask, each int64) {
	holders := []rules.Amounts{ask.PerNode, ask.Spread}
	for _, piece := range ask.Pieces {
		holders = append(holders, piece.Needs)
	}
	for _, amounts := range holders {
		if gpus := amounts[model.GPUs]; gpus > 0 {
			amounts[model.Memory] = each * gpus
		}
	}
}

// setConditions adds the licences and features, and names what is not judged.
func (w wish) setConditions(ask *rules.Ask) {
	var licencesRead bool
	ask.Shared, licencesRead = readLicenceList(w.licences)
	constraint, featuresRead := readFeatures(w.features)
	if featuresRead {
		ask.Pieces[0].Wants = constraint.wants
	}
	sockets, rest, _ := strings.Cut(w.shape, ":")
	cores, threads, _ := strings.Cut(rest, ":")
	if threads == "1" || w.tasksPerCore == "1" && ask.Pieces[0].Needs[model.CPUs] == 1 {
		ask.Own[ownWholeCores] = isSet
	}
	spreads := ask.PieceCount() > 1 && ask.MaxNodes != 1
	unread := map[string]bool{
		"--licenses=" + w.licences:   !licencesRead,
		"--constraint=" + w.features: !featuresRead || constraint.acrossNodes && spreads,
		"--sockets-per-node":         wholeNumber(sockets) > 1,
		"--cores-per-socket":         wholeNumber(cores) > 1,
		"--threads-per-core":         wholeNumber(threads) > 1,
		"--ntasks-per-socket":        wholeNumber(w.tasksPerSocket) > 0 && spreads,
		"--gpus-per-socket":          present(w.perSocket) != "",
		"--contiguous":               w.contiguous == "1" && spreads,
		"--core-spec":                wholeNumber(w.coreSpec) > 0,
		"--deadline":                 present(w.deadline) != "",
		"its burst buffer":           present(w.buffer) != "",
		unlistedGPUs:                 w.perNode == "",
	}
	maps.DeleteFunc(unread, func(_ string, applies bool) bool { return !applies })
	ask.Unread = slices.Sorted(maps.Keys(unread))
}

// holds is what a job that has started has been given. A site may track only some of it, so the request fills in.
func (w wish) holds() rules.Amounts {
	holds := readTracked(w.tres)
	asked, _ := readLicenceList(w.licences)
	add := func(gres string, holders int) {
		for resource, each := range readGres(gres) {
			asked[resource] = max(asked[resource], each*int64(holders))
		}
	}
	add(w.perJob, 1)
	add(w.perNode, wholeNumber(w.estimatedNodes))
	add(w.perTask, wholeNumber(w.tasks))
	for resource, amount := range asked {
		holds[resource] = max(holds[resource], amount)
	}
	return holds
}
