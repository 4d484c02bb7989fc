package slurm

import (
	"errors"
	"strconv"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// gpuList is an attribute that can hold a job's GPUs, with the number of holders that each get so many.
type gpuList struct {
	attribute, holder string
	among             int
}

// gpuLists is those that do hold GPUs.
func (r shownRequest) gpuLists() []gpuList {
	var used []gpuList
	for _, list := range []gpuList{
		{"TresPerJob", "job", 1}, {"TresPerTask", "task", r.tasks}, {"TresPerNode", "node", r.nodes},
	} {
		if readGPUs(r.shown.get(list.attribute)).count > 0 {
			used = append(used, list)
		}
	}
	return used
}

// gpuList is the one that has the job's GPUs, or would get them.
func (r shownRequest) gpuList() gpuList {
	if used := r.gpuLists(); len(used) > 0 {
		return used[0]
	}
	return gpuList{"TresPerNode", "node", r.nodes}
}

func (u *update) setGPUs(wanted model.Opt[int]) error {
	total, given := wanted.Get()
	used := u.gpuLists()
	list := u.gpuList()
	old := present(u.shown.get(list.attribute))
	switch {
	case !given || total == 0 && len(used) == 0:
		return nil
	case total == 0:
		return errors.New("a job's last GPU cannot be taken away in Slurm, which would still count it; submit it again")
	case len(used) > 1 || strings.Contains(readGPUs(old).kind, ",") || u.shown.has("TresPerSocket"):
		return errors.New("it asks for GPUs in more than one way, or for each socket; submit it again")
	}
	each, err := rules.EvenShare(total, model.GPUs, list.among, list.holder)
	if err != nil {
		return err
	}
	switch list.attribute {
	case "TresPerNode":
		u.set("Gres", withoutGresPrefixes(withGPUCount(old, each)))
		return nil
	case "TresPerTask":
		u.perTask = withGPUCount(u.perTask, each)
	default:
		u.set(list.attribute, withGPUCount(old, each))
	}
	u.warn("An srun in its script still takes the old number of GPUs from the job's environment.")
	return nil
}

// withGPUCount changes the number in a list such as "gres/gpu:a100:2,gres/tmp:10G", or adds GPUs to it.
func withGPUCount(list string, count int) string {
	entries := strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
	for i, entry := range entries {
		name, _, _ := strings.Cut(strings.ReplaceAll(withoutGresPrefixes(entry), "=", ":"), ":")
		if name != "gpu" {
			continue
		}
		stem := entry + ":"
		if end := strings.LastIndexAny(entry, ":=") + 1; text.Digits(entry[end:]) {
			stem = entry[:end]
		}
		entries[i] = stem + strconv.Itoa(count)
		return strings.Join(entries, ",")
	}
	return strings.Join(append(entries, "gpu:"+strconv.Itoa(count)), ",")
}

// withoutGresPrefixes is for Gres=, to which scontrol adds them in the spelling of its version.
func withoutGresPrefixes(list string) string {
	entries := strings.Split(list, ",")
	for i, entry := range entries {
		entries[i] = strings.TrimPrefix(strings.TrimPrefix(entry, "gres/"), "gres:")
	}
	return strings.Join(entries, ",")
}
