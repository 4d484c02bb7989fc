// Package config reads the site's and the user's settings.
package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hpcq/internal/pick"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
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
	Columns        []string `toml:"columns"`
	Bell           bool     `toml:"bell"`
	Desktop        bool     `toml:"desktop_notifications"`
	NotifyCommand  string   `toml:"notify_command"`

	// Only the site's file may set these.
	MinInterval    Duration `toml:"min_interval,omitempty"`
	SupportContact string   `toml:"support_contact,omitempty"`

	Clusters map[string]Cluster  `toml:"clusters,omitempty"`
	Keys     map[string][]string `toml:"keys,omitempty"`
	Colours  map[string]string   `toml:"colours,omitempty"`
}

// Duration is a time such as "30s". It is empty where hpcq is to choose.
type Duration string

// Value is zero for an empty Duration. Load has refused those that cannot be read.
func (d Duration) Value() time.Duration {
	value, _ := time.ParseDuration(string(d))
	return value
}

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
	c := Config{CommandTimeout: Duration(scheduler.DefaultTimeout.String()), Columns: slices.Clone(listing.DefaultColumns)}
	if err := c.overlay(siteFile, actions); err != nil {
		return c, err
	}
	site := c
	c.MinInterval, c.SupportContact = "", ""
	if err := c.overlay(userFile, actions); err != nil {
		return c, err
	}
	if c.MinInterval != "" || c.SupportContact != "" {
		text, _ := read(userFile)
		key := pick.If(c.MinInterval != "", "min_interval", "support_contact")
		return c, fmt.Errorf("%s:%d: %s is the site's to set, in %s; remove it here", userFile, lineOf(text, key), key, siteFile)
	}
	c.MinInterval, c.SupportContact, c.ReadOnly = site.MinInterval, site.SupportContact, c.ReadOnly || site.ReadOnly
	return c, nil
}

const maxSize = 1 << 20

func read(file string) (string, error) {
	f, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxSize+1))
	if len(text) > maxSize {
		return "", fmt.Errorf("%s is over 1 MiB, which is more than hpcq reads as a config file", file)
	}
	return string(text), err
}

func (c *Config) overlay(file string, actions []string) error {
	text, err := read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var found *mistake
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(c); err != nil {
		found = decodingMistake(err)
	} else if found = c.check(actions); found != nil {
		found.line = lineOf(text, found.key...)
	}
	if found != nil {
		return fmt.Errorf("%s:%d: %s", file, found.line, found.words)
	}
	return nil
}

// Write prints the settings as a file that Load would take as the user's.
func (c Config) Write(w io.Writer) error {
	if c.MinInterval != "" || c.SupportContact != "" {
		if _, err := fmt.Fprintf(w, "# Set by the site:\n# min_interval = %q\n# support_contact = %q\n\n", c.MinInterval, c.SupportContact); err != nil {
			return err
		}
	}
	c.MinInterval, c.SupportContact = "", ""
	return toml.NewEncoder(w).Encode(c)
}
