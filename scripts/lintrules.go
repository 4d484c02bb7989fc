//go:build ruleguard

// Package gorules holds the project's own rules for gocritic.
// After changing one, run golangci-lint cache clean: the cache does not notice.
package gorules

import "github.com/quasilyte/go-ruleguard/dsl"

// hiddenEffect lets the header of an if or a switch declare variables or set err, and do nothing else.
// A pattern must spell out its else branches, so the first header of a longer chain goes unchecked.
func hiddenEffect(m dsl.Matcher) {
	m.Match(
		`if $init; $_ { $*_ }`,
		`if $init; $_ { $*_ } else { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`switch $init; $_ { $*_ }`,
		`switch $init; { $*_ }`,
	).
		Where(!m["init"].Text.Matches(`^([\w, ]+:=|(_, )*err =) `)).
		Report("give this statement a line of its own")
}
