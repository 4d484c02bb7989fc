package config

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/pelletier/go-toml/v2"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
	"hpcq/ui/internal/theme"
)

type mistake struct {
	key   []string // the words that lead to its line
	line  int
	words string
}

// KeysOf lists the keys of Config or Cluster.
func KeysOf[T Config | Cluster]() []string {
	var keys []string
	for field := range reflect.TypeFor[T]().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		keys = append(keys, key)
	}
	return keys
}

func decodingMistake(err error) *mistake {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		path, valid := first.Key(), KeysOf[Config]()
		key := path[len(path)-1]
		switch {
		case len(path) < 3 || !strings.EqualFold(path[0], "clusters"):
			key = path[0]
		case slices.Contains(valid, key):
			return &mistake{line: line, words: key + " belongs at the top of the file, above the first [section]"}
		default:
			valid = KeysOf[Cluster]()
		}
		return &mistake{line: line, words: notOneOf("key", key, valid)}
	}
	found := &mistake{line: 1, words: strings.TrimPrefix(err.Error(), "toml: ")}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		found.line, _ = syntax.Position()
	}
	if _, wanted, ok := strings.Cut(found.words, " of type "); ok || strings.Contains(found.words, "cannot ") {
		form := map[string]string{"bool": "true or false", "[]string": `a list such as ["a", "b"]`, "config.Duration": `a time in quotes, such as "30s"`, "string": "text in quotes"}[wanted]
		if form != "" {
			found.words = "this value must be " + form
		}
	}
	return found
}

func notOneOf(noun, given string, valid []string) string {
	nearest := slices.MinFunc(valid, func(a, b string) int {
		return distance(strings.ToLower(given), a) - distance(strings.ToLower(given), b)
	})
	return fmt.Sprintf("there is no %s %.40q; did you mean %q?", noun, given, nearest)
}

// distance counts the letters to add, drop or change to turn a into b.
func distance(a, b string) int {
	a = a[:min(len(a), 64)]
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// lineOf finds the line that holds the last of the words, each after the one before.
func lineOf(text string, words ...string) int {
	number := 0
	for line := range strings.Lines(strings.ToLower(text)) {
		number++
		for !strings.HasPrefix(strings.TrimSpace(line), "#") && strings.Contains(line, strings.ToLower(words[0])) {
			if words = words[1:]; len(words) == 0 {
				return number
			}
		}
	}
	return number
}

var colourNames = []string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}

func colours() map[string]ansi.BasicColor {
	named := map[string]ansi.BasicColor{}
	for i, name := range colourNames {
		named[name], named["bright-"+name] = ansi.BasicColor(i), ansi.BasicColor(i+len(colourNames))
	}
	return named
}

// StateColours is the default colours with those of the file laid over them.
func (c Config) StateColours() map[model.State]ansi.BasicColor {
	chosen := theme.DefaultColours()
	for name, colour := range c.Colours {
		state, _ := model.ParseState(name)
		if value, ok := colours()[strings.ToLower(colour)]; ok {
			chosen[state] = value
		} else {
			delete(chosen, state)
		}
	}
	return chosen
}

// check finds the first value that is not valid. It puts names in lower case, as hpcq knows them.
func (c *Config) check(actions []string) *mistake {
	var found []*mistake
	oneOf := func(noun, given string, valid []string, key ...string) {
		if slices.Contains(KeysOf[Config](), given) && len(key) == 2 && key[1] == given {
			found = append(found, &mistake{key: key, words: given + " belongs at the top of the file, above the first [section]"})
		} else if !slices.Contains(valid, strings.ToLower(given)) {
			found = append(found, &mistake{key: key, words: notOneOf(noun, given, valid)})
		}
	}
	for _, setting := range []struct {
		key   string
		value Duration
	}{{"interval", c.Interval}, {"command_timeout", c.CommandTimeout}, {"min_interval", c.MinInterval}} {
		if setting.value != "" && setting.value.Value() < time.Second {
			found = append(found, &mistake{key: []string{setting.key}, words: fmt.Sprintf(`%s is %.40q, where a time of at least "1s" belongs`, setting.key, setting.value)})
		}
	}
	for i, column := range c.Columns {
		oneOf("column", column, listing.ColumnKeys(), "columns", column)
		c.Columns[i] = strings.ToLower(column)
	}
	if !slices.Contains(c.Columns, "id") {
		found = append(found, &mistake{key: []string{"columns"}, words: `columns must include "id"`})
	}
	for _, name := range slices.Sorted(maps.Keys(c.Clusters)) {
		if kind := c.Clusters[name].Scheduler; kind != "" {
			oneOf("scheduler", kind, model.Names(model.Schedulers()), name, "scheduler", kind)
		}
	}
	for _, action := range slices.Sorted(maps.Keys(c.Keys)) {
		oneOf("action", action, actions, "keys", action)
		keys := c.Keys[action]
		delete(c.Keys, action)
		c.Keys[strings.ToLower(action)] = keys
	}
	for _, state := range slices.Sorted(maps.Keys(c.Colours)) {
		oneOf("state", state, model.Names(model.States()), "colours", state)
		oneOf("colour", c.Colours[state], append(slices.Sorted(maps.Keys(colours())), "none"), "colours", state, c.Colours[state])
	}
	return append(found, nil)[0]
}
