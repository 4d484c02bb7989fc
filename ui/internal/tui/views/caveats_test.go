package views

import (
	"slices"
	"strings"
	"testing"

	"hpcq/scheduler"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
	"hpcq/ui/internal/tui/widget"
)

func TestNoCaveatIsDroppedWithoutASign(t *testing.T) {
	f := part.Frame{Room: 20}
	f.Width, f.Height, f.Theme = 80, 24, theme.New(theme.Options{})
	box := widget.Whole(f)
	long := strings.Repeat(" and so on", 10)
	limits := section[int]{
		caveats: []string{"bio" + long, "chem" + long, "lab2" + long},
		command: "hpcq " + strings.Join(limitsCommand(scheduler.Scope{All: true}), " "),
	}
	notes := limits.notes(f, box.TextWidth()-1, "")
	if got := limits.fitted(f, box, notes, 6); !slices.Equal(got, notes) {
		t.Errorf("with room for all: %q", got)
	}
	for room, want := range map[int]string{4: "in full", 3: "1 more note", 1: "3 notes"} {
		got := limits.fitted(f, box, notes, room)
		if len(got) != room || got[room-1] != "  "+want+": hpcq limits -a" {
			t.Errorf("in %d lines: %q", room, got)
		}
	}
}
