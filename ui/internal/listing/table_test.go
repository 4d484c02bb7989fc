package listing

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"hpcq/internal/seeded"
	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

func TestATableFitsStaysAlignedAndNeverCutsAnID(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "流体", "é", "\x1b[2J", "\n", "long_name_", "🧬"})
	// The last column's text starts with "=".
	lastColumnOf := func(line string) int {
		before, _, _ := strings.Cut(line, "=")
		return ansi.StringWidth(before)
	}
	seeded.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOfN(pieces, 0, 9).Draw(t, "name"), "")
		width := rapid.IntRange(57, 250).Draw(t, "width")
		awkward := job("12345678_[100-200]", name, "alice", model.Pending)
		awkward.Why = "=first"
		plain := job("2", "b", "bob", model.Pending)
		plain.Why = "=second"

		table := Table[Row]{Columns: TableContext{ShowUsers: true}.JobColumns()}
		lines := table.Lines([]Row{{Job: awkward}, {Job: plain}}, width, theme.Theme{})

		drawn := strings.Join(lines, "\n")
		switch line := lines[1]; {
		case !strings.HasPrefix(line, awkward.ID):
			t.Fatalf("the id is cut:\n%s", drawn)
		case lastColumnOf(line) != lastColumnOf(lines[2]):
			t.Fatalf("the columns are not aligned:\n%s", drawn)
		case ansi.StringWidth(line) > width:
			t.Fatalf("it is too wide:\n%s", drawn)
		case strings.ContainsAny(line, "\x1b\n"):
			t.Fatalf("a control got through: %q", line)
		}
	})
}

func TestANarrowTableNamesSchedulersBriefly(t *testing.T) {
	column := ClusterColumn(TableContext{ShowClusters: true}, func(cluster string) string { return cluster })
	for cluster, want := range map[string]string{"east/gridengine": "GE", "east/slurm": "slurm", "west": "west"} {
		if got := column.Brief(cluster); got != want {
			t.Errorf("%s: got %q, want %q", cluster, got, want)
		}
	}
}
