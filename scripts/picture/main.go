// Command picture runs the demo on an emulated terminal and writes docs/demo.svg. Run it from the project's root.
package main

import (
	"errors"
	"fmt"
	"html"
	"io"
	"log"
	"os"
	"os/exec"
	"strings"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const (
	columns, rows         = 132, 28
	cellWidth, cellHeight = 8, 18
	ink, paper            = "#d8dee9", "#1e222a"
	font                  = `font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="13.3"`
)

var palette = map[ansi.BasicColor]string{
	ansi.Red:     "#f07178",
	ansi.Green:   "#a3d977",
	ansi.Yellow:  "#ebcb8b",
	ansi.Blue:    "#82aaff",
	ansi.Magenta: "#c792ea",
	ansi.Cyan:    "#89ddff",
}

func main() {
	screen, err := capture()
	if err == nil {
		err = os.WriteFile("docs/demo.svg", []byte(draw(screen)), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func capture() (*vt.SafeEmulator, error) {
	demo := exec.Command("go", "run", ".", "--demo")
	demo.Env = append(os.Environ(),
		"TERM=xterm-256color", "LC_ALL=C.UTF-8", "NO_COLOR=", "XDG_CONFIG_HOME="+os.DevNull+"-none")
	terminal, err := pty.StartWithSize(demo, &pty.Winsize{Cols: columns, Rows: rows})
	if err != nil {
		return nil, err
	}
	screen := vt.NewSafeEmulator(columns, rows)
	go func() { _, _ = io.Copy(screen, terminal) }()
	go func() { _, _ = io.Copy(terminal, screen) }()
	deadline := time.Now().Add(5 * time.Minute)
	for time.Now().Before(deadline) {
		text := ansi.Strip(screen.Render())
		if strings.Contains(text, "2s ago") && strings.Contains(text, "train_unet") {
			return screen, nil // the demo ends by itself when this program lets go of its terminal
		}
		time.Sleep(100 * time.Millisecond)
	}
	return nil, errors.New("the demo did not come up")
}

// draw places each run of equally styled cells itself, so that columns line up in any font.
func draw(screen *vt.SafeEmulator) string {
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" %s>`+"\n",
		(columns+2)*cellWidth, (rows+1)*cellHeight, font)
	fmt.Fprintf(&svg, `<rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n", paper)
	for y := range rows {
		for x := 0; x < columns; {
			start, style, text := x, screen.CellAt(x, y).Style, ""
			for x < columns && screen.CellAt(x, y).Style.Equal(&style) && !strings.HasSuffix(text, " ") {
				text += screen.CellAt(x, y).Content
				x++
			}
			drawRun(&svg, (start+1)*cellWidth, (y+1)*cellHeight, text, style)
		}
	}
	return svg.String() + "</svg>\n"
}

func drawRun(svg *strings.Builder, x, y int, text string, style uv.Style) {
	fill, more := ink, ""
	if colour, ok := style.Fg.(ansi.BasicColor); ok {
		fill = palette[colour]
	}
	if style.Attrs&uv.AttrReverse != 0 {
		fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n",
			x, y-cellHeight+5, ansi.StringWidth(text)*cellWidth, cellHeight, fill)
		fill = paper
	}
	if style.Attrs&uv.AttrBold != 0 {
		more += ` font-weight="bold"`
	}
	if style.Attrs&uv.AttrFaint != 0 {
		more += ` opacity=".55"`
	}
	text = strings.TrimRight(text, " ")
	if text != "" {
		fmt.Fprintf(svg, `<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`+"\n",
			x, y, ansi.StringWidth(text)*cellWidth, fill, more, html.EscapeString(text))
	}
}
