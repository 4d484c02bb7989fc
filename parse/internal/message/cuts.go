package message

import (
	"strings"

	"hpcq/internal/lazy"
)

const cutWords = `(?:\d+ )?(?:[a-z]+ ){0,3}(?:snip(?:ped|page)?|cut|truncated|trimmed|omitted|removed|skipped|elided)` +
	`(?: [a-z]+){0,3}`

var cutMark = lazy.Compile(`(?i)^(?:[\[(<{]? ?(?:\.{3,}|…|⋮|\. \. \.) ?[\])>}]?|` +
	`[\[(<{*.…-]+ ?(?:8< ?)?(?:` + cutWords + `|8<|(?:\d+|many) more(?: [a-z]+){0,3}) ?[\])>}*.…-]*)$`)

// isCutMark reports whether the line says that the sender left something out.
func isCutMark(line string) bool {
	const longest = 60
	line = strings.TrimSpace(line)
	if line == "" || len(line) > longest || strings.IndexByte("[(<{*.-…", line[0]) < 0 {
		return false
	}
	isElement := line[0] == '<' && strings.ContainsAny(line, "/_=")
	return !isElement && cutMark.MatchString(line)
}
