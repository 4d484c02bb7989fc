package tui

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/tui/dialog"
	"hpcq/ui/internal/tui/part"
)

// scriptPace is how far apart the manual tells a script to send keys.
const scriptPace = 300 * time.Millisecond

// seesNoAction checks that nothing was started, sent, marked or left, now or once a countdown would have ended.
func (d *driver) seesNoAction() {
	d.t.Helper()
	for range 2 {
		d.pass(time.Second)
		d.sees("!cancelling", "!■", "!sent ", "!looking for", "!─ Fix")
		if d.stopped || d.app.gate.rhythm.away {
			d.t.Fatalf("the screen was left:\n%s", d.text())
		}
		d.pass(5 * time.Second)
	}
	const cancelledFromTheStart = "48114"
	for _, job := range d.app.polls.poll.Index.Jobs {
		if job.State == model.Cancelled && job.ID != cancelledFromTheStart {
			d.t.Fatalf("%s was cancelled", job.ID)
		}
	}
}

func TestPastedTextNeverActs(t *testing.T) {
	texts := []string{
		"du *.xyz", "cp *.xyz analysis/", "xy", "x\n", "ps\ny\n", "Ry", "fy", "qstat", "yes", "top", "echo",
		"*xy", " x", "jjx", "/sweep\nx\ny\n", "\nx", "\txy", "é*x",
	}
	for _, before := range []string{"", "/four_gpus enter", "/four_gpus enter enter"} {
		for _, text := range texts {
			withScreen(t, nil, func(d *driver) {
				d.press(before)
				d.paste(text)
				d.sees("ignored keys")
				d.seesNoAction()
				d.sees("!Confirm", "!held four_gpus")
			})
		}
	}
}

func TestAnyTextInAnyPiecesNeverActs(t *testing.T) {
	const letters = "xxxyyppRfqted** \n\n\t/jk12u?n"
	for seed := range uint64(60) {
		withScreen(t, nil, func(d *driver) {
			random := rand.New(rand.NewPCG(seed, 4))
			d.press([]string{"", "enter", "/", "?", "/sweep enter x"}[seed%5])
			d.pass(time.Second)
			lastAction := d.app.gate.acted
			for range 4 {
				for range 2 + random.IntN(8) {
					d.pass(time.Duration(random.IntN(30)) * time.Millisecond)
					d.paste(string(letters[random.IntN(len(letters))]))
				}
				d.pass(time.Duration(random.IntN(400)) * time.Millisecond)
			}
			d.seesNoAction()
			if d.app.gate.acted != lastAction {
				t.Errorf("seed %d: a key acted", seed)
			}
		})
	}
}

func TestTheLastPieceOfAPasteMayComeLate(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("j")
		d.paste("cd linu")
		d.pass(150 * time.Millisecond)
		d.paste("x")
		d.seesNoAction()
	})
}

func TestPastedTextLeavesAQuestionOpen(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/sweep enter x")
		for _, text := range []string{"yes", "y\n", "\ny", "pwd", "no"} {
			d.pass(time.Second)
			d.paste(text)
			d.pass(time.Second)
			d.sees("Confirm", "ignored keys")
		}
		d.send(tea.PasteMsg{Content: "y"})
		d.sees("Confirm", "ignored pasted text")
		d.press("p")
		d.sees("468 cancelled", "!ignored")
	})
}

func TestAnEntryTakesTheFirstLineOfAPaste(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/")
		d.paste("rerun\nmore 2\nx")
		d.sees("filter rerun · 1 row", "ignored keys")
		d.seesNoAction()
		d.press("esc")
		d.paste("/unet\n\n\t")
		d.sees("train_unet", "[Details]", "!ignored")
	})
	withScreen(t, nil, func(d *driver) {
		d.press("f")
		d.paste("/scratch/alice\ny")
		d.pass(time.Second)
		d.sees("Confirm", "set the working directory", "ignored keys")
	})
}

func TestALongPasteDoesNotAnswerALoginThatInterruptsIt(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		answer := make(chan string, 1)
		d.paste("j")
		d.send(loginMsg{model.Prompt{Host: "alice@far", Text: "Passcode:"}, answer})
		d.pressEvery(10*time.Millisecond, strings.Repeat("text enter ", 20))
		d.sees("Passcode:", "!text enter", "ignored")
		if len(answer) > 0 {
			t.Errorf("%q was sent", <-answer)
		}
	})
}

func TestPastedTextDoesNotSendACancelEarly(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("/rerun enter x")
		d.paste("qstat")
		d.pass(time.Second)
		d.sees("cancelling in 2s", "ignored keys")
	})
}

func TestACancelIsTakenBackHoweverHastily(t *testing.T) {
	for _, script := range []string{"uuu", "xu", "esc esc"} {
		withScreen(t, nil, func(d *driver) {
			d.press("/rerun enter x")
			d.pressEvery(0, script)
			d.sees("was not cancelled")
			d.seesNoAction()
		})
	}
}

func TestAKeyThatIsHeldDownScrolls(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.press("a w")
		d.pass(5 * time.Second)
		d.pressEvery(15*time.Millisecond, strings.Repeat("j", 30)+"kkk")
		d.sees("28 of", "!ignored")
		d.pass(keyInterval)
		d.press("space")
		d.sees("1 marked")
	})
}

func TestANewQuestionIsDeafForAMoment(t *testing.T) {
	for pace, phrases := range map[time.Duration][]string{
		keyInterval: {"Confirm", "ignored a key"},
		scriptPace:  {"476 cancelled", "!ignored"},
	} {
		withScreen(t, nil, func(d *driver) {
			d.press("/sweep enter")
			d.pressEvery(pace, "x y")
			d.sees(phrases...)
		})
	}
}

// ask opens a question, and returns where its yes is recorded.
func (d *driver) ask(paragraphs ...string) *bool {
	answered := new(bool)
	yes := dialog.Answer{Key: "y", Label: "yes", Chosen: func(part.State) part.Request {
		*answered = true
		return nil
	}}
	question := &dialog.Question{
		Heading: dialog.Heading{Title: "Confirm", Paragraphs: paragraphs},
		Details: strings.Fields("a b c d e f g h"),
		Answers: []dialog.Answer{yes},
	}
	d.request(part.Ask{Dialog: question})
	return answered
}

// request has the root carry something out, as if a task had asked for it.
func (d *driver) request(request part.Request) {
	d.send(part.Do(func(context.Context) part.Finish { return part.Always(request) }).Run(d.t.Context()))
}

func TestAQuestionThatComesLateOrWaitsItsTurnIsDeafToo(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		first, second := d.ask("First?"), d.ask("Second?")
		d.pass(200 * time.Millisecond)
		d.pressEvery(keyInterval, "y")
		d.sees("First?", "ignored a key")
		d.pressEvery(keyInterval, "y y")
		d.sees("Second?", "ignored a key")
		if !*first || *second {
			t.Errorf("answered: the first %t, the second %t", *first, *second)
		}
	})
}

func TestNothingActsInAWindowTooSmallToDraw(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.send(tea.WindowSizeMsg{Width: 30, Height: 8})
		d.pressEvery(time.Second, "* x y")
		d.sees("Keys are ignored")
		d.send(tea.WindowSizeMsg{Width: 80, Height: 24})
		d.seesNoAction()

		d.press("/sweep enter x")
		d.send(tea.WindowSizeMsg{Width: 80, Height: 9})
		d.pass(time.Second)
		d.press("y")
		d.seesNoAction()
		d.press("n q")
		if !d.stopped {
			t.Error("there was no way out")
		}
	})
}

func TestAQuestionIsAnsweredOnlyWhenAllOfItIsShown(t *testing.T) {
	paragraphs := strings.Fields("one? two. three. four. five. six. seven. eight. nine.")
	for height := minHeight; height < 20; height++ {
		withScreen(t, nil, func(d *driver) {
			d.send(tea.WindowSizeMsg{Width: 60, Height: height})
			d.press("?")
			answered := d.ask(paragraphs...)
			d.paste("text")
			d.pass(time.Second)
			fits := height >= 13
			if fits {
				d.sees(strings.Join(paragraphs, " "), "y yes", "ignored keys")
			} else {
				d.sees("does not fit", "!y yes")
			}
			d.press("y")
			if *answered != fits {
				t.Errorf("in %d lines, answered is %t", height, *answered)
			}
		})
	}
}

func TestANoticeLeavesTheRowUnderTheCursorInSight(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.send(tea.WindowSizeMsg{Width: 60, Height: minHeight})
		d.paste("text")
		d.request(part.Warn(strings.Repeat("a long notice ", 20)))
		d.send(pollMsg{update: scheduler.Update{Snapshots: failed(d.app.polls.snapshots)}})
		d.sees("▌ 7302")
	})
}

func failed(snapshots []scheduler.Snapshot) []scheduler.Snapshot {
	var copies []scheduler.Snapshot
	for _, snapshot := range snapshots {
		snapshot.Err = context.DeadlineExceeded
		copies = append(copies, snapshot)
	}
	return copies
}

func TestAKeyMissesRowsThatCameAfterIt(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		update, poll := scheduler.Update{Snapshots: d.app.polls.snapshots}, d.app.polls.poll
		d.send(pollMsg{update: update, poll: part.NewPoll(nil)})
		d.pass(time.Second)
		d.send(pollMsg{update: update, poll: part.NewPoll(nil)})
		d.pressEvery(burstGap/2, "x")
		d.send(pollMsg{update: update, poll: poll})
		d.pass(keyInterval)
		d.sees("not on the screen yet", "!cancelling")
	})
}

func TestTheWheelDropsAKeyThatIsHeld(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.paste("x")
		d.send(tea.MouseWheelMsg{Button: tea.MouseWheelDown})
		d.seesNoAction()
	})
}

func TestKeysThatWaitedForTheTerminalDoNotAct(t *testing.T) {
	for _, back := range []tea.Msg{programEndedMsg{}, tea.ResumeMsg{}} {
		withScreen(t, nil, func(d *driver) {
			d.press("/unet enter e")
			d.pass(time.Minute)
			d.press("x") // it may be read before the news that the terminal is back
			d.send(back)
			d.press("q")
			d.sees("ignored keys")
			d.seesNoAction()
			d.press("x")
			d.sees("cancelling")
		})
	}
}

func TestTimeSpentDrawingIsNoPauseBetweenKeys(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		name                   string
		first                  string
		busyFrom, busyTo, next time.Duration
		alone                  bool
	}{
		{"a person", "j", 0, 5 * ms, 100 * ms, true},
		{"a person, after an esc that was read late", "esc", 0, 5 * ms, 45 * ms, true},
		{"keys bunched behind an esc", "esc", 0, 5 * ms, 5 * ms, false},
		{"a paste with a slow frame in it", "j", 0, 150 * ms, 151 * ms, false},
		{"a person, during a slow frame", "j", 900 * ms, 950 * ms, 951 * ms, true},
		{"a key that waited out a stall", "j", 900 * ms, 3000 * ms, 3001 * ms, false},
	} {
		var r rhythm
		start := time.Unix(1e9, 0)
		r.hear(keysOf(c.first)[0], start)
		r.wasBusy(start.Add(c.busyFrom), start.Add(c.busyTo))
		r.hear(keysOf("x")[0], start.Add(c.next))
		if got := r.quietBefore(start.Add(c.next)); got != c.alone {
			t.Errorf("%s: alone is %t", c.name, got)
		}
	}
}

func TestAResizeThatSendsNoSignalIsNoticedByTheNextKey(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		resize := func(width, height int) {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.app.terminalSize = func() (int, int, error) { return width, height, nil }
		}
		answered := d.ask("Sure?")
		d.pass(time.Second)
		resize(30, 6)
		d.press("y y")
		resize(80, 24)
		d.press("y")
		d.sees("Sure?", "the window had changed size")
		if *answered {
			t.Fatal("a question that could not be read was answered")
		}
		d.pass(time.Second)
		d.press("y")
		if !*answered {
			t.Error("it cannot be answered in the larger window")
		}
	})
}
