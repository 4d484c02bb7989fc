package logcause

import (
	"strings"

	"hpcq/internal/lazy"
	"hpcq/internal/runon"
)

// What tells a sender's sentence from a line that a program printed.
var (
	// printedStart is a program's name, a path, a rank, a time or a level.
	printedStart = lazy.Compile(`^(?:[^\s:]+:(?: |\d|$)|[\[/<=*+(]|\d+[-/:]\d|` +
		`(?:\S+ ){0,2}(?:ERROR|FATAL|WARN|INFO)|` +
		`(?i:(?:fatal |runtime |parse )?error)(?::| in | occurred)|Exception |Lmod has|` +
		`terminate called|(?:mpi|prte)(?:run|exec) (?:was|has|noticed|detected)|Caused by: )`)
	// heading looks like a program's name, and is a person's.
	heading = lazy.Compile(`(?i)^(?:subject|re|fwd?|title|note|p\.?s\.?|edit|update|question|problem|issue|q|btw|fyi)` +
		`\d?: +`)
	personal = lazy.Compile(`(?:^|[\s(])(?:[Ii](?:['’](?:m|ve|d|ll))? [a-z]{2}|(?:[Mm]y|[Oo]ur) [a-zA-Z]|me[\s,.])|` +
		`\w \w.*[a-z]\x60?\?$|^(?:Hi|Hello|Dear|Hey)\b[^:]{0,30}[,!.]|^(?:Hi|Hello|Hey)$|` +
		`(?i:^(?:many )?thank(?:s| you)\b|^(?:(?:best|kind) )?(?:regards|wishes)\b|^(?:cheers|best),?$|\bwrote:$)`)
	smallWord = lazy.Compile(`(?i)(?:^|\s)(?:the|an?|it|its|this|that|is|was|were|are|be|been|not|no|but|or|if|of|` +
		`about|with|from|because|like|got|gets?|getting|says?|said|saw|see|seen|hit|had|has|think|maybe|perhaps|` +
		`probably|could|might|never|we|they|she|he|\w+n['’]t)(?:\s|$)`)
	// predicate makes a sentence of a message that starts a line.
	predicate = lazy.Compile(`^\W{0,2} (?:errors?|messages?|is|was|isn['’]t|wasn['’]t|seems?|might|could|would|` +
		`happen(?:s|ed)|again)\b`)
	denial = lazy.Compile(`(?i)\b(?:not|no|never|without|nor|if|whether|used to|expected)\b[^,.;]*$|` +
		`n['’]t\b[^,.;]*$`)
	quotesMessage = lazy.Compile("^[\\w ,]+ `[\\w./-]+: [^`]+`")
	// quotation is where a sentence starts to quote a line: at a mark or a colon, before a name and its colon.
	quotation = lazy.Compile("(?:[`\"“]|: +)((?:(?:[\\w./-]+|CUDA error):|can't get password entry) [^`”]+)")
)

func (l *line) looksPrinted() bool {
	return l.isCode || l.isBoxed || printedStart.MatchString(l.text) && !heading.MatchString(l.text)
}

// isPersonal reports whether someone speaks in the line: of themselves, to ask, to greet or to thank.
func (l *line) isPersonal() bool {
	return !l.looksPrinted() && (personal.MatchString(l.text) || quotesMessage.MatchString(l.text))
}

// isSentence reports whether the line reads as prose. A program may print such a line too.
func (l *line) isSentence() bool {
	return !l.looksPrinted() && l.hit == nil && !l.indented && smallWord.MatchString(l.text)
}

// onlyMentions reports whether the line's signature is within a sentence about it.
func (l *line) onlyMentions() bool {
	if l.hit == nil || l.looksPrinted() {
		return false
	}
	before, after := l.text[:l.hit.start], l.text[min(len(l.text), l.hit.end):]
	// The name of an exception may be any word, and so may the first after a traceback.
	if l.hit.Role == vague && personal.MatchString(l.text) {
		return true
	}
	if heading.MatchString(l.text) || personal.MatchString(before) || personal.MatchString(after) {
		return true
	}
	const longerThanAMention = 40
	if l.hit.end-l.hit.start > longerThanAMention && !strings.ContainsAny(before, "`\"“") {
		return false
	}
	// A program says what it tried, and after a colon what came of it.
	followsColon := strings.HasSuffix(strings.TrimRight(before, " "), ":") ||
		strings.HasPrefix(l.text[l.hit.start:], ":")
	return smallWord.MatchString(before) && !followsColon || before == "" && predicate.MatchString(after)
}

// quotedIn is the line of a log that a sentence gives word for word, unless it denies having seen it.
func quotedIn(sentence string) (string, bool) {
	at := quotation.FindStringSubmatchIndex(sentence)
	if at == nil || denial.MatchString(sentence[:at[0]]) {
		return "", false
	}
	quoted := sentence[at[2]:at[3]]
	if end := strings.LastIndexByte(quoted, '"'); sentence[at[0]] == '"' && end > 0 {
		quoted = quoted[:end]
	}
	quoted, _ = runon.Cut(quoted)
	return quoted, true
}
