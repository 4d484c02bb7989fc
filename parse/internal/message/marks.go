package message

import (
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
)

// marks takes quoting, fences and tags off lines, and remembers what is open.
type marks struct {
	fence   string // what will close the open one
	inHTML  bool
	stretch int
	last    line
	script  scriptHead
}

// takeOff appends the lines that one line of the input makes, which is at least one.
func (m *marks) takeOff(l line, to []line) []line {
	m.inHTML = m.inHTML || m.fence == "" && opensHTML(l.text)
	if !m.inHTML {
		return append(to, m.classify(l))
	}
	pieces, closes := withoutTags(l.text)
	for _, piece := range pieces {
		l.text = piece
		if len(pieces) > 1 {
			l.literal = piece
		}
		to = append(to, m.classify(l))
	}
	if closes {
		m.stretch++
	}
	return to
}

// continuing puts a later piece of a long line where its first piece is.
func (m *marks) continuing(l line) line {
	l.depth = m.last.depth
	l.stretch = m.last.stretch
	l.isMarkedUp = m.last.isMarkedUp
	return l
}

func (m *marks) classify(l line) line {
	l.text, l.depth = unquoted(l.text)
	m.takeOffFence(&l)
	isOfScript := m.script.holds(l.text)
	if command, ok := typedAt(l.text); ok && !isOfScript {
		l.role = prompt
		l.text = command
	}
	m.last = l
	return l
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

var (
	// fenceMark is a fence of Markdown, Jira or a forum.
	fenceMark = lazy.Compile("(?i)```+|~~~+|\\{(code(:[^{}]*)?|noformat)\\}|\\[/?code(=\\w+)?\\]|\\{\\{\\{|\\}\\}\\}")
	language  = lazy.Compile(`^ ?[\w+#.-]*\s*$`)
)

func (m *marks) takeOffFence(l *line) {
	isOpen := m.fence != ""
	whole := l.text
	if strings.ContainsAny(whole, "`~{}[") {
		if !isOpen {
			isOpen = m.open(l)
		}
		l.stretch = m.stretch
		if isOpen {
			m.close(l)
		}
	} else {
		l.stretch = m.stretch
	}
	l.isMarkedUp = isOpen || m.inHTML
	if len(l.text) < len(whole) && text.Blank(l.text) {
		l.role = markup
	}
}

func mayHoldFence(line string) bool {
	for _, start := range []string{"```", "~~~", "{code", "{noformat", "code]", "CODE]", "[code=", "{{{", "}}}"} {
		if strings.Contains(line, start) {
			return true
		}
	}
	return false
}

// open takes off a fence that starts the line or follows a colon. A backtick with no partner at its start is one too.
func (m *marks) open(l *line) bool {
	trimmed := strings.TrimSpace(l.text)
	if strings.HasPrefix(trimmed, "`") && strings.Count(trimmed, "`") == 1 {
		m.fence = "`"
		m.stretch++
		_, l.text, _ = strings.Cut(l.text, "`")
		return true
	}
	if !mayHoldFence(l.text) {
		return false
	}
	at := fenceMark.FindStringIndex(l.text)
	if at == nil {
		return false
	}
	lead, mark, rest := strings.TrimSpace(l.text[:at[0]]), l.text[at[0]:at[1]], l.text[at[1]:]
	if lead != "" && !strings.HasSuffix(lead, ":") || mark == "}}}" {
		return false
	}
	m.fence = mark
	m.stretch++
	l.lead = lead
	l.text = rest
	if language.MatchString(rest) {
		l.text = ""
	}
	return true
}

// close takes off a fence that is alone on the line or ends it.
func (m *marks) close(l *line) {
	trimmed := strings.TrimRight(l.text, " \t")
	end := -1
	if mayHoldFence(trimmed) {
		for _, at := range fenceMark.FindAllStringSubmatchIndex(trimmed, -1) {
			isAtAnEnd := at[1] == len(trimmed) || text.Blank(trimmed[:at[0]])
			if isAtAnEnd && (m.fence == "`" || closes(trimmed[at[0]], m.fence[0])) {
				end = at[0]
			}
		}
	} else if m.fence == "`" && strings.HasSuffix(trimmed, "`") && strings.Count(trimmed, "`")%2 == 1 {
		end = len(trimmed) - 1
	}
	if end >= 0 {
		l.text = trimmed[:end]
		m.fence = ""
		m.stretch++
	}
}

func closes(mark, opening byte) bool { return mark == opening || mark == '}' && opening == '{' }

const cutWords = `(?:\d+ )?(?:[a-z]+ ){0,3}(?:snip(?:ped|page)?|cut|truncated|trimmed|omitted|removed|skipped|elided)` +
	`(?: [a-z]+){0,3}`

var cutMark = lazy.Compile(`(?i)^(?:[\[(<{]? ?(?:\.{3,}|…|⋮|\. \. \.) ?[\])>}]?|` +
	`[\[(<{*.…-]+ ?(?:8< ?)?(?:` + cutWords + `|8<|(?:\d+|many) more(?: [a-z]+){0,3}) ?[\])>}*.…-]*|snip)$`)

// isCutMark reports whether the line says that the sender left something out.
func isCutMark(line string) bool {
	const longest = 60
	line = strings.TrimSpace(line)
	if line == "" || len(line) > longest || !strings.ContainsRune("[(<{*.-s\u00e2", rune(line[0])) {
		return false
	}
	isElement := line[0] == '<' && strings.ContainsAny(line, "/_=")
	return !isElement && cutMark.MatchString(line)
}
