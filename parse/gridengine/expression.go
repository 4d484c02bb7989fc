package gridengine

import (
	"strings"

	"hpcq/parse/rules"
)

// matches reports whether a name meets an expression such as "lx-*&!(*arm*|*ppc*)".
func matches(expression, name string) bool {
	if !strings.ContainsAny(expression, "*?[|&!(") {
		return expression == name
	}
	reader := expressionReader{rest: strings.ReplaceAll(expression, " ", "")}
	return reader.choice().MetBy([]string{name})
}

// matchesHost is matches in any case, for a host's full name or its first label.
func matchesHost(expression, host string) bool {
	expression = strings.ToLower(expression)
	host = strings.ToLower(host)
	if strings.Contains(expression, ".") && strings.Contains(host, ".") {
		return matches(expression, host)
	}
	short, _, _ := strings.Cut(host, ".")
	wanted, _, _ := strings.Cut(expression, ".")
	return matches(wanted, short)
}

// expressionReader reads an expression that Grid Engine has accepted, so it looks for no mistakes.
type expressionReader struct{ rest string }

func (r *expressionReader) take(sign string) bool {
	rest, found := strings.CutPrefix(r.rest, sign)
	r.rest = rest
	return found
}

func (r *expressionReader) choice() rules.Constraint {
	choices := []rules.Constraint{r.conjunction()}
	for r.take("|") {
		choices = append(choices, r.conjunction())
	}
	return rules.Constraint{Any: choices}
}

func (r *expressionReader) conjunction() rules.Constraint {
	terms := []rules.Constraint{r.term()}
	for r.take("&") {
		terms = append(terms, r.term())
	}
	return rules.Constraint{All: terms}
}

func (r *expressionReader) term() rules.Constraint {
	switch {
	case r.take("!"):
		return rules.Constraint{All: []rules.Constraint{r.term()}, Not: true}
	case r.take("("):
		inner := r.choice()
		r.take(")")
		return inner
	}
	end := strings.IndexAny(r.rest+"|", "|&)")
	pattern := r.rest[:end]
	r.rest = r.rest[end:]
	return rules.Constraint{Label: strings.ReplaceAll(pattern, "[!", "[^")}
}
