// Package config reads the site's and the user's settings.
package config

import (
	"fmt"
	"io"
	"maps"
	"reflect"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// Cluster is a named place to look for schedulers.
type Cluster struct {
	Host      string   `toml:"host,omitempty"`
	Scheduler string   `toml:"scheduler,omitempty"`
	Setup     string   `toml:"setup,omitempty"`
	Extra     []string `toml:"extra_clusters,omitempty"`
}

// Config is a config file. Its keys are a promise: add to them, and never rename or remove one.
type Config struct {
	Interval       Duration `toml:"interval"`
	CommandTimeout Duration `toml:"command_timeout"`
	ReadOnly       bool     `toml:"read_only"`
	ASCII          bool     `toml:"ascii"`
	Mouse          bool     `toml:"mouse"`
	Columns        []string `toml:"columns"`
	FoldWorkflows  bool     `toml:"fold_workflows"`
	Bell           bool     `toml:"bell"`
	Desktop        bool     `toml:"desktop_notifications"`
	NotifyCommand  string   `toml:"notify_command"`
	LogPane        LogPane  `toml:"log_pane"`
	Cache          bool     `toml:"cache"`

	// Only the site's file may set these.
	MinInterval    Duration `toml:"min_interval,omitempty"`
	SupportContact string   `toml:"support_contact,omitempty"`

	Clusters map[string]Cluster  `toml:"clusters,omitempty"`
	Keys     map[string][]string `toml:"keys,omitempty"`
	Colours  map[string]string   `toml:"colours,omitempty"`
	Warnings map[string]bool     `toml:"warnings,omitempty"`

	sitesKeys  map[string][]string
	shutFolder string
}

// Unread says why the user's file was not looked for. It is empty if it was.
func (c Config) Unread() string {
	if c.shutFolder == "" {
		return ""
	}
	return c.shutFolder + " cannot be entered, so the default settings apply; " +
		"to use your own, set HOME or XDG_CONFIG_HOME, as sudo -H does"
}

// SitesKeys is what the site's file gives to the actions that the user's does not name.
func (c Config) SitesKeys() map[string][]string { return c.sitesKeys }

// UsersKeys is the part of Keys that the user chose.
func (c Config) UsersKeys() map[string][]string { return without(c.Keys, c.sitesKeys) }

// without is the keys of the actions that the other choice does not name.
func without(keys, other map[string][]string) map[string][]string {
	rest := maps.Clone(keys)
	for action := range other {
		delete(rest, action)
	}
	return rest
}

// Duration is a time such as "30s". It is empty where hpcq is to choose.
type Duration string

// Value is zero for an empty Duration. Load has refused those that cannot be read.
func (d Duration) Value() time.Duration {
	value, _ := time.ParseDuration(string(d))
	return value
}

// KeysOf lists the keys of Config or Cluster.
func KeysOf[T Config | Cluster]() []string {
	var keys []string
	for field := range reflect.TypeFor[T]().Fields() {
		if field.IsExported() {
			key, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
			keys = append(keys, key)
		}
	}
	return keys
}

// siteOnlyKey is a key that is set, of those that only the site's file may set.
func (c Config) siteOnlyKey() (key string, isSet bool) {
	switch {
	case c.MinInterval != "":
		return "min_interval", true
	case c.SupportContact != "":
		return "support_contact", true
	}
	return "", false
}

func (c Config) withoutSiteOnlyKeys() Config {
	c.MinInterval = ""
	c.SupportContact = ""
	return c
}

// Write prints the settings as a file that Load would take as the user's.
func (c Config) Write(w io.Writer) error {
	if _, isSet := c.siteOnlyKey(); isSet {
		const comment = "# Set by the site:\n# min_interval = %q\n# support_contact = %q\n\n"
		if _, err := fmt.Fprintf(w, comment, c.MinInterval, c.SupportContact); err != nil {
			return err
		}
	}
	return toml.NewEncoder(w).Encode(c.withoutSiteOnlyKeys())
}
