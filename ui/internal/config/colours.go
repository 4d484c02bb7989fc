package config

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hpcq/parse/model"
	"hpcq/ui/internal/theme"
)

// noColour leaves a state in the terminal's own.
const noColour = "none"

var coloursByName = map[string]ansi.BasicColor{
	"black": ansi.Black, "bright-black": ansi.BrightBlack,
	"red": ansi.Red, "bright-red": ansi.BrightRed,
	"green": ansi.Green, "bright-green": ansi.BrightGreen,
	"yellow": ansi.Yellow, "bright-yellow": ansi.BrightYellow,
	"blue": ansi.Blue, "bright-blue": ansi.BrightBlue,
	"magenta": ansi.Magenta, "bright-magenta": ansi.BrightMagenta,
	"cyan": ansi.Cyan, "bright-cyan": ansi.BrightCyan,
	"white": ansi.White, "bright-white": ansi.BrightWhite,
}

// StateColours is the default colours with those of the file laid over them.
func (c Config) StateColours() map[model.State]ansi.BasicColor {
	chosen := theme.DefaultColours()
	for stateName, colourName := range c.Colours {
		state, _ := model.ParseState(stateName) // Load has checked it
		if colour, isColour := coloursByName[strings.ToLower(colourName)]; isColour {
			chosen[state] = colour
		} else {
			delete(chosen, state)
		}
	}
	return chosen
}
