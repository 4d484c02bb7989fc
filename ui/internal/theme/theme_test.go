package theme

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"hpcq/internal/seeded"
	"hpcq/parse/model"
)

func TestStylesNestAndLeaveTheTextAlone(t *testing.T) {
	styled := New(Options{Styled: true, Colours: DefaultColours()})
	plain := New(Options{Colours: DefaultColours()})
	for _, c := range []struct{ got, want string }{
		{styled.Bold(styled.Paint(model.Failed, "a") + "b"), "\x1b[1m\x1b[31ma\x1b[m\x1b[1mb\x1b[m"},
		{styled.Faint("a\tb\r\nlonger"), "\x1b[2ma\tb\r\nlonger\x1b[m"},
		{styled.Reversed(" "), "\x1b[7m \x1b[m"},
		{styled.Bold(""), ""},
		{styled.Paint(model.Cancelled, "a"), "a"},
		{plain.Bold(plain.Paint(model.Failed, "a")), "a"},
		{Theme{}.Finish(Theme{}.Faint("▲")), "▲"},
		{New(Options{ASCII: true}).Finish("▲"), "!"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestWrapLosesNothingAndFits(t *testing.T) {
	words := rapid.SliceOf(rapid.SampledFrom([]string{"a", "word", "--flag=1", strings.Repeat("流x", 30)}))
	squeeze := strings.NewReplacer(" ", "").Replace
	seeded.Check(t, func(t *rapid.T) {
		text := strings.Join(words.Draw(t, "words"), " ")
		width := rapid.IntRange(10, 80).Draw(t, "width")
		lines := Wrap(text, width, "  ")
		tooWide := slices.ContainsFunc(lines, func(line string) bool { return ansi.StringWidth(line) > width })
		if tooWide || squeeze(strings.Join(lines, "")) != squeeze(text) {
			t.Fatalf("%q", lines)
		}
	})
}
