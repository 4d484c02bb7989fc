package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

func errorAt(file string, line int, message string) error {
	return fmt.Errorf("%s:%d: %s", file, line, message)
}

// formsByType says how a value of each of Config's types is written.
var formsByType = map[string]string{
	"bool":            "true or false",
	"map[string]bool": "a [section] with lines such as quiet_log = false",
	"string":          "text in quotes",
	"[]string":        `a list such as ["a", "b"]`,
	"config.Duration": `a time in quotes, such as "30s"`,
}

// explainDecoding puts an error of the TOML decoder in the user's terms.
func explainDecoding(err error) (line int, message string) {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ = first.Position()
		return line, explainUnknownKey(first.Key())
	}
	line = 1
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = located.Position()
	}
	message = strings.TrimPrefix(err.Error(), "toml: ")
	// The decoder names the type that it wanted only in its message.
	wantedType := message[strings.LastIndex(message, " ")+1:]
	if form, known := formsByType[wantedType]; known {
		message = "this value must be " + form
	}
	return line, message
}

func explainUnknownKey(path toml.Key) string {
	inCluster := len(path) >= 3 && strings.EqualFold(path[0], "clusters")
	if !inCluster {
		return noSuch("key", path[0], KeysOf[Config]())
	}
	key := path[len(path)-1]
	if slices.Contains(KeysOf[Config](), key) {
		return belongsAtTop(key)
	}
	return noSuch("key", key, KeysOf[Cluster]())
}

func belongsAtTop(key string) string {
	return key + " belongs at the top of the file, above the first [section]"
}

// maxNameCompared bounds the work of finding the nearest name to a huge one.
const maxNameCompared = 64

func noSuch(noun, given string, valid []string) string {
	name := strings.ToLower(given)
	name = name[:min(len(name), maxNameCompared)]
	nearest := slices.MinFunc(valid, func(a, b string) int { return editDistance(name, a) - editDistance(name, b) })
	return fmt.Sprintf("there is no %s %.40q; did you mean %q?", noun, given, nearest)
}

// editDistance counts the letters to add, drop or change to turn a into b.
func editDistance(a, b string) int {
	// previous[j] is the distance from the letters of a that have been read to the first j of b.
	previous := make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range len(a) {
		current := make([]int, len(b)+1)
		current[0] = i + 1
		for j := range len(b) {
			byChanging := previous[j]
			if a[i] != b[j] {
				byChanging++
			}
			byAdding := current[j] + 1
			byDropping := previous[j+1] + 1
			current[j+1] = min(byChanging, byAdding, byDropping)
		}
		previous = current
	}
	return previous[len(b)]
}

// lineOf finds the line that holds the last word of the trail, each after the one before. Comments do not count.
func lineOf(text string, trail ...string) int {
	number := 0
	for line := range strings.Lines(strings.ToLower(text)) {
		number++
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for len(trail) > 0 && strings.Contains(line, strings.ToLower(trail[0])) {
			trail = trail[1:]
		}
		if len(trail) == 0 {
			break
		}
	}
	return number
}
