package widget

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/tui/part"
)

func numbered(count int) func(int) []string {
	return func(int) []string {
		lines := make([]string, count)
		for i := range lines {
			lines[i] = fmt.Sprint("line ", i+1)
		}
		return lines
	}
}

func TestTextFollowsItsEndUntilItIsScrolledUp(t *testing.T) {
	text := Text{Follow: true}
	expect := func(count int, position string, want ...string) {
		t.Helper()
		text.Outdate()
		got := text.Draw(part.Canvas{Width: 40}, 2, numbered(count))
		if !slices.Equal(got, want) || text.Position() != position {
			t.Fatalf("of %d lines, got %q at %q; want %q at %q", count, got, text.Position(), want, position)
		}
	}
	expect(0, "")
	expect(1, "", "   line 1")
	expect(5, "4-5 of 5", "   line 4", "   line 5")
	text.Scroll(-1)
	expect(9, "3-4 of 9", "   line 3", "   line 4")
	expect(3, "2-3 of 3", "   line 2", "   line 3")
	text.Scroll(1)
	expect(9, "8-9 of 9", "   line 8", "   line 9")
	text.Search("LINE 2")
	text.Find(1)
	expect(9, "1-2 of 9", "   line 1", " ▌ line 2")
}

// BenchmarkLogFrame draws the 128 KiB of a log that are kept, at 160×45.
func BenchmarkLogFrame(b *testing.B) {
	const line = "epoch 1152 [##########] \x1b[32mloss\x1b[0m 0.0312 accuracy 0.9871 lr 0.0001 samples/s 812.4\n"
	log := strings.Repeat(line, 128<<10/len(line))
	content := func(width int) []string { return listing.LogLines(log, width) }
	for _, grew := range []bool{false, true} {
		b.Run(fmt.Sprintf("grew=%t", grew), func(b *testing.B) {
			text := Text{Follow: true}
			for b.Loop() {
				if grew {
					text.Outdate()
				}
				text.Draw(part.Canvas{Width: 160}, 40, content)
			}
		})
	}
	b.Run("wrapping alone", func(b *testing.B) {
		for b.Loop() {
			content(156)
		}
	})
}
