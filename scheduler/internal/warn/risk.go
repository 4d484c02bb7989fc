package warn

import (
	"slices"

	"hpcq/parse/model"
)

// A job that holds this much of its memory may be near the limit by its next turn.
const riskyMemoryPercent = 70

// IsAtRisk reports whether a job's samples call for another soon: its memory is high, or would be near the limit if
// it grew again as it has, or its GPUs were idle, which it takes several samples to be sure of.
func IsAtRisk(job *model.Job, use model.Trend) bool {
	first := slices.IndexFunc(use, model.Use.HasMemory)
	if first < 0 {
		return false
	}
	held := use.LastWith(model.Use.HasMemory).MemoryPercent(job).Or(0)
	growth := held - use[first].MemoryPercent(job).Or(0)
	gpu, hasGPU := use.Last().GPU.Get()
	return held >= riskyMemoryPercent || held+growth >= nearMemoryPercent || hasGPU && gpu < idleGPUPercent
}
