package config

import (
	"strings"

	"hpcq/parse/model"
)

// WarningsOff lists the kinds of warning that are set to false.
func (c Config) WarningsOff() []model.WarningKind {
	var off []model.WarningKind
	for _, kind := range model.WarningKinds() {
		if isOn, isSet := c.Warnings[kind.String()]; isSet && !isOn {
			off = append(off, kind)
		}
	}
	return off
}

func checkWarnings(warnings map[string]bool) *mistake {
	for _, kind := range sortedKeys(warnings) {
		if found := checkEntry("warnings", "warning", kind, model.Names(model.WarningKinds())); found != nil {
			return found
		}
	}
	return nil
}

// lowerWarnings lets a name in capitals, which can only be from the file just read, win over an earlier file's.
func (c *Config) lowerWarnings() {
	for _, kind := range sortedKeys(c.Warnings) {
		if lower := strings.ToLower(kind); lower != kind {
			c.Warnings[lower] = c.Warnings[kind]
			delete(c.Warnings, kind)
		}
	}
}
