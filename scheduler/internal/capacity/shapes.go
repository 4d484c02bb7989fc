package capacity

import (
	"fmt"

	"hpcq/parse/model"
)

// Shapes lists the distinct sizes of a cluster's nodes, as types without limit.
func Shapes(nodes []model.Node) []model.NodeType {
	var types []model.NodeType
	seen := map[string]bool{}
	for i := range nodes {
		size := nodes[i].Size("")
		name := shapeName(size)
		if size.CPUs <= 0 || seen[name] {
			continue
		}
		seen[name] = true
		types = append(types, model.NodeType{Name: name, CPUs: size.CPUs, GPUs: size.GPUs, Memory: size.Memory})
	}
	return types
}

func shapeName(size model.Resources) string {
	name := fmt.Sprintf("%dcpu", size.CPUs)
	if size.GPUs > 0 {
		name += fmt.Sprintf("-%dgpu", size.GPUs)
	}
	if size.Memory > 0 {
		name += "-" + size.Memory.String()
	}
	return name
}
