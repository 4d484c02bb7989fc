package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"

	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/textfile"
)

const maxFileSize = 1 << 20

// UserFile is where the user's settings are, on macOS too.
func UserFile() string {
	folder := os.Getenv("XDG_CONFIG_HOME")
	if folder == "" {
		home, _ := os.UserHomeDir()
		folder = filepath.Join(home, ".config")
	}
	return filepath.Join(folder, "hpcq", "config.toml")
}

// Load reads the site's file and then the user's over it. Either may be absent. actions lists what [keys] may rebind.
func Load(siteFile, userFile string, actions []string) (Config, error) {
	site := Config{
		CommandTimeout: Duration(scheduler.DefaultTimeout.String()),
		Mouse:          true,
		Columns:        slices.Clone(listing.DefaultColumns),
		LogPane:        LogNormal,
		FoldWorkflows:  true,
		Cache:          true,
	}
	if _, err := site.overlay(siteFile, actions); err != nil {
		return site, err
	}
	if folder, isShut := shutFolder(userFile); isShut {
		site.sitesKeys = site.Keys
		site.shutFolder = folder
		return site, nil
	}
	c := site.withoutSiteOnlyKeys()
	c.Keys = nil
	userText, err := c.overlay(userFile, actions)
	if err != nil {
		return c, err
	}
	if key, isSet := c.siteOnlyKey(); isSet {
		message := fmt.Sprintf("%s is the site's to set, in %s; remove it here", key, siteFile)
		return c, errorAt(userFile, lineOf(userText, key), message)
	}
	c.sitesKeys = without(site.Keys, c.Keys)
	c.Keys = keysOver(c.Keys, site.Keys)
	c.MinInterval = site.MinInterval
	c.SupportContact = site.SupportContact
	c.ReadOnly = c.ReadOnly || site.ReadOnly
	c.Cache = c.Cache && site.Cache
	return c, nil
}

// shutFolder finds a folder above hpcq's own that cannot be entered, such as another user's home under sudo -u.
// Whether the file is there cannot then be told.
func shutFolder(userFile string) (folder string, isShut bool) {
	for path := filepath.Dir(userFile); path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.ENOTDIR) {
			break
		}
		folder = filepath.Dir(path)
	}
	return folder, folder != ""
}

// keysOver joins the user's keys and the site's as one file could give them: the site's lose any that the user has.
func keysOver(users, sites map[string][]string) map[string][]string {
	if len(sites) == 0 {
		return users
	}
	taken := slices.Concat(slices.Collect(maps.Values(users))...)
	isTaken := func(key string) bool { return slices.Contains(taken, key) }
	merged := map[string][]string{}
	for action, keys := range sites {
		merged[action] = slices.DeleteFunc(slices.Clone(keys), isTaken)
	}
	maps.Copy(merged, users)
	return merged
}

// overlay lays a file over the settings, and returns its text.
func (c *Config) overlay(file string, actions []string) (string, error) {
	content, err := textfile.ReadFile(file, maxFileSize)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case errors.Is(err, textfile.ErrTooLarge):
		return "", fmt.Errorf("%s is over 1 MiB, which is more than hpcq reads as a config file", file)
	case errors.Is(err, fs.ErrPermission):
		return "", fmt.Errorf("%w; make that config file readable, or remove it", err)
	case err != nil:
		return "", err
	}
	text := string(content)
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(c); err != nil {
		line, message := explainDecoding(err)
		return "", errorAt(file, line, message)
	}
	if found := c.firstMistake(actions); found != nil {
		return "", errorAt(file, lineOf(text, found.trail...), found.message)
	}
	c.lowerNames()
	c.Keys = respellKeys(c.Keys)
	c.lowerWarnings()
	return text, nil
}

// lowerNames puts the names of columns and actions in lower case, as hpcq knows them.
func (c *Config) lowerNames() {
	for i, column := range c.Columns {
		c.Columns[i] = strings.ToLower(column)
	}
	for _, action := range sortedKeys(c.Keys) {
		keys := c.Keys[action]
		delete(c.Keys, action)
		c.Keys[strings.ToLower(action)] = keys
	}
}
