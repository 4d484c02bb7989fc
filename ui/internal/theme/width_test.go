package theme

import (
	"math/rand/v2"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestTheShortWayMeasuresAsTheLibraryDoes(t *testing.T) {
	check := func(line string) {
		if got, want := widthOf(line), ansi.StringWidth(line); got != want {
			t.Fatalf("%q: got %d, want %d", line, got, want)
		}
	}
	for letter := range rune(0x3000) {
		check("a" + string(letter) + "│")
	}
	pieces := []string{
		"a", " ", "m", "1", "[", "━", "▸", "…", "\x1b", "\x1b[m", "\x1b[38;2;1;2;3m", "\x1b[K", "\t", "\xff",
		"日", "\u0301", "\ufe0f", "▶", "👩‍🔬",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		line := ""
		for range random.IntN(6) {
			line += pieces[random.IntN(len(pieces))]
		}
		check(line)
	}
}
