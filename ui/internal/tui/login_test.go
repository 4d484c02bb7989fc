package tui

import (
	"errors"
	"os/exec"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/crypto/ssh"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/tui/part"
)

func (d *driver) askForPassword() chan string {
	answer := make(chan string, 1)
	d.send(loginMsg{model.Prompt{Host: "alice@far", Text: "Password:", Secret: true}, answer})
	return answer
}

func (d *driver) answersWith(answer chan string, password string) {
	d.t.Helper()
	d.press(password + " enter")
	if len(answer) == 0 {
		d.t.Fatalf("nothing was sent:\n%s", d.text())
	}
	if got := <-answer; got != password {
		d.t.Errorf("%q was sent, want %q", got, password)
	}
}

func TestKeysForTheListNeverAnswerAPromptThatWasNotAskedFor(t *testing.T) {
	browsing := strings.Repeat("j k ", 8) + "enter esc"
	for name, meddle := range map[string]func(*driver){
		"steady keys":       func(d *driver) { d.pressEvery(400*time.Millisecond, browsing) },
		"slow keys":         func(d *driver) { d.pressEvery(3*time.Second, "j k j") },
		"keys after a rest": func(d *driver) { d.pass(time.Hour); d.pressEvery(keyInterval, "j enter j enter") },
		"a paste":           func(d *driver) { d.pass(time.Minute); d.send(tea.PasteMsg{Content: "text"}) },
	} {
		t.Run(name, func(t *testing.T) {
			withScreen(t, nil, func(d *driver) {
				answer := d.askForPassword()
				meddle(d)
				d.sees("press enter to answer", "ignored")
				d.pass(typingPause)
				d.press("enter")
				d.sees("enter to send", "!ignored")
				d.answersWith(answer, "hunter2")
			})
		})
	}
}

func TestAPlainRefreshDoesNotAskForALogin(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		d.send(tea.KeyPressMsg{Code: 'r', Text: "r"})
		d.askForPassword()
		d.sees("press enter to answer")
	})
}

func TestTheNextRoundOfALoginNeedsNoOpening(t *testing.T) {
	withScreen(t, nil, func(d *driver) {
		first := d.askForPassword()
		d.pass(typingPause)
		d.press("enter hunter2")
		d.send(tea.KeyPressMsg{Code: tea.KeyEnter})
		<-first
		d.answersWith(d.askForPassword(), "123456")
	})
}

func TestAProgramThatNeverRanDidNotEndBadly(t *testing.T) {
	for want, err := range map[string]error{
		"$PAGER could not start: could not start": scheduler.ErrNotStarted,
		"$PAGER could not start: exec":            exec.Command("no-such-pager").Run(),
		"$PAGER: a command was not found":         exec.Command("sh", "-c", "exit 127").Run(),
		"$PAGER ended badly: cut off":             errors.New("cut off"),
		"":                                        &ssh.ExitError{},
	} {
		notice, _ := programEndedMsg{name: "$PAGER", err: err}.complaint().(part.Notice)
		if !strings.HasPrefix(notice.Text, want) || want == "" && notice.Text != "" {
			t.Errorf("%v gave %q, want %q", err, notice.Text, want)
		}
	}
}
