package idle

import (
	"slices"
	"strconv"

	"hpcq/internal/pick"
	"hpcq/parse/model"
)

// byType splits so many of a node's free GPUs. They stay one lot with no type if it is not known which they are.
func byType(node *model.Node, gpus int) []model.GPUGroup {
	types := node.GPUsByType()
	switch {
	case gpus == 0:
		return nil
	case len(types) == 1:
		return []model.GPUGroup{{Type: types[0].Type, Count: gpus}}
	}
	var lots []model.GPUGroup
	total := 0
	for _, group := range types {
		if free := group.Count - group.Used.Or(0); free > 0 {
			lots = append(lots, model.GPUGroup{Type: group.Type, Count: free})
			total += free
		}
	}
	if total != gpus {
		return []model.GPUGroup{{Count: gpus}}
	}
	return lots
}

// gpuWords reads "2 v100 GPUs" or "3 GPUs (a100, v100)". It names no type unless each is known.
func gpuWords(count int, types []string) string {
	types = slices.Compact(slices.Sorted(slices.Values(types)))
	switch {
	case len(types) == 0 || types[0] == "":
		return model.Plural(count, "GPU")
	case len(types) == 1:
		return strconv.Itoa(count) + " " + types[0] + pick.If(count == 1, " GPU", " GPUs")
	}
	return model.Plural(count, "GPU") + " (" + model.Abridge(types, 3) + ")"
}
