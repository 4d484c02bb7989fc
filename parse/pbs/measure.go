package pbs

import (
	"strings"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/rules"
)

// settings holds values as PBS prints them, by the name of their resource.
type settings map[string]string

// under gathers the attributes of one family, such as "resources_max".
func (r *record) under(family string) settings {
	found := settings{}
	for _, field := range r.fields {
		kind, name, dotted := strings.Cut(field.Name, ".")
		if _, seen := found[name]; dotted && !seen && strings.EqualFold(kind, family) {
			found[name] = strings.TrimSpace(field.Value)
		}
	}
	return found
}

// measure reads an amount. PBS shows users no resource's type, so that of a site's own goes by the look of its value.
func measure(name, value string) (resource model.Resource, n int64, isAmount bool) {
	if builtIn, ok := resources[name]; ok {
		return builtIn, amount(builtIn, value), value != "" && text.IsDigit(value[0])
	}
	if count, ok := text.Int(value).Get(); ok {
		return model.Resource(name + " unit"), int64(count), true
	}
	if span, ok := text.Duration(value).Get(); ok && strings.Contains(value, ":") {
		return model.Resource(name + " second"), int64(span / time.Second), true
	}
	lower := strings.ToLower(value)
	if bytes, ok := size(value).Get(); ok && (strings.HasSuffix(lower, "b") || strings.HasSuffix(lower, "w")) {
		return model.BytesOf(name), int64(bytes), true
	}
	return "", 0, false
}

// nameOf is what a site calls a resource of its own.
func nameOf(resource model.Resource) string {
	name, _, _ := strings.Cut(string(resource), " ")
	return name
}

func isBuiltIn(resource model.Resource) bool { return nameOf(resource) == string(resource) }

// amounts leaves out the values that are words.
func (s settings) amounts() rules.Amounts {
	amounts := rules.Amounts{}
	for name, value := range s {
		if resource, n, isAmount := measure(name, value); isAmount {
			amounts[resource] = n
		}
	}
	return amounts
}

// truth reads a boolean, in any of the ways that PBS takes one.
func truth(value string) (isTrue, isBoolean bool) {
	switch strings.ToLower(value) {
	case "true", "t", "y":
		return true, true
	case "false", "f", "n":
		return false, true
	}
	return false, false
}

// labelOf is how a vnode has, and a chunk wants, a value that is a word: "bigmem" for a boolean, or "model=a100".
func labelOf(name, value string) string {
	if _, isBoolean := truth(value); isBoolean {
		return name
	}
	if name == "host" {
		value = strings.ToLower(value)
	}
	return name + "=" + value
}

func isFalse(value string) bool {
	isTrue, isBoolean := truth(value)
	return isBoolean && !isTrue
}

// labelName is the resource that a label is about.
func labelName(label string) string {
	name, _, _ := strings.Cut(label, "=")
	return name
}
