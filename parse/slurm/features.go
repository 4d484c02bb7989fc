package slurm

import (
	"strings"

	"hpcq/parse/rules"
)

// features is a --constraint as a test of each node.
type features struct {
	wants rules.Constraint
	// acrossNodes says that it also binds the nodes as a set: all alike, as in "[a|b]", or so many of each, "a*2".
	acrossNodes bool
}

const maxFeatureText = 4096

// readFeatures reads an expression such as "ib&(icelake|milan)". Slurm gives & no precedence over |,
// and goes from left to right. It is false for one that is malformed, or counts nodes by their features.
func readFeatures(s string) (features, bool) {
	s = present(s)
	switch {
	case s == "":
		return features{}, true
	case len(s) > maxFeatureText || strings.ContainsAny(s, `*?\!`):
		return features{}, false
	}
	reader := featureReader{rest: s}
	wants := reader.expression()
	return features{wants, strings.Contains(s, "[")}, !reader.malformed && reader.rest == ""
}

type featureReader struct {
	rest      string
	malformed bool
}

// take drops the next character if it is one of these.
func (f *featureReader) take(characters string) bool {
	if f.rest == "" || !strings.Contains(characters, f.rest[:1]) {
		return false
	}
	f.rest = f.rest[1:]
	return true
}

func (f *featureReader) expression() rules.Constraint {
	result := f.operand()
	for {
		switch {
		case f.take("&,"):
			if len(result.All) == 0 {
				result = rules.Constraint{All: []rules.Constraint{result}}
			}
			result.All = append(result.All, f.operand())
		case f.take("|"):
			if len(result.Any) == 0 {
				result = rules.Constraint{Any: []rules.Constraint{result}}
			}
			result.Any = append(result.Any, f.operand())
		default:
			return result
		}
	}
}

func (f *featureReader) operand() rules.Constraint {
	if f.take("([") {
		inner := f.expression()
		closed := f.take(")]")
		f.malformed = f.malformed || !closed
		return inner
	}
	end := strings.IndexAny(f.rest+"&", "&,|()[]")
	label := f.rest[:end]
	f.rest = f.rest[end:]
	f.malformed = f.malformed || label == ""
	return rules.Constraint{Label: label}
}
