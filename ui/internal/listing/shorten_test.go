package listing

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"hpcq/internal/seeded"
)

func TestALongNameKeepsWhatTellsItFromItsNeighbours(t *testing.T) {
	const align, trim = "nf-NFCORE_RNASEQ_ALIGN_(sample12) ", "nf-NFCORE_RNASEQ_TRIM_(sample12) "
	const next = "nf-NFCORE_RNASEQ_ALIGN_(sample13) "
	for names, want := range map[string]string{
		"train_resnet50_lr0.01_batch64": "train_r…r0.01_batch64",
		align + next:                    "nf-NFCO…GN_(sample12)",
		align + next + trim:             "nf-N…ALIGN_(sample12)",

		"experiment_2026_seed1234_long_suffix experiment_2026_seed1294": "exp…seed1234…g_suffix",
	} {
		all := strings.Fields(names)
		if got := shorten(all[0], all, 21); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAShortenedNameFitsAndDiffersFromItsNeighbour(t *testing.T) {
	text := rapid.StringMatching(`[ab1_界é]{0,30}`)
	seeded.Check(t, func(t *rapid.T) {
		start, end := text.Draw(t, "start"), text.Draw(t, "end")
		names := []string{start + "x" + end, start + "y" + end}
		width := rapid.IntRange(3, 30).Draw(t, "width")
		first, second := shorten(names[0], names, width), shorten(names[1], names, width)
		if first == second || ansi.StringWidth(first) > width {
			t.Fatalf("got %q and %q", first, second)
		}
	})
}
