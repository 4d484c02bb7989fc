package slurm

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// localDisk is what --tmp asks for, in MiB. Jobs do not use it up.
const localDisk model.Resource = "local-disk megabyte"

// node is a host with what only Slurm makes of it.
type node struct {
	rules.Host
	threads  int64 // of each core
	reserved bool  // a reservation has it now
}

func (s *Site) readNodes(r io.Reader) error {
	s.nodes = map[string]*node{}
	var damage model.Listing
	err := shownNodes.read(r, &damage, func(a attributes) error {
		s.nodes[a.get("NodeName")] = s.node(a)
		return nil
	})
	if err == nil && len(s.nodes) == 0 {
		err = errors.New("it lists no nodes")
	}
	return cmp.Or(err, damage.Incomplete())
}

func (s *Site) node(a attributes) *node {
	record := a.nodeRecord()
	bytes := func(name string) int64 { return int64(memory(a.get(name)).Or(0)) }
	flags := strings.Split(strings.ToUpper(record.state), "+")
	n := &node{
		threads:  int64(text.Int(a.get("ThreadsPerCore")).Or(1)),
		reserved: slices.ContainsFunc(flags, isReservedFlag),
		Host: rules.Host{
			Name:   record.names,
			Size:   readGres(record.gres),
			Used:   usedGres(a),
			Labels: commaList(record.features),
		},
	}
	n.Size[model.CPUs] = int64(text.Int(record.cpus).Or(0))
	n.Size[model.Memory] = bytes("RealMemory") - bytes("MemSpecLimit")
	n.Size[localDisk] = int64(text.Int(a.get("TmpDisk")).Or(0))
	n.Used[model.CPUs] = int64(text.Int(record.cpusUsed).Or(0))
	if s.config.countsMemory || !s.read[ConfigSource] {
		n.Used[model.Memory] = bytes("AllocMem")
	}
	n.Occupied = n.Used[model.CPUs] > 0
	n.Completing = isCompleting(record.state)
	n.shareOutGPUs(a.get("GresUsed"))
	n.Service, n.Outage = serviceOf(flags)
	if reason := present(record.reason); n.Outage != "" && reason != "" {
		n.Outage += ": " + reason
	}
	return n
}

func isReservedFlag(flag string) bool { return flag == "RESERVED" || strings.HasPrefix(flag, "MAINT") }

// usedGres falls back on what the site tracks, since scontrol prints GresUsed only with --details.
func usedGres(a attributes) rules.Amounts {
	if a.has("GresUsed") {
		return readGres(a.get("GresUsed"))
	}
	used := readTracked(a.get("AllocTRES"))
	delete(used, model.Memory)
	return used
}

// "shard:v100:7(4/4,3/4)" has the use and the number of each GPU's shards.
var shardsInUse = lazy.Compile(`shard:(?:([^:(,]+):)?\d+\(([-\d/,]+)\)`)

// shareOutGPUs accounts for a GPU going either whole or in shards: each use rules out the other.
func (n *node) shareOutGPUs(gresUsed string) {
	if n.Size[shards] == 0 || n.Size[model.GPUs] == 0 {
		return
	}
	devices := shardsInUse.FindAllStringSubmatch(gresUsed, -1)
	if len(devices) == 0 {
		n.shareOutGPUsByTotals()
	}
	for _, found := range devices {
		gpus, parts := gresResources("gpu", found[1]), gresResources("shard", found[1])
		whole := n.Used[gpus[0]]
		var sharded, each int64
		for device := range strings.SplitSeq(found[2], ",") {
			used, size, _ := strings.Cut(device, "/")
			each = max(each, int64(text.Int(size).Or(0)))
			if text.Int(used).Or(0) > 0 {
				sharded++
			}
		}
		addTo(n.Used, gpus, sharded)
		addTo(n.Used, parts, whole*each)
	}
}

// shareOutGPUsByTotals is for output that does not say which GPUs the shards are on. It takes them to fill the fewest.
func (n *node) shareOutGPUsByTotals() {
	each := n.Size[shards] / n.Size[model.GPUs]
	whole, sharded := n.Used[model.GPUs], ceilDiv(n.Used[shards], each)
	for resource, size := range n.Size {
		switch {
		case strings.HasSuffix(string(resource), string(model.GPUs)) && size == n.Size[model.GPUs]:
			n.Used[resource] += sharded
		case strings.HasSuffix(string(resource), string(shards)) && size == n.Size[shards]:
			n.Used[resource] += whole * each
		}
	}
}

// serviceOf reads the parts of a state such as IDLE+CLOUD+POWERED_DOWN, or of an older one such as IDLE~.
func serviceOf(flags []string) (rules.Service, string) {
	has := func(prefixes ...string) bool {
		return slices.ContainsFunc(flags, func(flag string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(flag, prefix) })
		})
	}
	power := powerOf(strings.Join(flags, "+"))
	marked := func(marks string) bool { return strings.ContainsAny(flags[0], marks) }
	switch {
	case has("REBOOT") || marked("@^"):
		return rules.Returning, "rebooting"
	case has("DOWN", "ERROR", "INVAL", "FUTURE"):
		return rules.OutOfService, "down"
	case has("DRAIN", "FAIL"):
		return rules.OutOfService, "draining"
	case power != model.PoweredOn:
		return rules.Returning, power.String()
	case has("NOT_RESPONDING") || marked("*"):
		return rules.OutOfService, "not responding"
	}
	return rules.InService, ""
}
