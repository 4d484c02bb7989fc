package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// loadWithShut takes all rights from one path in a home that has a config file. The site's file sets read_only.
func loadWithShut(t *testing.T, path string) (Config, error) {
	if os.Geteuid() == 0 {
		t.Skip("root reads every file")
	}
	root := t.TempDir()
	site := filepath.Join(root, "site.toml")
	user := filepath.Join(root, "home/.config/hpcq/config.toml")
	for _, err := range []error{
		os.MkdirAll(filepath.Dir(user), 0o700),
		os.WriteFile(site, []byte("read_only = true"), 0o600),
		os.WriteFile(user, []byte("bell = true"), 0o600),
		os.Chmod(filepath.Join(root, path), 0),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Cleanup(func() { _ = os.Chmod(filepath.Join(root, path), 0o700) })
	return Load(site, user, nil)
}

func TestAHomeThatCannotBeEnteredGivesAWarningAndTheSitesSettings(t *testing.T) {
	for _, folder := range []string{"home", "home/.config"} {
		c, err := loadWithShut(t, folder)
		if err != nil || !c.ReadOnly || c.Bell || !strings.Contains(c.Unread(), folder+" cannot be entered") {
			t.Errorf("%s: got %+v, %v", folder, c, err)
		}
	}
}

func TestAConfigFileThatCannotBeReadIsRefused(t *testing.T) {
	for _, path := range []string{"home/.config/hpcq", "home/.config/hpcq/config.toml"} {
		if _, err := loadWithShut(t, path); !strings.Contains(fmt.Sprint(err), "make that config file readable") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestAHomeThatIsNoFolderGivesAWarning(t *testing.T) {
	c, err := Load("", os.DevNull+"/.config/hpcq/config.toml", nil)
	if err != nil || !strings.HasPrefix(c.Unread(), os.DevNull+" cannot be entered") {
		t.Errorf("got %q, %v", c.Unread(), err)
	}
}
