package message

import (
	"strings"

	"hpcq/internal/lazy"
)

// document follows XML or JSON to the line on which it ends.
type document struct {
	// The tags are those of the root, which Grid Engine also has within it. They are empty for JSON.
	openingTag, closingTag string
	depth                  int
	inString               bool
	isEscaped              bool
}

var rootElement = lazy.Compile(`<([A-Za-z_][\w.-]*)`)

// documentAt is nil unless the lines start with XML or JSON.
func documentAt(lines []string) *document {
	switch first := strings.TrimSpace(lines[0]); {
	case strings.HasPrefix(first, "{"):
		return &document{}
	case !strings.HasPrefix(first, "<"):
		return nil
	}
	for _, l := range lines {
		if root := rootElement.FindStringSubmatch(l); root != nil {
			return &document{openingTag: "<" + root[1], closingTag: "</" + root[1] + ">"}
		}
	}
	return nil
}

// extent counts those of the next lines that are the document's, and reports whether it ends with them.
func (d *document) extent(lines []string, sources []line) (count int, ends bool) {
	for i, l := range lines {
		if d.endsIn(l) && !sources[i].goesOn {
			return i + 1, true
		}
		// PBS leaves some quotes unescaped, and no string of its runs over a line's end.
		d.inString = d.inString && sources[i].goesOn
	}
	return len(lines), false
}

func (d *document) endsIn(line string) bool {
	if d.closingTag != "" {
		closed := strings.Count(line, d.closingTag)
		if opened := strings.Count(line, d.openingTag); opened > 0 {
			d.depth += opened - strings.Count(line, d.openingTag+"/>")
		}
		d.depth -= closed
		return closed > 0 && d.depth <= 0
	}
	for i := range len(line) {
		switch c := line[i]; {
		case d.isEscaped:
			d.isEscaped = false
		case c == '"':
			d.inString = !d.inString
		case d.inString:
			d.isEscaped = c == '\\'
		case c == '{':
			d.depth++
		case c == '}':
			d.depth--
		}
	}
	return d.depth <= 0 && strings.HasSuffix(strings.TrimSpace(line), "}")
}
