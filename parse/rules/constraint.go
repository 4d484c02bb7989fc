package rules

import (
	"path"
	"slices"
	"strings"
)

// Constraint says which hosts a piece may go on, by their labels. The zero Constraint takes any host.
type Constraint struct {
	Label string       // a host must have a label that matches this pattern, in which * stands for any text
	All   []Constraint // each must hold
	Any   []Constraint // one must hold, if there are some
	Not   bool         // turns the answer round
}

// IsZero reports whether the constraint asks for nothing.
func (c Constraint) IsZero() bool { return c.Label == "" && len(c.All)+len(c.Any) == 0 }

// MetBy reports whether a host with these labels will do.
func (c Constraint) MetBy(labels []string) bool {
	matches := func(label string) bool {
		matched, _ := path.Match(c.Label, label)
		return matched || label == c.Label
	}
	met := func(part Constraint) bool { return part.MetBy(labels) }
	unmet := func(part Constraint) bool { return !met(part) }
	hasLabel := c.Label == "" || slices.ContainsFunc(labels, matches)
	hasAny := len(c.Any) == 0 || slices.ContainsFunc(c.Any, met)
	hasAll := !slices.ContainsFunc(c.All, unmet)
	return (hasLabel && hasAny && hasAll) != c.Not
}

// String reads "ib and (icelake or milan)".
func (c Constraint) String() string {
	var terms []string
	if c.Label != "" {
		terms = append(terms, c.Label)
	}
	for _, part := range c.All {
		terms = append(terms, part.bracketed())
	}
	var choices []string
	for _, part := range c.Any {
		choices = append(choices, part.bracketed())
	}
	switch {
	case len(choices) > 1 && len(terms) > 0:
		terms = append(terms, "("+strings.Join(choices, " or ")+")")
	case len(choices) > 0:
		terms = append(terms, strings.Join(choices, " or "))
	}
	text := strings.Join(terms, " and ")
	if c.Not {
		return "not (" + text + ")"
	}
	return text
}

func (c Constraint) bracketed() string {
	if len(c.All)+len(c.Any) > 1 && !c.Not {
		return "(" + c.String() + ")"
	}
	return c.String()
}
