package config

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestAUsersKeyWinsOverTheSites(t *testing.T) {
	site := filepath.Join(t.TempDir(), "site.toml")
	user := filepath.Join(t.TempDir(), "user.toml")
	for file, text := range map[string]string{
		site: "[keys]\ncancel = ['D', 'K']\nfix = ['F']\nhold = ['H']",
		user: "[keys]\nmark = ['D']\nhold = ['z']",
	} {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c, err := Load(site, user, []string{"cancel", "fix", "hold", "mark"})
	const want = "map[cancel:[K] fix:[F] hold:[z] mark:[D]]"
	if got := fmt.Sprint(c.Keys); err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
	const wantApart = "map[hold:[z] mark:[D]] map[cancel:[D K] fix:[F]]"
	if got := fmt.Sprint(c.UsersKeys(), c.SitesKeys()); got != wantApart {
		t.Errorf("got %s; want %s", got, wantApart)
	}
}
