package message

import (
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
)

var (
	// fenceMark is a fence of Markdown, Jira or a forum.
	fenceMark = lazy.Compile("(?i)```+|~~~+|\\{(code(:[^{}]*)?|noformat)\\}|\\[/?code(=\\w+)?\\]|\\{\\{\\{|\\}\\}\\}")
	language  = lazy.Compile(`^ ?[A-Za-z+#-]*\s*$`)
)

func (m *marks) takeOffFence(l *line) {
	if m.fence != "" && opensWithText(l.text) {
		m.fence = "" // the sender left the last one open
	}
	if m.fence == "" && !m.open(l) {
		return
	}
	isFence := m.stretch != l.stretch
	l.stretch = m.stretch
	l.isMarkedUp = true
	if m.close(l) {
		isFence = true
		l.unterminated = false
	}
	if isFence && text.Blank(l.text) && l.lead == "" {
		l.role = markup
	}
}

func opensWithText(line string) bool {
	line = strings.TrimSpace(line)
	if !mayHoldFence(line) {
		return false
	}
	at := fenceMark.FindStringIndex(line)
	return at != nil && at[0] == 0 && at[1] < len(line) && line[0] != '}' && line[1] != '/'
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
	// Python underlines a part of a line in a traceback with tildes.
	isUnderline := mark[0] == '~' && (strings.Contains(rest, "^") || strings.HasPrefix(l.text, "    "))
	if lead != "" && !strings.HasSuffix(lead, ":") || mark == "}}}" || isUnderline {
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

// close takes off a fence that ends the line, or that only prose follows.
func (m *marks) close(l *line) bool {
	trimmed := strings.TrimRight(l.text, " \t")
	end := -1
	if mayHoldFence(trimmed) {
		all := fenceMark.FindAllStringSubmatchIndex(trimmed, -1)
		for _, at := range all {
			after := trimmed[at[1]:]
			precedesProse := len(all) == 1 && strings.HasPrefix(after, " ") && !strings.Contains(after, "  ")
			isAtAnEnd := after == "" || precedesProse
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
	return end >= 0
}

func closes(mark, opening byte) bool { return mark == opening || mark == '}' && opening == '{' }
