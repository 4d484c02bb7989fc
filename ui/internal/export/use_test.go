package export

import (
	"strings"
	"testing"

	"hpcq/parse/model"
)

func TestUsageIsNullWhereNothingWasMeasured(t *testing.T) {
	running := &model.Job{State: model.Running}
	idle := model.Trend{
		{Sampled: 30, Memory: model.Some(model.Bytes(512)), MemoryKind: model.VirtualMemory},
		{Sampled: 60, CPU: model.Some(0)},
	}
	for want, d := range map[string]model.Diagnosis{
		`null`: {Job: &model.Job{State: model.Pending}},
		`{"cpu_percent": null, "memory_bytes": null, "gpu_percent": null, "sampled": null, "memory_kind": null}`: {
			Job: running,
		},
		`{"cpu_percent": 0, "memory_bytes": 512, "gpu_percent": null, "sampled": "1970-01-01T00:01:00Z", ` +
			`"memory_kind": "virtual"}`: {Job: running, Use: idle},
	} {
		if got := string(Line(Diagnosis, d)); !strings.Contains(got, `"usage": `+want) {
			t.Errorf("want %s in %s", want, got)
		}
	}
}
