package tui

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/exp/golden"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/theme"
)

func TestScreens(t *testing.T) {
	for name, c := range map[string]struct {
		width, height int
		keys          string
	}{
		"jobs":     {80, 24, ""},
		"smallest": {60, 15, ""},
		"everyone": {160, 45, "a"},
		"why":      {80, 24, "enter"},
		"history":  {120, 24, "2"},
		"nodes":    {120, 24, "3"},
		"map":      {80, 24, "m"},
		"queues":   {120, 15, "4"},
		"users":    {120, 15, "5"},
		"problems": {160, 45, "6"},
		"groups":   {60, 15, "6 tab"},
		"group":    {100, 24, "6 tab j j enter *"},
		"limits":   {80, 24, "7"},
		"edit":     {60, 15, "/long_md enter E 2d tab"},
		"help":     {160, 45, "?"},
	} {
		t.Run(name, func(t *testing.T) {
			var screen string
			withScreen(t, nil, func(d *driver) {
				d.send(tea.WindowSizeMsg{Width: c.width, Height: c.height})
				d.press(c.keys)
				screen = d.text()
			})
			golden.RequireEqual(t, screen)
		})
	}
}

func TestCancelCanBeTakenBack(t *testing.T) {
	for keys, want := range map[string]string{
		"":    "cancelled rerun_later",
		"u":   "held rerun_later",
		"esc": "held rerun_later",
	} {
		withScreen(t, nil, func(d *driver) {
			d.press("/rerun enter x")
			d.sees("cancelling in 3s, u to undo")
			d.pass(2 * time.Second)
			d.sees("cancelling in 1s")
			d.press(keys)
			d.pass(10 * time.Second)
			d.sees(want, "!cancelling")
		})
	}
}

func TestQuitSendsACancelAndControlCDropsIt(t *testing.T) {
	for key, want := range map[string]string{"q": " cancelled", "ctrl+c": " was not cancelled"} {
		withScreen(t, nil, func(d *driver) {
			d.press("/rerun enter")
			id := regexp.MustCompile(`─ (\d+) rerun_later`).FindStringSubmatch(d.text())[1]
			d.press("x " + key)
			if words := d.app.changes.Farewell(); !d.stopped || fmt.Sprint(words) != "["+id+want+"]" {
				t.Errorf("%s: stopped %t, saying %q", key, d.stopped, words)
			}
		})
	}
}

func TestAnArrayAsksAndOffersItsWaitingTasksAlone(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/sweep enter x")
		d.sees("(sweep), 476 tasks, of alice?", "p only the 468 that have not started")
		d.press("enter")
		d.sees("Confirm")
		d.press("p")
		d.sees("8 running, 468 cancelled")
	})
}

func TestCancellingAJobThatAnotherWaitsForAsks(t *testing.T) {
	results := map[string]string{"y": "7302 cancelled", "d": "2 of 2 cancelled", "n": "nothing was changed"}
	for key, want := range results {
		withScreen(t, nil, func(d *driver) {
			d.press("x")
			d.pass(10 * time.Second)
			d.sees("Other jobs wait for this: 7304", "d with what waits for it", "errored fmri_preproc")
			d.press(key)
			d.sees(want)
		})
	}
}

func TestAJobThatStartsWhileTheQuestionIsOpenIsSpared(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/state:pending space sweep enter x")
		d.pass(5 * time.Minute)
		d.press("y")
		d.sees("not cancelled: it has started since it was chosen")
	})
}

func TestSomeoneElsesJobAsksAndShowsTheRefusal(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/user:dave space state:suspended enter x")
		d.sees("everyone", "of dave?")
		d.press("y")
		d.sees("not cancelled", "permission denied", "suspended backfill")
	})
}

func TestBulkGivesAResultForEachJob(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("a /cluster:gridengine space state:errored enter *")
		d.sees("12 marked")
		d.press("x")
		d.sees("Cancel 12 jobs of alice, bob, erin, frank?")
		d.press("y")
		d.sees("1 of 12 cancelled")
		if got := strings.Count(d.text(), "permission denied"); got != 11 {
			t.Errorf("%d refusals on:\n%s", got, d.text())
		}
	})
}

func TestAKeyMissesAJobThatHasJustEnded(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/state:running enter G")
		for !strings.Contains(d.text(), "─ 48109 make_figures") {
			d.press("k")
		}
		for strings.Contains(d.text(), "make_figures") {
			d.pass(100 * time.Millisecond)
		}
		d.press("x")
		d.sees("has just changed; nothing was done", "!cancelling")
	})
}

func TestACountdownLeavesLaterMarksAlone(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("j x j space space")
		d.pass(5 * time.Second)
		d.sees("48120 cancelled", "2 marked")
	})
}

func TestTheCursorFollowsItsJob(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/four_gpus enter esc")
		d.pass(5 * time.Minute)
		d.sees("four_gpus ─")
	})
}

func TestFixes(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("f relative enter")
		d.sees("must start with /")
		d.press("f /scratch/alice enter")
		d.sees("set the working directory to /scratch/alice and clear the error", "$ simulate fix")
		d.press("y /long_md enter f")
		d.sees("lower the time limit to 2d")
		d.press("y")
		d.sees("fixed", "!errored long_md")
		d.press("esc s * f")
		d.sees("never done in bulk", "ask for 1 GPU", "!run without")
	})
}

func TestAFixThatLeavesTheErrorIsNotCalledFixed(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("f enter")
		d.sees("This will clear the error.", "Only another try", "!set the working directory")
		d.press("y")
		d.pass(5 * time.Second)
		d.sees("7302 not fixed")
	})
}

func TestAPreviewNamesTheKeyToTheFullDiagnosis(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/48081 enter")
		d.sees("Press enter: its full diagnosis")
	})
}

func TestEditForm(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/long_md enter E enter")
		d.sees("Edit 48124", "stuck: queue cpu allows 2d", "!after", "!Confirm")
		d.press("3 enter")
		d.sees("write a time such as", "!Confirm")
		d.press("d")
		d.sees("after ▲ stuck: queue cpu allows 2d per job, and this job asks for 3d")
		d.press("tab tab tab tab bigmem")
		d.sees("after ● starts")
		d.press("enter")
		d.sees("time 5d → 3d, queue cpu → bigmem", "After: starts")
		d.press("y")
		d.sees("48124 changed", "!errored long_md")
		d.press("esc /tracto enter E")
		d.sees("cannot edit 7327: it has started")
	})
}

func TestHoldReleaseAndRequeue(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/four_gpus enter p")
		d.sees("held four_gpus")
		d.press("p")
		d.sees("released")
		d.press("esc /tracto enter p")
		d.sees("a hold only keeps a job from starting")
		d.press("R")
		d.sees("starts again from the beginning")
	})
}

func TestReadOnlyOffersAndAllowsNothing(t *testing.T) {
	withScreen(t, func(o *scheduler.Options, _ *Options) { o.ReadOnly = true }, func(d *driver) {
		d.sees("!x cancel", "!Press f")
		for _, key := range []string{"x", "f", "p"} {
			d.press(key)
			d.sees("read-only", "!cancelling", "!Confirm")
			d.pass(3 * time.Second)
		}
	})
}

func TestOutputIsFollowedAndSearched(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/unet enter enter tab tab")
		d.sees("stdout, following", "epoch 1152 [##########] loss", "!epoch 1155")
		d.pass(40 * time.Second)
		d.sees("epoch 1155 [##########] loss")
		d.press("/epoch space 777 space enter")
		d.sees("▌ epoch 777 [", "!following")
		d.press("s")
		d.sees("stderr", "The file is empty")
		d.press("tab")
		d.sees("#SBATCH --job-name=train_unet")
	})
}

func TestAJobThatEndsIsAnnouncedOnce(t *testing.T) {
	withScreen(t, func(_ *scheduler.Options, options *Options) { options.Config.Bell = true }, func(d *driver) {
		d.pass(20 * time.Second)
		if d.raw != "" {
			t.Errorf("%q before any job changed", d.raw)
		}
		d.pass(30 * time.Second)
		d.sees("make_figures completed")
		if d.raw != "\a" || !strings.HasPrefix(d.app.View().WindowTitle, "hpcq: 4 errored") {
			t.Errorf("sent %q, with the title %q", d.raw, d.app.View().WindowTitle)
		}
	})
}

func TestALoginPromptHidesWhatItShould(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		answer := make(chan string, 1)
		d.press("j")
		prompt := model.Prompt{Host: "alice@far", Notice: "Duo \x1b[2J", Text: "Passcode:", Secret: true}
		d.send(loginMsg{prompt, answer})
		d.pressEvery(keyInterval, "x enter") // meant for the table
		d.pass(time.Second)
		d.press("enter hunter2")
		d.sees("Log in as alice@far", "Duo ␛[2J", "Passcode:", "!hunter2")
		d.press("enter")
		if <-answer != "hunter2" {
			t.Error("the answer was changed")
		}
	})
}

func TestFiveThousandNodesFitOnTheMap(t *testing.T) {
	withScreen(t, saved("PARTITION STATE NODELIST\ncpu alloc n[1-4999]\ncpu down n5000\n"), func(d *driver) {
		d.send(tea.WindowSizeMsg{Width: 160, Height: 45})
		d.press("m")
		if cells := strings.Count(d.text(), "█"); cells < 4999 || !strings.Contains(d.text(), "█@") {
			t.Errorf("%d cells on:\n%s", cells, d.text())
		}
	})
}

func saved(text string) func(*scheduler.Options, *Options) {
	return func(fleet *scheduler.Options, options *Options) {
		*fleet, options.Saved = scheduler.Options{Saved: strings.NewReader(text), SavedName: "file"}, true
	}
}

func TestAnyKeysAtAnySizeStayOnTheScreen(t *testing.T) {
	pbs, err := os.ReadFile("../../../testdata/openpbs/qstat-x-f-w.txt")
	if err != nil {
		t.Fatal(err)
	}
	keys := strings.Fields(`enter enter esc esc tab right left space j j k G g x u f p R * / s o O a y m
		1 1 2 3 4 5 r ? n N d d w i L H S M`)
	ascii := func(_ *scheduler.Options, o *Options) {
		o.Theme = theme.New(theme.Options{Styled: true, ASCII: true, Colours: theme.DefaultColours()})
	}
	empty := saved("JOBID ST NODELIST(REASON)\n")
	for i, setUp := range []func(*scheduler.Options, *Options){nil, ascii, saved(string(pbs)), empty} {
		withScreen(t, setUp, func(d *driver) {
			random := rand.New(rand.NewPCG(uint64(i), 9))
			for step := range 500 {
				if step%10 == 0 {
					d.send(tea.WindowSizeMsg{Width: 30 + random.IntN(200), Height: 8 + random.IntN(50)})
					d.pass(time.Second)
					d.send(tea.MouseClickMsg{X: random.IntN(100), Y: random.IntN(20), Button: tea.MouseLeft})
				}
				d.press(keys[random.IntN(len(keys))])
				lines, canvas := strings.Split(d.text(), "\n"), d.app.canvas
				for _, line := range lines {
					overflows := ansi.StringWidth(line) > canvas.Width || len(lines) > canvas.Height
					notASCII := i == 1 && len(line) != ansi.StringWidth(line)
					if overflows || notASCII {
						t.Fatalf("at %d×%d, step %d:\n%s", canvas.Width, canvas.Height, step, d.text())
					}
				}
			}
		})
	}
}
