package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAKeyIsReadAsPeopleWriteIt(t *testing.T) {
	for want, spellings := range map[string][]string{
		"ctrl+x":          {"ctrl+x", "Ctrl-X", "CTRL+X", "Control-x", "C-x", "^X", "Ctrl X"},
		"alt+x":           {"Alt-X", "M-x"},
		"ctrl+alt+delete": {"Alt+Ctrl+Del"},
		"ctrl+-":          {"Ctrl--"},
		"shift+tab":       {"Shift-Tab"},
		"X":               {"X", "shift+x", "Shift-X"},
		"x":               {"x"},
		"^":               {"^"},
		"-":               {"-"},
		"é":               {"é"},
		"1":               {"1"},
		"space":           {" ", "Space"},
		"enter":           {"Enter", "Return"},
		"esc":             {"ESC", "Escape"},
		"pgdown":          {"PgDn", "Page Down", "page_down"},
		"f5":              {"F5"},
		"":                {"", "gg", "ctrl+", "ctrl+xy", "shift+1", "f99", "\t"},
	} {
		for _, written := range spellings {
			if got := spellKey(written); got != want {
				t.Errorf("%q: got %q, want %q", written, got, want)
			}
		}
	}
}

func loadKeys(t *testing.T, sites, users string) Config {
	t.Helper()
	site := filepath.Join(t.TempDir(), "site.toml")
	user := filepath.Join(t.TempDir(), "user.toml")
	for file, text := range map[string]string{site: sites, user: users} {
		if err := os.WriteFile(file, []byte("[keys]\n"+text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c, err := Load(site, user, []string{"cancel", "hold", "quit"})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAUsersKeyWinsHoweverItIsSpelled(t *testing.T) {
	c := loadKeys(t, "cancel = ['^X', 'K']", "hold = ['Ctrl-X']\nquit = []")
	const want = "map[cancel:[K] hold:[ctrl+x] quit:[]] []"
	if got := fmt.Sprint(c.Keys, c.DeadKeys()); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAKeyThatCannotBePressedIsToldAndTheFileOpens(t *testing.T) {
	for keys, want := range map[string]string{
		"cancel = ['dd']\nquit = ['ctrl+c']":     `cancel cannot have the key "dd", since no key has that name`,
		"cancel = ['Ctrl-C']":                    `"ctrl+c", since it always quits`,
		"cancel = ['ctrl+m']":                    "as enter",
		"cancel = ['Ctrl-X']\nhold = ['ctrl+x']": `cancel cannot have the key "Ctrl-X", since it is also given to hold`,
	} {
		dead := loadKeys(t, "", keys).DeadKeys()
		if len(dead) != 1 || !strings.Contains(dead[0], want) {
			t.Errorf("%s: got %q, want %s", keys, dead, want)
		}
	}
}

func TestAnActionThatFewTerminalsCanReachIsTold(t *testing.T) {
	for keys, want := range map[string]bool{
		"'ctrl+1'": true, "'ctrl+shift+x'": true, "'shift+enter'": true, "'super+x'": true,
		"'ctrl+1', 'H'": false, "'ctrl+x'": false, "'ctrl+up'": false, "'shift+tab'": false, "'alt+1'": false,
	} {
		told := fmt.Sprint(loadKeys(t, "", "cancel = ["+keys+"]").DeadKeys())
		if strings.Contains(told, "many terminals cannot send") != want {
			t.Errorf("%s: got %s", keys, told)
		}
	}
}
