package tui

import (
	"fmt"
	"image/color"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"hpcq/scheduler"
	"hpcq/ui/internal/theme"
)

var jobRow = regexp.MustCompile(`(?m)^│.* (slurm|GE) +\S [a-z]+ `)

func TestFramesCostNoJobsAt80By24(t *testing.T) {
	// What the release before the frames showed, in the demo.
	for keys, before := range map[string]int{"": 12, "a": 11, "a /": 16, "a /e enter": 12, "y": 12} {
		withScreen(t, nil, func(d *driver) {
			d.press(keys)
			d.pass(time.Second)
			if shown := len(jobRow.FindAllString(d.text(), -1)); shown < before {
				t.Errorf("after %q there are %d jobs, and there were %d:\n%s", keys, shown, before, d.text())
			}
		})
	}
}

func TestFramesAreWholeAtEverySize(t *testing.T) {
	sizes := [][2]int{{72, 20}, {80, 24}, {81, 60}, {119, 31}, {160, 45}, {209, 33}, {210, 24}, {211, 32}, {250, 70}}
	withScreen(t, nil, func(d *driver) {
		for _, keys := range []string{"", "jjjjjj", "enter", "? ", "esc 2", "3", "m", "4", "5", "1 a"} {
			d.press(keys)
			for _, size := range sizes {
				d.send(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
				if flaw := flawInFrames(d.text(), size[0], size[1]); flaw != "" {
					t.Fatalf("after %q at %v, %s:\n%s", keys, size, flaw, d.text())
				}
			}
		}
	})
}

func flawInFrames(screen string, width, height int) string {
	lines := strings.Split(screen, "\n")
	if len(lines) != height || !strings.Contains(screen, "╭") || !strings.Contains(screen, "╯") {
		return "the frames do not fill the screen"
	}
	isFramed, isClosed := regexp.MustCompile(`^[╭│├╰]`), regexp.MustCompile(`[╮│┤╯]$`)
	for i, line := range lines {
		if isFramed.MatchString(line) && (!isClosed.MatchString(line) || ansi.StringWidth(line) != width) {
			return fmt.Sprintf("line %d does not end at the edge", i)
		}
	}
	return ""
}

func TestASCIIHasNothingElseInAnyView(t *testing.T) {
	ascii := func(_ *scheduler.Options, options *Options) { options.Theme = theme.New(theme.Options{ASCII: true}) }
	notASCII := regexp.MustCompile(`[^\n -~]`)
	withScreen(t, ascii, func(d *driver) {
		d.send(tea.WindowSizeMsg{Width: 250, Height: 70})
		for _, keys := range []string{"", "jjjjjj", "j", "j", "enter", "?", "esc 2", "3", "m", "4", "5"} {
			d.press(keys)
			d.pass(2 * time.Second)
			if found := notASCII.FindString(d.text()); found != "" {
				t.Fatalf("after %q there is %q on:\n%s", keys, found, d.text())
			}
		}
	})
}

func TestSpareRoomShowsTheClusterAndItsAge(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.sees("!─ Cluster")
		d.send(tea.WindowSizeMsg{Width: 250, Height: 70})
		d.sees("─ Cluster · as of 00:00", "28/32 7/8", "cn17 ✗ down", "gpu07 △ drained", "cn01 ━━━━━━━━ 64/64")
	})
}

// styledLine is the first line of the screen that has a phrase, with its styles.
func (d *driver) styledLine(phrase string) string {
	d.t.Helper()
	at, _ := d.find(phrase)
	d.mu.Lock()
	defer d.mu.Unlock()
	return strings.Split(d.screen, "\n")[at]
}

func TestTheCursorRowSuitsTheBackground(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		const reversed = "\x1b[7m"
		if line := d.styledLine("▌"); !strings.Contains(line, reversed) {
			t.Errorf("with no background known: %q", line)
		}
		bands := map[color.Gray16]string{color.Black: "48;2;30;30;30", color.White: "48;2;226;226;226"}
		for background, band := range bands {
			d.send(tea.BackgroundColorMsg{Color: background})
			if line := d.styledLine("▌"); !strings.Contains(line, band) || strings.Contains(line, reversed) {
				t.Errorf("on %v: %q", background, line)
			}
		}
	})
}

func TestOnlyATerminalWithShadesIsAskedForItsBackground(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		for profile, want := range map[colorprofile.Profile]bool{
			colorprofile.ASCII: false, colorprofile.ANSI: false, colorprofile.ANSI256: true,
		} {
			if asks := d.app.route(tea.ColorProfileMsg{Profile: profile}) != nil; asks != want {
				t.Errorf("%v: asks %t", profile, asks)
			}
		}
	})
}

func TestMatchedLettersAreMarked(t *testing.T) {
	marked := regexp.MustCompile("\x1b\\[1;4;35m([^\x1b]+)")
	for filter, want := range map[string]string{
		"UNET": "unet", "tunt": "t un t", "8106": "8106", "queue:gpu": "", "!name:embed": "",
	} {
		withScreen(t, nil, func(d *driver) {
			d.press("/" + filter)
			var runs []string
			for _, match := range marked.FindAllStringSubmatch(d.styledLine("train_unet"), -1) {
				runs = append(runs, match[1])
			}
			if got := strings.Join(runs, " "); got != want {
				t.Errorf("%s marks %q, not %q", filter, got, want)
			}
		})
	}
}

func TestANarrowerTableKeepsTheUseOfCPUs(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.send(tea.WindowSizeMsg{Width: 100, Height: 30})
		d.pass(time.Minute)
		row := ansi.Strip(d.styledLine("train_unet"))
		if !strings.Contains(row, "cpu") || strings.Contains(row, "mem") {
			t.Errorf("got %q", row)
		}
	})
}
