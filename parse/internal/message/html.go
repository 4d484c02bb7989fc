package message

import (
	"html"
	"strings"

	"hpcq/internal/lazy"
)

const (
	breakingTags = `br|p|div|pre|li|tr|blockquote|h[1-6]`
	otherTags    = `code|tt|samp|kbd|span|font|a|b|i|u|em|strong|html|head|meta|body|ul|ol|table|tbody|td|hr|img|wbr|` +
		`o:p|details|summary|!doctype`
	tagEnd = `(?:\s[^<>]*)?/?>`
)

var (
	anyTag    = lazy.Compile(`(?i)</?(` + breakingTags + `|` + otherTags + `)` + tagEnd)
	breaking  = lazy.Compile(`(?i)^(?:` + breakingTags + `)$`)
	htmlStart = lazy.Compile(`(?i)^[\s>]*(?:<(?:` + breakingTags + `|code|tt|span|font|html|body|!doctype)` + tagEnd +
		`|&gt;|&nbsp;)|: ?<(?:pre|code)` + tagEnd + `|<br ?/?>\s*$`)
)

// opensHTML reports whether the line has a tag where no scheduler prints a job's text.
func opensHTML(line string) bool {
	for _, sign := range []string{"<br", "<BR", "<p", "<P>", "<PRE", "<code", "<CODE", "<div", "<DIV", "<tt", "<span",
		"<font", "<html", "<HTML", "<bo", "<bl", "<li>", "<!D", "<!d", "&gt;", "&nbsp;"} {
		if strings.Contains(line, sign) {
			return htmlStart.MatchString(line)
		}
	}
	return false
}

// withoutTags returns the lines that a line of HTML shows, and whether it ends a stretch of code.
func withoutTags(line string) (shown []string, closesCode bool) {
	var current strings.Builder
	from := 0
	for _, at := range anyTag.FindAllStringSubmatchIndex(line, -1) {
		current.WriteString(line[from:at[0]])
		from = at[1]
		name := strings.ToLower(line[at[2]:at[3]])
		isClosing := line[at[0]+1] == '/'
		closesCode = closesCode || isClosing && name == "pre"
		startsCode := name == "code" && strings.HasSuffix(strings.TrimSpace(current.String()), ":")
		if name == "br" || current.Len() > 0 && (startsCode || breaking.MatchString(name)) {
			shown = append(shown, unescaped(current.String()))
			current.Reset()
		}
	}
	current.WriteString(line[from:])
	if current.Len() > 0 || len(shown) == 0 {
		shown = append(shown, unescaped(current.String()))
	}
	return shown, closesCode
}

func unescaped(text string) string {
	return strings.ReplaceAll(html.UnescapeString(text), "\u00a0", " ")
}
