package message

import (
	"strings"

	"hpcq/internal/lazy"
)

// document follows XML or JSON to the line on which it ends.
type document struct {
	// closingTag is that of the root. It is empty for JSON.
	closingTag string
	braces     int
	inString   bool
	isEscaped  bool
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
			return &document{closingTag: "</" + root[1] + ">"}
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
		return strings.Contains(line, d.closingTag)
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
			d.braces++
		case c == '}':
			d.braces--
		}
	}
	return d.braces <= 0 && strings.HasSuffix(strings.TrimSpace(line), "}")
}
