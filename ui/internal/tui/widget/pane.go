package widget

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hpcq/internal/pick"
	"hpcq/ui/internal/theme"
	"hpcq/ui/internal/tui/part"
)

// Box is a pane's rectangle within a part's room. The zero Box is not shown.
type Box struct {
	X, Y, Width, Height int
	Framed              bool // or else it has only a rule above it

	// In a short terminal, the top edge of a pane also closes the pane above it.
	openBelow, joinsLeft, joinsRight bool
}

// Whole is the box that fills a part's room.
func Whole(f part.Frame) Box { return Box{Width: f.Width, Height: f.Room, Framed: f.Framed()} }

// Shown reports whether there is room for a line inside it.
func (b Box) Shown() bool { return b.Lines() > 0 }

// Lines is how many fit inside it.
func (b Box) Lines() int { return max(0, b.Height-pick.If(b.Framed && !b.openBelow, 2, 1)) }

// TextWidth is the room for a line of text, within the margins.
func (b Box) TextWidth() int { return max(0, b.Width-4) }

// Span is the room for a line that goes from edge to edge.
func (b Box) Span() int { return max(0, b.Width-pick.If(b.Framed, 2, 0)) }

// Inside narrows a frame to the Span and the Lines.
func (b Box) Inside(f part.Frame) part.Frame {
	f.Width, f.Room = b.Span(), b.Lines()
	return f
}

// Pane is a box with a title and lines in it. Other people's text in them must have been made printable.
type Pane struct {
	Box
	Title string
	Note  string // at the right of the title, if there is room
	Body  []string
	// Sideless leaves the sides blank, so that lines can be copied without them.
	Sideless bool
	Flush    bool // the body has margins of its own, and may fill the Span
}

// The cells of the top edge that its corners, lines and spaces take at the least, and those of them after the Note.
const edgeAround, edgeAfterNote = 9, 3

// RoomForTitle is how wide the Title may be without the Note giving way.
func (p Pane) RoomForTitle() int { return p.Width - ansi.StringWidth(p.Note) - edgeAround }

// NoteX is the column at which the Note starts.
func (p Pane) NoteX() int { return p.X + p.Width - ansi.StringWidth(p.Note) - edgeAfterNote }

// Draw gives exactly the box's lines, each of its width. A body that is too long or too wide is cut.
func (p Pane) Draw(th theme.Theme) []string {
	if p.Height <= 0 {
		return nil
	}
	left, right, side := " ", " ", ""
	if p.Framed {
		left, right, side = pick.If(p.joinsLeft, "├", "╭"), pick.If(p.joinsRight, "┤", "╮"), th.Border("│")
	}
	if p.Framed && p.Sideless {
		side = " "
	}
	lines := make([]string, 0, p.Height)
	lines = append(lines, th.Edge(left, p.Title, p.Note, right, p.Width))
	margin := pick.If(p.Framed, " ", "   ")
	for _, line := range theme.Fill(p.Body, p.Lines()) {
		if !p.Flush {
			line = margin + theme.Cut(line, p.TextWidth())
		}
		lines = append(lines, side+theme.Pad(line, p.Span())+side)
	}
	if len(lines) < p.Height {
		lines = append(lines, th.Edge("╰", "", "", "╯", p.Width))
	}
	return lines
}

// Compose draws panes that tile a room.
func Compose(th theme.Theme, height int, panes ...Pane) []string {
	slices.SortStableFunc(panes, func(a, b Pane) int { return cmp.Compare(a.X, b.X) })
	lines := make([]string, max(0, height))
	reached := make([]int, len(lines))
	for _, pane := range panes {
		for i, line := range pane.Draw(th) {
			if y := pane.Y + i; y < len(lines) {
				lines[y] += strings.Repeat(" ", max(0, pane.X-reached[y])) + line
				reached[y] = pane.X + pane.Width
			}
		}
	}
	return lines
}
