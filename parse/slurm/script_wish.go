package slurm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/script"
)

// applyWish lays hpcq's flags over the options. A size, or a queue, is for the first component alone.
func applyWish(options script.Options, wish model.Wish, isFirst bool) {
	options.Set("qos", wish.QOS)
	options.Set("account", wish.Account)
	if wish.Time > 0 {
		options.Set("time", model.Clock(wish.Time))
	}
	if !isFirst {
		return
	}
	options.Set("partition", wish.Queue)
	if wish.Nodes > 0 {
		options.Set("nodes", strconv.Itoa(wish.Nodes))
	}
	if wish.CPUs > 0 {
		wishCPUs(options, wish.CPUs)
	}
	if gpus, given := wish.GPUs.Get(); given {
		wishGPUs(options, gpus)
	}
	if wish.Memory > 0 {
		wishMemory(options, wish.Memory)
	}
}

func sharesOf(total, among int) int { return model.RoundUp(total, among) / among }

// wishCPUs changes the number of tasks if there are several to a node, and otherwise their size.
func wishCPUs(options script.Options, cpus int) {
	options.Drop("cpus-per-gpu")
	shape := shapeOf(options)
	if shape.tasks <= max(1, shape.minNodes) {
		options.Set("cpus-per-task", strconv.Itoa(sharesOf(cpus, shape.tasks)))
		return
	}
	options.Drop("ntasks-per-node")
	cpusPerTask := min(cpus, shape.cpusPerTask)
	options.Set("cpus-per-task", strconv.Itoa(cpusPerTask))
	options.Set("ntasks", strconv.Itoa(sharesOf(cpus, cpusPerTask)))
}

// wishGPUs keeps their type, and the other generic resources.
func wishGPUs(options script.Options, gpus int) {
	kind := readGPUs(options["gres"].Value).kind
	for _, name := range []string{"gpus", "gpus-per-node", "gpus-per-task", "gpus-per-socket"} {
		kind = cmp.Or(kind, readGPUs("gpu:"+options[name].Value).kind)
		options.Drop(name)
	}
	isGPU := func(entry string) bool { return entry == "gpu" || strings.HasPrefix(entry, "gpu:") }
	entries := slices.DeleteFunc(commaList(options["gres"].Value), isGPU)
	if gpus > 0 {
		kind, _, _ = strings.Cut(kind, ",")
		each := sharesOf(gpus, max(1, shapeOf(options).minNodes))
		entries = append(entries, strings.Replace(fmt.Sprintf("gpu:%s:%d", kind, each), "::", ":", 1))
	} else {
		options.Drop("cpus-per-gpu", "mem-per-gpu")
	}
	options.Drop("gres")
	options.Set("gres", strings.Join(entries, ","))
}

// wishMemory asks for it by the CPU where the number of nodes is open.
func wishMemory(options script.Options, total model.Bytes) {
	options.Drop(memoryOptions...)
	shape := shapeOf(options)
	name, among := "mem", max(1, shape.minNodes)
	if shape.tasks > 1 && shape.maxNodes != among {
		name, among = "mem-per-cpu", shape.tasks*shape.cpusPerTask
	}
	options.Set(name, total.Share(among).Exact())
}
