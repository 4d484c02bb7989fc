package widget

import (
	"slices"
	"strings"
)

// Join is strings.Join without the phrases that are empty.
func Join(separator string, phrases ...string) string {
	present := slices.DeleteFunc(slices.Clone(phrases), func(phrase string) bool { return phrase == "" })
	return strings.Join(present, separator)
}
