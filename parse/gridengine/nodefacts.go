package gridengine

import (
	"slices"
	"strings"

	"hpcq/parse/internal/text"
)

// hostFixed is the dominance of a value that an admin gave the host, and that jobs do not use up.
const hostFixed = "hf"

// resource records a value with its dominance, which is empty for a column of qhost.
func (h *host) resource(dominance, name, value string) {
	h.value(name, value)
	if text.NamesGPUType(name) && strings.HasPrefix(dominance, "h") {
		h.GPUType = value
		return
	}
	feature := featureOf(name, value)
	if dominance == hostFixed && feature != "" && !slices.Contains(h.Features, feature) {
		h.Features = append(h.Features, feature)
	}
}

// featureOf is empty for a boolean that is false. Most versions print booleans as numbers, so 1 keeps its value.
func featureOf(name, value string) string {
	value = strings.TrimSuffix(value, ".000000")
	switch strings.ToLower(value) {
	case "", "0", "false":
		return ""
	case "true":
		return name
	}
	return name + "=" + value
}
