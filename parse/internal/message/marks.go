package message

import "strings"

// marks takes quoting, fences and tags off lines, and remembers what is open.
type marks struct {
	fence    string // what will close the open one
	inHTML   bool
	stretch  int
	depth    int // of the last line
	script   scriptHead
	emphasis emphasis
}

// takeOff appends the lines that one line of the input makes, which is at least one.
func (m *marks) takeOff(l line, to []line) []line {
	seen := signsOf(l.text)
	m.inHTML = m.inHTML || m.fence == "" && seen.has(signOfHTML) && opensHTML(l.text)
	if !m.inHTML {
		m.classify(&l, seen)
		return append(to, l)
	}
	l.text, l.depth = unquoted(l.text)
	pieces := withoutTags(l.text)
	for i, piece := range pieces {
		shown := l
		shown.text = piece.text
		if len(pieces) > 1 {
			shown.literal = piece.text
		}
		shown.unterminated = l.unterminated && i == len(pieces)-1 && !piece.isEnded
		m.classify(&shown, signsOf(piece.text))
		to = append(to, shown)
		if piece.endsCode {
			m.stretch++
		}
	}
	return to
}

// continuing puts a later piece of a long line where its first piece is.
func (m *marks) continuing(l line) line {
	l.depth = m.depth
	l.stretch = m.stretch
	l.isMarkedUp = m.fence != "" || m.inHTML
	return l
}

func (m *marks) classify(l *line, seen signs) {
	asSeen := l.text
	rest, depth := unquoted(l.text)
	l.text = rest
	l.depth += depth
	m.depth = l.depth
	l.stretch = m.stretch
	l.isMarkedUp = m.fence != "" || m.inHTML
	if seen.has(signOfFence) {
		m.takeOffFence(l)
	}
	if m.script.holds(l.text) {
		return
	}
	if seen.has(signOfPrompt) {
		if command, ok := typedAt(l.text); ok {
			l.role = prompt
			l.text = command
			m.emphasis.heading = ""
			return
		}
	}
	if seen.has(signOfEmphasis) {
		m.emphasis.takeOff(l)
	}
	if l.text != asSeen {
		seen = signsOf(l.text)
	}
	if !seen.has(signOfValue) {
		m.emphasis.note(l.text)
	}
}

// unquoted takes off the marks of a reply, each with the one space that a mail program adds.
func unquoted(line string) (rest string, depth int) {
	const maxGap = 3
	rest = line
	for {
		start := 0
		for start < len(rest) && start <= maxGap && rest[start] == ' ' {
			start++
		}
		if start == len(rest) || rest[start] != '>' {
			break
		}
		rest = rest[start+1:]
		depth++
	}
	if depth > 0 {
		rest = strings.TrimPrefix(rest, " ")
	}
	return rest, depth
}
