package tui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// textPane scrolls and searches lines that are already wrapped.
type textPane struct {
	lines       []string
	top, height int
	follow      bool // stay at the end as lines arrive
	query       string
	match       int // the line last found
}

func (p *textPane) last() int { return max(0, len(p.lines)-p.height) }

func (p *textPane) scroll(by int) {
	p.top = max(0, min(p.top+by, p.last()))
	p.follow = p.top == p.last() && by > 0
}

func (p *textPane) holds(line string) bool {
	return p.query != "" && strings.Contains(strings.ToLower(ansi.Strip(line)), strings.ToLower(p.query))
}

// find moves to the next match in a direction, going round the ends. It reports whether there is one.
func (p *textPane) find(direction int) bool {
	for step := 1; step <= len(p.lines); step++ {
		if at := ((p.match+step*direction)%len(p.lines) + len(p.lines)) % len(p.lines); p.holds(p.lines[at]) {
			p.match, p.top, p.follow = at, max(0, min(at-p.height/2, p.last())), false
			return true
		}
	}
	return false
}

func (p *textPane) view(a *app, height int) []string {
	if p.height = max(1, height); p.follow || p.top > p.last() {
		p.top = p.last()
	}
	var shown []string
	for i := p.top; i < min(len(p.lines), p.top+p.height); i++ {
		switch line := p.lines[i]; {
		case p.holds(line) && i == p.match:
			shown = append(shown, " ▌ "+a.Theme.Reversed(ansi.Strip(line)))
		case p.holds(line):
			shown = append(shown, " │ "+a.Theme.Bold(line))
		default:
			shown = append(shown, "   "+line)
		}
	}
	return shown
}

func (p *textPane) position() string {
	if p.last() == 0 {
		return ""
	}
	return fmt.Sprintf("%d-%d of %d", p.top+1, min(len(p.lines), p.top+p.height), len(p.lines))
}
