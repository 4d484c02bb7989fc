package message

import (
	"html"
	"slices"
	"strings"

	"hpcq/internal/lazy"
)

const (
	breakingTags = `br|p|div|pre|li|tr|blockquote|h1|h2|h3|h4`
	otherTags    = `code|tt|samp|kbd|span|font|a|b|i|u|em|strong|html|head|meta|body|ul|ol|table|tbody|td|hr|img|wbr|` +
		`o:p|details|summary|!doctype`
	tagEnd = `(?:\s[^<>]*)?/?>`
)

var (
	anyTag         = lazy.Compile(`(?i)</?(` + breakingTags + `|` + otherTags + `)` + tagEnd)
	breaking       = lazy.Compile(`(?i)^(?:` + breakingTags + `)$`)
	inlineCode     = lazy.Compile(`(?i)([\w,:] )<code>([^<>]*)</code>`)
	openingTags    = strings.Split(breakingTags+"|code|tt|span|font|b|html|body|!doctype", "|")
	codeAfterColon = lazy.Compile(`: ?<(?i:pre|code)` + tagEnd)
)

// opensHTML reports whether the line has a tag where no scheduler prints a job's text.
func opensHTML(line string) bool {
	start, end := strings.TrimLeft(line, " \t>"), strings.TrimRight(line, " \t/>")
	if strings.HasSuffix(end, "<br") || strings.HasSuffix(end, "<BR") {
		isJobName := strings.HasSuffix(end, "JobName=<br") || strings.HasSuffix(end, "Job_Name = <br")
		return !isJobName
	}
	if rest, isTag := strings.CutPrefix(start, "<"); isTag {
		name, _, _ := strings.Cut(rest, ">")
		name, _, _ = strings.Cut(name, " ")
		return slices.ContainsFunc(openingTags, func(tag string) bool {
			return len(tag) == len(name) && strings.EqualFold(tag, name)
		})
	}
	return strings.HasPrefix(start, "&gt;") || strings.HasPrefix(start, "&nbsp;") || codeAfterColon.MatchString(line)
}

// shownLine is one of the lines that a line of HTML shows.
type shownLine struct {
	text string
	// isEnded says that a tag ends it, and endsCode that the tag closes code of several lines.
	isEnded, endsCode bool
}

// withoutTags returns at least one line. Code within a sentence is put between backticks.
func withoutTags(line string) []shownLine {
	var shown []shownLine
	var current strings.Builder
	endLine := func(endsCode bool) {
		shown = append(shown, shownLine{text: unescaped(current.String()), isEnded: true, endsCode: endsCode})
		current.Reset()
	}
	line = inlineCode.ReplaceAllString(line, "$1`$2`")
	from, isCodeOnLine := 0, false
	for _, at := range anyTag.FindAllStringSubmatchIndex(line, -1) {
		current.WriteString(line[from:at[0]])
		from = at[1]
		name := strings.ToLower(line[at[2]:at[3]])
		isClosing := line[at[0]+1] == '/'
		switch {
		case isClosing && (name == "pre" || name == "code" && !isCodeOnLine):
			endLine(true)
		case name == "code":
			if !isClosing && strings.HasSuffix(strings.TrimSpace(current.String()), ":") {
				endLine(false)
			}
			isCodeOnLine = !isClosing
		case name == "br" || current.Len() > 0 && breaking.MatchString(name):
			endLine(false)
			isCodeOnLine = false
		}
	}
	current.WriteString(line[from:])
	if current.Len() > 0 || len(shown) == 0 {
		shown = append(shown, shownLine{text: unescaped(current.String())})
	}
	return shown
}

func unescaped(text string) string {
	return strings.ReplaceAll(html.UnescapeString(text), "\u00a0", " ")
}
