// Command picture runs the demo on an emulated terminal and writes it as an SVG. Run it from the project's root.
// With no flags it redraws the README's picture.
package main

import (
	"errors"
	"flag"
	"io"
	"log"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

var (
	columns = flag.Int("columns", 160, "the terminal's width")
	rows    = flag.Int("rows", 45, "the terminal's height")
	isLight = flag.Bool("light", false, "a light terminal")
	keys    = flag.String("keys", "jjjjjjj rest k", `what to type first: letters, "enter", or "rest" to wait`)
	output  = flag.String("o", "docs/demo.svg", "the file to write")
)

func main() {
	flag.Parse()
	colours := dark
	if *isLight {
		colours = light
	}
	screen, err := capture(colours)
	if err == nil {
		err = os.WriteFile(*output, []byte(draw(screen, colours)), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

const (
	betweenKeys = 150 * time.Millisecond
	// The cursor has to rest before the job under it is looked into.
	toSettle = 2500 * time.Millisecond
)

// capture leaves the demo running. It ends by itself when this program lets go of its terminal.
func capture(colours palette) (*vt.SafeEmulator, error) {
	demo := exec.Command("go", "run", ".", "--demo")
	demo.Env = append(os.Environ(), "TERM=xterm-256color", "COLORTERM=truecolor", "LC_ALL=C.UTF-8", "NO_COLOR=",
		"XDG_CONFIG_HOME="+os.DevNull+"-none")
	terminal, err := pty.StartWithSize(demo, &pty.Winsize{Cols: uint16(*columns), Rows: uint16(*rows)})
	if err != nil {
		return nil, err
	}
	screen := vt.NewSafeEmulator(*columns, *rows)
	screen.SetBackgroundColor(colours.paper)
	go func() { _, _ = io.Copy(screen, terminal) }()
	go func() { _, _ = io.Copy(terminal, screen) }()
	deadline := time.Now().Add(5 * time.Minute)
	for !strings.Contains(ansi.Strip(screen.Render()), "1s ago") {
		if time.Now().After(deadline) {
			return nil, errors.New("the demo did not come up")
		}
		time.Sleep(100 * time.Millisecond)
	}
	for key := range strings.FieldsSeq(*keys) {
		if key == "rest" {
			time.Sleep(toSettle)
			continue
		}
		if _, err := terminal.WriteString(strings.ReplaceAll(key, "enter", "\r")); err != nil {
			return nil, err
		}
		time.Sleep(betweenKeys)
	}
	time.Sleep(toSettle)
	return screen, nil
}
