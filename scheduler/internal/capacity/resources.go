package capacity

import "hpcq/parse/model"

// endlessMemory stands for the memory of a node that does not say how much it has.
const endlessMemory model.Bytes = 1 << 62

func fits(need, room model.Resources) bool {
	return need.CPUs <= room.CPUs && need.GPUs <= room.GPUs && need.Memory <= room.Memory
}

func times(need model.Resources, copies int) model.Resources {
	return model.Resources{
		CPUs:   copies * need.CPUs,
		GPUs:   copies * need.GPUs,
		Memory: model.Bytes(copies) * need.Memory,
	}
}

// minus is room with some copies of need taken out.
func minus(room, need model.Resources, copies int) model.Resources {
	return room.Plus(times(need, -copies))
}

func leastOfEach(a, b model.Resources) model.Resources {
	return model.Resources{CPUs: min(a.CPUs, b.CPUs), GPUs: min(a.GPUs, b.GPUs), Memory: min(a.Memory, b.Memory)}
}

// timesIn is how often need fits in room, up to most.
func timesIn(need, room model.Resources, most int) int {
	if need.CPUs > 0 {
		most = min(most, room.CPUs/need.CPUs)
	}
	if need.GPUs > 0 {
		most = min(most, room.GPUs/need.GPUs)
	}
	if need.Memory > 0 {
		most = min(most, int(room.Memory/need.Memory))
	}
	return most
}

// largestShare is the fraction of a node that need takes of the resource it takes most of.
func largestShare(need, node model.Resources) float64 {
	return max(
		float64(need.CPUs)/float64(max(1, node.CPUs)),
		float64(need.GPUs)/float64(max(1, node.GPUs)),
		float64(need.Memory)/float64(node.Memory),
	)
}
