package model

import (
	"regexp"
	"strings"
	"testing"
)

func TestAGroupsIDCanBeReadAndTyped(t *testing.T) {
	const checksum = `:[0-9a-f]{6}`
	seen := map[string]bool{}
	for identity, want := range map[string]string{
		"matlab@flex":                            `matlab@flex`,
		"asks for more CPUs than its QOS allows": `asks-for-more-CPUs-than-its-QOS-allows`,
		"draining: avería":                       `draining-avería`,
		"fan; $(id)":                             `fan-id` + checksum,
		"fan, `id`":                              `fan-id` + checksum,
		strings.Repeat("longer ", 9):             `(longer-){5}longer` + checksum,
		strings.Repeat("é", 60):                  `é{48}` + checksum,
		"\x1b?":                                  `[0-9a-f]{6}`,
	} {
		id := GroupID("kind", "", identity)
		if !regexp.MustCompile(`^kind:`+want+`$`).MatchString(id) || seen[id] {
			t.Errorf("%q gives %s, want a new kind:%s", identity, id, want)
		}
		seen[id] = true
	}
}
