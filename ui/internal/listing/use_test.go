package listing

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

func TestUseShowsOnlyWhatWasMeasuredAndItsAge(t *testing.T) {
	const now = 10_000
	job := &model.Job{State: model.Running, CPUs: model.Some(4), Memory: model.Some(8 * model.GiB)}
	twoGigs := model.Some(2 * model.GiB)
	for _, c := range []struct {
		trend       model.Trend
		cell, lines string
	}{
		{nil, "", ""},
		{model.Trend{{Sampled: now, Memory: twoGigs}}, "mem 25%", "Memory  2G of 8G (25%)"},
		{
			model.Trend{{Sampled: now - 750, CPU: model.Some(0), CPUIsAverage: true}},
			"cpu  0%  12m ago", "CPU     0% of 4 CPUs, on average since it started, 12m ago",
		},
		{
			model.Trend{{Sampled: now, Memory: twoGigs, MemoryKind: model.PeakResident}},
			"peak 25%", "Memory  2G of 8G (25%), at its peak",
		},
		{
			model.Trend{
				{Sampled: now - 300, CPU: model.Some(0), Memory: twoGigs, MemoryKind: model.VirtualMemory},
				{Sampled: now, CPU: model.Some(96)},
			},
			"cpu 96%  vmem  2G  5m ago", "CPU     ▁█  96% of 4 CPUs\nMemory      2G, virtual, 5m ago",
		},
	} {
		tc := TableContext{Use: func(*model.Job) (model.Trend, model.Time) { return c.trend, now }}
		row := Row{Job: job}
		lines := useLines(theme.New(theme.Options{}), tc.Use.AddTo(model.Diagnosis{Job: job}, row), 80)
		if cell, text := tc.UseText(row), ansi.Strip(strings.Join(lines, "\n")); cell != c.cell || text != c.lines {
			t.Errorf("got %q and %q, want %q and %q", cell, text, c.cell, c.lines)
		}
	}
}
