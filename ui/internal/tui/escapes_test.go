package tui

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
)

func TestEscapesInNamesAndCommentsStayText(t *testing.T) {
	const odd, run = "\x1b]0;title\a\x1b[2J\u009b2J", "3f2b8c1e-7d4a-4e69-b0c5-91a6e2d7f8b3"
	queue := "JOBID|NAME|COMMENT|USER|ST|DEPENDENCY|WORK_DIR|NODELIST(REASON)\n"
	for i := range 8 {
		queue += fmt.Sprintf("%d|nf%s(%d)|%s|alice|R||/%s|cn01\n", 10+i, odd, i, odd, odd)
		queue += fmt.Sprintf("%d|%s|rule_a_wildcards_%s|alice|PD|afterok:10||(Dependency)\n", 20+i, run, odd)
	}
	style, control := regexp.MustCompile("\x1b\\[[0-9;]*m"), regexp.MustCompile(`[^\n\PC]`)
	withScreen(t, saved(queue), func(d *driver) {
		d.send(tea.WindowSizeMsg{Width: 220, Height: 50})
		d.sees("8×")
		for key := range strings.FieldsSeq("k enter j d j d enter tab esc w G enter esc / title enter") {
			d.press(key)
			d.mu.Lock()
			found := control.FindString(style.ReplaceAllString(d.screen, ""))
			d.mu.Unlock()
			if found != "" {
				t.Fatalf("after %s there is %q on:\n%s", key, found, d.text())
			}
		}
		d.sees("filter title · 16 rows")
	})
}
