package scheduler

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// SiteFile holds a site's settings. Its policy is read on the cluster, so it holds over SSH too.
const SiteFile = "/etc/hpcq/config.toml"

type policy struct {
	minInterval time.Duration
	readOnly    bool
	contact     string
	noCache     bool
}

// readPolicy passes over other keys, which may belong to a newer hpcq. A file that cannot be read stops hpcq,
// since going on would break limits that the site meant to set.
func readPolicy(text string) (policy, error) {
	site, err := decodePolicy(text)
	if err != nil {
		return site, fmt.Errorf("%s: %w; ask the cluster's admins to mend it", SiteFile, err)
	}
	return site, nil
}

func decodePolicy(text string) (policy, error) {
	var file struct {
		MinInterval string `toml:"min_interval"`
		ReadOnly    bool   `toml:"read_only"`
		Contact     string `toml:"support_contact"`
		Cache       *bool  `toml:"cache"`
	}
	err := toml.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &file)
	if mistake, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := mistake.Position()
		return policy{}, fmt.Errorf("line %d: %w", line, err)
	}
	if err != nil {
		return policy{}, err
	}
	minInterval, err := time.ParseDuration(cmp.Or(file.MinInterval, "0"))
	if err != nil {
		return policy{}, fmt.Errorf(`min_interval is %q, where a time such as "30s" belongs`, file.MinInterval)
	}
	noCache := file.Cache != nil && !*file.Cache
	return policy{minInterval: minInterval, readOnly: file.ReadOnly, contact: file.Contact, noCache: noCache}, nil
}
