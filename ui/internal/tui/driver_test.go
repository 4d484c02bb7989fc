package tui

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"hpcq/scheduler"
	"hpcq/ui/internal/theme"
)

func TestMain(m *testing.M) {
	time.Local = time.UTC
	os.Exit(m.Run())
}

// driver runs the screen as Bubble Tea would, on a simulated clock.
type driver struct {
	t *testing.T

	mu      sync.Mutex
	app     *app
	screen  string
	raw     string // what was sent to the terminal past the screen
	stopped bool

	clipboard string
}

func colourful() theme.Theme {
	return theme.New(theme.Options{Styled: true, Colours: theme.DefaultColours()})
}

// withScreen opens the demo at 80×24. setUp may change the options first.
func withScreen(t *testing.T, setUp func(*scheduler.Options, *Options), story func(*driver)) {
	synctest.Test(t, func(t *testing.T) {
		fleetOptions, options := scheduler.Options{Demo: true}, Options{Theme: colourful()}
		options.Config.FoldWorkflows = true
		if setUp != nil {
			setUp(&fleetOptions, &options)
		}
		fleet := scheduler.Open(fleetOptions)
		if options.Saved {
			fleet.Clusters(t.Context()) // the command reads saved output before it opens the screen
		}
		a, err := newApp(t.Context(), fleet, options)
		if err != nil {
			t.Fatal(err)
		}
		d := &driver{t: t, app: a}
		t.Cleanup(func() {
			d.deliver(tea.QuitMsg{})
			time.Sleep(time.Minute) // lets the timers run out
		})
		d.run(a.Init())
		d.send(tea.WindowSizeMsg{Width: 80, Height: 24})
		d.pass(1500 * time.Millisecond)
		story(d)
	})
}

func (d *driver) run(cmd tea.Cmd) {
	if cmd != nil {
		go func() { d.deliver(cmd()) }()
	}
}

func (d *driver) deliver(msg tea.Msg) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch msg := msg.(type) {
	case tea.BatchMsg:
		for _, cmd := range msg {
			d.run(cmd)
		}
	case tea.QuitMsg:
		d.stopped = true
	case tea.RawMsg:
		d.raw += fmt.Sprint(msg.Msg)
	default:
		if reflect.TypeOf(msg) == reflect.TypeOf(tea.SetClipboard("")()) { // the type is not exported
			d.clipboard = fmt.Sprint(msg)
		}
		if !d.stopped {
			_, cmd := d.app.Update(msg)
			d.screen = d.app.View().Content
			d.run(cmd)
		}
	}
}

func (d *driver) send(msg tea.Msg) {
	d.deliver(msg)
	synctest.Wait()
}

// pass lets simulated time go by.
func (d *driver) pass(span time.Duration) {
	d.text() // taking the lock orders what the test has read before what the timers will write
	time.Sleep(span)
	synctest.Wait()
}

var namedKeys = map[string]tea.KeyPressMsg{
	"enter":  {Code: tea.KeyEnter},
	"esc":    {Code: tea.KeyEscape},
	"tab":    {Code: tea.KeyTab},
	"right":  {Code: tea.KeyRight},
	"left":   {Code: tea.KeyLeft},
	"pgdown": {Code: tea.KeyPgDown},
	"space":  {Code: tea.KeySpace, Text: " "},
	"ctrl+c": {Code: 'c', Mod: tea.ModCtrl},
}

// A fast typist leaves this long between keys, and looks this much longer at a dialog.
const keyInterval, glance = 100 * time.Millisecond, 200 * time.Millisecond

// keysOf reads a word that is either the name of a key or letters to type.
func keysOf(word string) []tea.KeyPressMsg {
	if key, named := namedKeys[word]; named {
		return []tea.KeyPressMsg{key}
	}
	var letters []tea.KeyPressMsg
	for _, letter := range word {
		letters = append(letters, tea.KeyPressMsg{Code: letter, Text: string(letter)})
	}
	return letters
}

// press types the words of a script as a person would, so simulated time goes by.
func (d *driver) press(script string) {
	for word := range strings.FieldsSeq(script) {
		if d.dialogIsOpen() {
			d.pass(glance)
		}
		d.pressEvery(keyInterval, word)
	}
}

// pressEvery types the words of a script at an even pace, without looking.
func (d *driver) pressEvery(interval time.Duration, script string) {
	for word := range strings.FieldsSeq(script) {
		for _, key := range keysOf(word) {
			d.send(key)
			d.pass(interval)
		}
	}
}

// paste sends text as a terminal does that does not mark a paste: as keys, with no time between them.
func (d *driver) paste(text string) {
	names := map[rune]string{'\n': "enter", '\t': "tab", ' ': "space"}
	for _, letter := range text {
		d.send(keysOf(cmp.Or(names[letter], string(letter)))[0])
	}
}

func (d *driver) dialogIsOpen() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.app.dialogs.IsOpen()
}

func (d *driver) text() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return ansi.Strip(d.screen)
}

// sees checks for each phrase, or for its absence if it starts with "!". Runs of spaces count as one,
// and the sides of frames as spaces.
func (d *driver) sees(phrases ...string) {
	d.t.Helper()
	screen := strings.Join(strings.Fields(strings.ReplaceAll(d.text(), "│", " ")), " ")
	for _, phrase := range phrases {
		if wanted, absent := strings.CutPrefix(phrase, "!"); strings.Contains(screen, wanted) == absent {
			d.t.Fatalf("expected %q on:\n%s", phrase, d.text())
		}
	}
}
