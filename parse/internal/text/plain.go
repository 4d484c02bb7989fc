package text

import "strings"

// byteSet is a set of ASCII characters.
type byteSet [256]bool

func setOf(has func(c byte) bool) (set byteSet) {
	for c := range byte(0x7f) {
		set[c] = has(c)
	}
	return set
}

// end is the first place, from start on, that has no member of the set.
func (s *byteSet) end(data []byte, start int) int {
	for start < len(data) && s[data[start]] {
		start++
	}
	return start
}

// The characters that mean only themselves in XML.
var (
	nameStart  = setOf(func(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' })
	nameBytes  = setOf(func(c byte) bool { return nameStart[c] || IsDigit(c) || c == '-' || c == '.' })
	textBytes  = setOf(func(c byte) bool { return c == '\n' || c >= ' ' && !strings.ContainsRune("<>&", rune(c)) })
	valueBytes = setOf(func(c byte) bool { return textBytes[c] && c != '"' && c != '\'' })
)

// readPlain reads the token that data starts with, and returns its length. That is zero unless the token is whole,
// and is text, </name> or <name key="value"> with nothing to decode.
func readPlain(data []byte, t *token) int {
	*t = token{}
	switch {
	case len(data) < len("<a>"):
		return 0
	case data[0] != '<':
		end := textBytes.end(data, 0)
		if !hasAt(data, end, '<') {
			return 0
		}
		t.kind, t.content = textToken, data[:end]
		return end
	case data[1] == '/':
		t.kind, t.content = endToken, plainName(data[len("</"):])
		return tagLength(data, len("</")+len(t.content), t)
	}
	t.kind, t.content = startToken, plainName(data[len("<"):])
	end := len("<") + len(t.content)
	for hasAt(data, end, ' ') {
		length := readAttribute(data[end+1:], t)
		if length == 0 {
			return 0
		}
		end += 1 + length
	}
	return tagLength(data, end, t)
}

func tagLength(data []byte, end int, tag *token) int {
	if len(tag.content) == 0 || !hasAt(data, end, '>') {
		return 0
	}
	return end + 1
}

// readAttribute is readPlain for key="value" or key='value'.
func readAttribute(data []byte, tag *token) int {
	key := plainName(data)
	opening := len(key) + len("=")
	isQuoted := hasAt(data, opening, '"') || hasAt(data, opening, '\'')
	if len(key) == 0 || !hasAt(data, len(key), '=') || !isQuoted {
		return 0
	}
	closing := valueBytes.end(data, opening+1)
	if !hasAt(data, closing, data[opening]) {
		return 0
	}
	tag.setAttribute(string(key), data[opening+1:closing])
	return closing + 1
}

func plainName(data []byte) []byte {
	if len(data) == 0 || !nameStart[data[0]] {
		return nil
	}
	return data[:nameBytes.end(data, 1)]
}

func hasAt(data []byte, at int, c byte) bool { return at < len(data) && data[at] == c }
