package slurm

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/parse/script"
)

// taskShape is a job's tasks and nodes, as sbatch works them out. A number of nodes that is open is zero.
type taskShape struct{ tasks, cpusPerTask, minNodes, maxNodes int }

func shapeOf(options script.Options) taskShape {
	number := func(name string) int { return wholeNumber(strings.TrimPrefix(options[name].Value, "+")) }
	least, most, _ := strings.Cut(options["nodes"].Value, "-")
	shape := taskShape{
		tasks:       number("ntasks"),
		cpusPerTask: max(1, number("cpus-per-task"), readTRES(options["tres-per-task"].Value).cpus.Or(0)),
		minNodes:    wholeNumber(least),
		maxNodes:    wholeNumber(cmp.Or(most, least)),
	}
	if !options.Has("nodes") {
		shape.minNodes = len(model.HostList(options["nodelist"].Value).Names())
	}
	gpus := func(name string) int { return readGPUs(asGPUs(options[name].Value)).count }
	if each := readGPUs(perNodeGres(options)).count; each > 0 && !options.Has("nodes") {
		shape.minNodes = max(shape.minNodes, gpus("gpus")/each)
	}
	switch {
	case shape.tasks > 0:
		shape.minNodes = min(shape.minNodes, shape.tasks)
		shape.maxNodes = min(shape.maxNodes, shape.tasks)
	case gpus("gpus") > 0 && gpus("gpus-per-task") > 0:
		shape.tasks = max(1, gpus("gpus")/gpus("gpus-per-task"))
	default:
		shape.tasks = max(1, shape.minNodes) * max(1, number("ntasks-per-node"))
	}
	return shape
}

// scriptAsk puts the options in the words in which Slurm would list the job, and reads those.
func scriptAsk(options script.Options, submission script.Submission) rules.Ask {
	value := func(name string) string { return options[name].Value }
	shape := shapeOf(options)
	asked := wish{
		user: submission.User, account: strings.ToLower(value("account")), qos: strings.ToLower(value("qos")),
		partition: value("partition"), reservation: value("reservation"), deadline: value("deadline"),
		tres:  "node=" + strconv.Itoa(shape.minNodes),
		tasks: strconv.Itoa(shape.tasks), cpusPerTask: strconv.Itoa(shape.cpusPerTask),
		maxNodes: strconv.Itoa(shape.maxNodes), tasksPerNode: value("ntasks-per-node"), cpusPerNode: value("mincpus"),
		memory:         withoutB(cmp.Or(value("mem"), value("mem-per-cpu"))),
		memoryIsPerCPU: options.Has("mem-per-cpu"), memoryIsPerNode: options.Has("mem"),
		cpusPerGPU: asGPUs(value("cpus-per-gpu")), disk: withoutB(value("tmp")),
		perNode: cmp.Or(perNodeGres(options), "N/A"),
		perJob:  asGPUs(value("gpus")), perTask: perTaskGres(options), perSocket: value("gpus-per-socket"),
		licences: value("licenses"), features: value("constraint"),
		named: value("nodelist"), excluded: value("exclude"),
		shape: nodeShape(options), tasksPerCore: value("ntasks-per-core"), tasksPerSocket: value("ntasks-per-socket"),
		coreSpec: value("core-spec"),
	}
	// Beside a count for each task or node, the total only settles how many of those there are.
	if readGPUs(asked.perNode+","+asked.perTask).count > 0 {
		asked.perJob = ""
	}
	if options.Has("mem-per-gpu") {
		asked.memoryPerGPU = asGPUs(strconv.FormatInt(askedMemory(value("mem-per-gpu"))/int64(model.MiB), 10))
	}
	if options.Has("contiguous") {
		asked.contiguous = "1"
	}
	ask := *asked.ask(submission.Now.Location())
	delete(ask.Own, ownAccepted)
	ask.MinNodes = shape.minNodes // left open, it becomes the partition's minimum
	ask.Exclusive = options.Has("exclusive") && value("exclusive") == ""
	if options.Has("overcommit") {
		ask.Pieces[0].Count = max(1, shape.minNodes) // all the tasks of a node share what one of them gets
	}
	setTimes(&ask, options, submission)
	ask.Unread = append(ask.Unread, unjudgedOptions(options)...)
	return ask
}

func perNodeGres(options script.Options) string {
	gres := options["gres"].Value
	if strings.EqualFold(gres, "none") {
		gres = ""
	}
	return strings.Trim(gres+","+asGPUs(options["gpus-per-node"].Value), ",")
}

func perTaskGres(options script.Options) string {
	return strings.Trim(options["tres-per-task"].Value+","+asGPUs(options["gpus-per-task"].Value), ",")
}

func withoutB(size string) string { return strings.TrimRight(size, "bB") }

// asGPUs turns "2" or "a100:1,v100:1" into a list of generic resources.
func asGPUs(counts string) string {
	if counts == "" {
		return ""
	}
	return "gpu:" + strings.ReplaceAll(counts, ",", ",gpu:")
}

// nodeShape reads "sockets:cores:threads".
func nodeShape(options script.Options) string {
	threads := options["threads-per-core"].Value
	if options["hint"].Value == "nomultithread" || options["hint"].Value == "compute_bound" {
		threads = "1"
	}
	apart := options["sockets-per-node"].Value + ":" + options["cores-per-socket"].Value + ":" + threads
	return cmp.Or(options["extra-node-info"].Value, apart)
}

func setTimes(ask *rules.Ask, options script.Options, submission script.Submission) {
	ask.Time = askedTime(options["time"].Value)
	ask.MinTime = askedTime(options["time-min"].Value)
	ask.Unlimited = options.Has("time") && ask.Time == 0
	if !options.Has("begin") {
		return
	}
	var read bool
	ask.Begin, read = askedBegin(options["begin"].Value, submission.Now)
	if !read {
		ask.Unread = append(ask.Unread, "--begin="+script.Clip(options["begin"].Value))
	}
}

// unjudgedOptions names those that could keep the job from starting, and that a queued job's record does not have.
func unjudgedOptions(options script.Options) []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(options)) {
		known, isKnown := longOptions[name]
		value := options[name].Value
		namesFile := (name == "nodelist" || name == "exclude") && strings.Contains(value, "/")
		listsSizes := name == "nodes" && strings.ContainsAny(value, ",:")
		sharesWithSome := name == "exclusive" && value != ""
		licensesTasks := name == "tres-per-task" && strings.Contains(value, "license/")
		hasOddValue := namesFile || listsSizes || sharesWithSome || licensesTasks
		if !isKnown || known.role == unjudged || known.role == untried || hasOddValue {
			names = append(names, script.Clip(strings.TrimSuffix("--"+name+"="+value, "=")))
		}
	}
	return names
}
