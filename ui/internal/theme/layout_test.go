package theme

import (
	"slices"
	"testing"
)

func TestLayoutCountsCellsAndNotBytes(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Pad("日本", 6), "日本  "},
		{Pad("abcdef", 4), "abc…"},
		{Pad("abc", -1), ""},
		{Spread("left", "▲ 1", 10), "left   ▲ 1"},
		{Spread("a long left", "right", 10), "a l… right"},
		{Theme{}.Rule("Title", "1 of 2", 24), " ─ Title ───── 1 of 2 ─"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestColumnsFlowDownAndThenAcross(t *testing.T) {
	lines := []string{"a", "b", "c"}
	if got := Columns(lines, 4, 9); !slices.Equal(got, []string{"a   c", "b"}) {
		t.Errorf("with room for two: %q", got)
	}
	if got := Columns(lines, 4, 3); !slices.Equal(got, lines) {
		t.Errorf("with room for none: %q", got)
	}
}
