package main

import (
	"fmt"
	"html"
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

const (
	cellWidth, cellHeight = 8, 18
	baseline              = 13
	font                  = `font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="13.3"`
)

// palette is a terminal's colours.
type palette struct {
	ink, paper color.Color
	basic      [8]string
}

var (
	dark = palette{
		ink: lipgloss.Color("#d8dee9"), paper: lipgloss.Color("#1e222a"),
		basic: [8]string{"#1e222a", "#f07178", "#a3d977", "#ebcb8b", "#82aaff", "#c792ea", "#6cc7e0", "#d8dee9"},
	}
	light = palette{
		ink: lipgloss.Color("#24292f"), paper: lipgloss.Color("#fafafa"),
		basic: [8]string{"#24292f", "#cf222e", "#1a7f37", "#9a6700", "#0969da", "#a626a4", "#0e7c93", "#d0d7de"},
	}
)

func (p palette) hex(colour, otherwise color.Color) string {
	if basic, isBasic := colour.(ansi.BasicColor); isBasic {
		return p.basic[int(basic)%len(p.basic)]
	}
	if colour == nil {
		colour = otherwise
	}
	r, g, b, _ := colour.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

// strokes has the glyphs that a terminal draws itself, so that they join: each a path from its cell's top left corner.
var strokes = map[string]string{
	"│": "m4 0v18", "├": "m4 0v18m0-9h4", "┤": "m4 0v18m0-9h-4", "└": "m4 0v9h4",
	"╭": "m8 9q-4 0-4 4v5", "╮": "m0 9q4 0 4 4v5", "╰": "m4 0v5q0 4 4 4", "╯": "m4 0v5q0 4-4 4",
}

// lineWeights has those that run on from cell to cell.
var lineWeights = map[string]int{"─": 1, "━": 3}

// run is cells that are drawn as one.
type run struct {
	x, y, width int // in pixels
	first, text string
	style       uv.Style
}

func isDrawn(glyph string) bool { return strokes[glyph] != "" || lineWeights[glyph] > 0 }

func (r run) takes(cell *uv.Cell) bool {
	switch {
	case !cell.Style.Equal(&r.style):
		return false
	case r.first == " " || lineWeights[r.first] > 0:
		return cell.Content == r.first
	}
	return !isDrawn(r.first) && !isDrawn(cell.Content) && cell.Content != " "
}

// draw places each word itself, so that columns line up in any font.
func draw(screen *vt.SafeEmulator, colours palette) string {
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" %s>`+"\n",
		(screen.Width()+2)*cellWidth, (screen.Height()+1)*cellHeight, font)
	fmt.Fprintf(&svg, `<rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n", colours.hex(nil, colours.paper))
	for y := range screen.Height() {
		for x := 0; x < screen.Width(); {
			cell := screen.CellAt(x, y)
			r := run{x: (x + 1) * cellWidth, y: y*cellHeight + cellHeight/2, first: cell.Content, style: cell.Style}
			for r.width == 0 || x < screen.Width() && r.takes(screen.CellAt(x, y)) {
				r.text += screen.CellAt(x, y).Content
				r.width += cellWidth
				x++
			}
			r.draw(&svg, colours)
		}
	}
	return svg.String() + "</svg>\n"
}

func (r run) draw(svg *strings.Builder, colours palette) {
	ink, paper := colours.hex(r.style.Fg, colours.ink), colours.hex(r.style.Bg, colours.paper)
	if r.style.Attrs&uv.AttrReverse != 0 {
		ink, paper = paper, ink
	}
	if paper != colours.hex(nil, colours.paper) {
		fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s" shape-rendering="crispEdges"/>`+"\n",
			r.x, r.y, r.width, cellHeight, paper)
	}
	more := ""
	if r.style.Attrs&uv.AttrFaint != 0 {
		more += ` opacity=".6"`
	}
	switch {
	case r.first == " ":
	case lineWeights[r.first] > 0:
		fmt.Fprintf(svg, `<path d="M%d %dh%d" stroke="%s" stroke-width="%d"%s/>`+"\n",
			r.x, r.y+cellHeight/2, r.width, ink, lineWeights[r.first], more)
	case isDrawn(r.first):
		fmt.Fprintf(svg, `<path d="M%d %d%s" stroke="%s" fill="none"%s/>`+"\n", r.x, r.y, strokes[r.first], ink, more)
	default:
		if r.style.Attrs&uv.AttrBold != 0 {
			more += ` font-weight="bold"`
		}
		if r.style.Underline != uv.UnderlineNone {
			more += ` text-decoration="underline"`
		}
		fmt.Fprintf(svg, `<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`+"\n",
			r.x, r.y+baseline, r.width, ink, more, html.EscapeString(r.text))
	}
}
