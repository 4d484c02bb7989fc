package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
)

// mistake is a value that is of the right type, but not valid.
type mistake struct {
	message string
	trail   []string // the words that lead to its line, for lineOf
}

// firstMistake is nil if every value is valid. Names may be in any letter case.
func (c *Config) firstMistake(actions []string) *mistake {
	return cmp.Or(
		checkDuration("interval", c.Interval),
		checkDuration("command_timeout", c.CommandTimeout),
		checkDuration("min_interval", c.MinInterval),
		checkColumns(c.Columns),
		checkLogPane(c.LogPane),
		checkClusters(c.Clusters),
		checkKeys(c.Keys, actions),
		checkColours(c.Colours),
		checkWarnings(c.Warnings),
	)
}

func checkDuration(key string, value Duration) *mistake {
	if value == "" || value.Value() >= time.Second {
		return nil
	}
	message := fmt.Sprintf(`%s is %.40q, where a time of at least "1s" belongs`, key, value)
	return &mistake{message, []string{key}}
}

func checkColumns(columns []string) *mistake {
	for _, column := range columns {
		if found := checkEntry("columns", "column", column, listing.ColumnKeys()); found != nil {
			return found
		}
	}
	isRequired := func(column string) bool { return strings.ToLower(column) == listing.RequiredColumn }
	if !slices.ContainsFunc(columns, isRequired) {
		return &mistake{fmt.Sprintf("columns must include %q", listing.RequiredColumn), []string{"columns"}}
	}
	return nil
}

func checkClusters(clusters map[string]Cluster) *mistake {
	schedulers := model.Names(model.Schedulers())
	for _, name := range sortedKeys(clusters) {
		if given := clusters[name].Scheduler; given != "" && !isOneOf(given, schedulers) {
			return &mistake{noSuch("scheduler", given, schedulers), []string{name, "scheduler", given}}
		}
	}
	return nil
}

func checkKeys(keys map[string][]string, actions []string) *mistake {
	for _, action := range sortedKeys(keys) {
		if found := checkEntry("keys", "action", action, actions); found != nil {
			return found
		}
	}
	return nil
}

func checkColours(colours map[string]string) *mistake {
	valid := append(sortedKeys(coloursByName), noColour)
	for _, state := range sortedKeys(colours) {
		if found := checkEntry("colours", "state", state, model.Names(model.States())); found != nil {
			return found
		}
		if colour := colours[state]; !isOneOf(colour, valid) {
			return &mistake{noSuch("colour", colour, valid), []string{"colours", state, colour}}
		}
	}
	return nil
}

// checkEntry checks a name that is listed under a key or section.
func checkEntry(under, noun, given string, valid []string) *mistake {
	trail := []string{under, given}
	switch {
	case slices.Contains(KeysOf[Config](), given):
		return &mistake{belongsAtTop(given), trail}
	case !isOneOf(given, valid):
		return &mistake{noSuch(noun, given, valid), trail}
	}
	return nil
}

func isOneOf(given string, valid []string) bool {
	return slices.Contains(valid, strings.ToLower(given))
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
