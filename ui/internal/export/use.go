package export

import "hpcq/parse/model"

// Usage are the fields of what a running job uses: the newest of each figure.
var Usage = []Field[model.Trend]{
	{"cpu_percent", func(t model.Trend) Value { return number(t.LastWith(model.Use.HasCPU).CPU) }},
	{"memory_bytes", func(t model.Trend) Value { return number(t.LastWith(model.Use.HasMemory).Memory) }},
	{"gpu_percent", func(t model.Trend) Value { return number(t.LastWith(model.Use.HasGPU).GPU) }},
	{"sampled", func(t model.Trend) Value { return moment(t.Last().Sampled) }},
	{"memory_kind", memoryKind},
}

var memoryKinds = map[model.MemoryKind]string{
	model.ResidentMemory: "resident", model.VirtualMemory: "virtual", model.PeakResident: "peak",
}

func memoryKind(t model.Trend) Value {
	last := t.LastWith(model.Use.HasMemory)
	if !last.HasMemory() {
		return Value{}
	}
	return text(memoryKinds[last.MemoryKind])
}

// usageObject has nulls for a running job that could not be measured, and is itself null for any other job.
func usageObject(d model.Diagnosis) Value {
	if d.Job == nil || d.Job.State != model.Running {
		return Value{}
	}
	return rawJSON(appendObject(nil, Usage, d.Use))
}
