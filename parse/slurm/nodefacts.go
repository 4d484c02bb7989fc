package slurm

import (
	"slices"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// powerStates has each one's mark in sinfo, and its flags in any version. Of two on one node, the first holds.
var powerStates = []struct {
	power model.Power
	mark  string
	flags []string
}{
	{model.PoweringUp, "#", []string{"powering_up", "pow_up"}},
	{model.PoweringDown, "%", []string{"powering_down"}},
	{model.PoweredDown, "~", []string{"powered_down", "power"}},
	{model.PowerDownIsDue, "!", []string{"power_down", "pow_dn"}},
	{model.PoweringUp, "", []string{"power_up"}},
}

// powerOf reads "idle~" or "IDLE+CLOUD+POWERED_DOWN".
func powerOf(raw string) model.Power {
	for _, state := range powerStates {
		for word := range strings.SplitSeq(strings.ToLower(raw), "+") {
			if strings.ContainsAny(word, state.mark) || slices.Contains(state.flags, strings.TrimRight(word, "*-")) {
				return state.power
			}
		}
	}
	return model.PoweredOn
}

// isCompleting reads "completing", "comp-" or "MIXED+COMPLETING".
func isCompleting(raw string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(raw), "+"), func(word string) bool {
		name := strings.TrimRight(word, "*~#!%$@^-")
		return name == "completing" || name == "comp"
	})
}

// isSilenceExpected reports whether the node is off, or on its way. Slurm then flags it as not responding too.
func isSilenceExpected(raw string) bool {
	power := powerOf(raw)
	return power != model.PoweredOn && power != model.PowerDownIsDue
}

// reasonAuthor reads "root" or "root(0)". Slurm goes on naming one after the reason is gone.
func (r nodeRecord) reasonAuthor() string {
	name, _, _ := strings.Cut(r.reasonBy, "(")
	if present(r.reason) == "" || name == "Unknown" {
		return ""
	}
	return present(name)
}

// gpuGroups reads "gpu:1g.10gb:4,gpu:3g.40gb:1". A TRES list's entry without a type is their sum, and is left out.
func gpuGroups(gres string) []model.GPUGroup {
	var groups []model.GPUGroup
	for entry := range strings.SplitSeq(withoutParentheses(gres), ",") {
		found := readGPUs(strings.ReplaceAll(entry, ":no_consume", ""))
		if found.count > 0 && (found.kind != "" || !strings.Contains(entry, "=")) {
			groups = model.AddGPUGroup(groups, model.GPUGroup{Type: present(found.kind), Count: found.count})
		}
	}
	return groups
}

// setGPUUse counts a GPU with a shard in use as used, since no job can then have all of it.
func setGPUUse(node *model.Node, gresUsed string) {
	total := readGPUs(gresUsed).count
	used := gpuGroups(gresUsed)
	for _, found := range shardsInUse.FindAllStringSubmatch(gresUsed, -1) {
		for device := range strings.SplitSeq(found[2], ",") {
			if shards, _, _ := strings.Cut(device, "/"); text.Int(shards).Or(0) > 0 {
				used = model.AddGPUGroup(used, model.GPUGroup{Type: present(found[1]), Count: 1})
				total++
			}
		}
	}
	node.GPUsUsed = model.Some(total)
	if node.Shards.Known() {
		node.ShardsUsed = shardsIn(gresUsed)
	}

	typed := 0
	for i, group := range node.GPUGroups {
		count := 0
		if at := slices.IndexFunc(used, func(u model.GPUGroup) bool { return u.Type == group.Type }); at >= 0 {
			count = used[at].Count
		}
		node.GPUGroups[i].Used = model.Some(count)
		typed += count
	}
	if typed != total { // the site does not track every type
		for i := range node.GPUGroups {
			node.GPUGroups[i].Used = model.Opt[int]{}
		}
	}
}

// shardsIn is unknown for a list that names none, since a site need not track them.
func shardsIn(gres string) model.Opt[int] {
	amounts := readGres(gres)
	if strings.Contains(gres, "gres/shard=") { // the sum of any types beside it
		amounts = readTracked(gres)
	}
	count, isNamed := amounts[shards]
	if !isNamed {
		return model.Opt[int]{}
	}
	return model.Some(int(count))
}
