package pbs

import (
	"encoding/json"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/internal/pick"
	"hpcq/parse/internal/saved"
)

var (
	jsonStart = lazy.Compile(`^\{\s*"(timestamp|pbs_version|pbs_server|Jobs|nodes)"`)
	jsonOfPBS = lazy.Compile(`"(pbs_version|pbs_server|Job_Name|job_state|Mom)"\s*:|"Jobs"\s*:\s*\{\s*"\d`)
	// jsonLine is a whole line of those that PBS and jq write, with one value or bracket on each.
	jsonLine = lazy.Compile(`^(("[^"]*"\s*:\s*)?(".*"|[{\[]|\{\s*\}|\[.*\])|"[^"]*"\s*:\s*[^"\s]+|[}\]]),?$`)
)

// findJSON takes qstat -f -F json or pbsnodes -F json, down to its last brace.
func findJSON(p saved.Passage) (saved.Block, bool) {
	first := lineAt(p.Lines, 0)
	if !strings.HasPrefix(first, "{") {
		return saved.Block{}, false
	}
	head := strings.Join(p.Lines[:min(len(p.Lines), linesToProve)], "\n")
	if !jsonStart.MatchString(strings.TrimSpace(head)) || !jsonOfPBS.MatchString(head) {
		return saved.Block{}, false
	}
	block := saved.Block{Lines: 1, Text: first + "\n", Read: withDetails(ReadJSON)}
	isClosed := json.Valid([]byte(first))
	if first == "{" {
		block.Text, block.Lines, isClosed = jsonLines(p.Lines)
	}
	isOfNodes := strings.Contains(head, `"nodes"`) && !strings.Contains(head, `"Jobs"`)
	block.Name = pick.If(isOfNodes, "pbsnodes -F json", "qstat -f -F json")
	if !isClosed {
		block.Whole = pick.If(isOfNodes, wholeNodes, wholeJob)
	}
	return block, true
}

// jsonLines goes by whole lines, since the quotes and braces inside PBS's values are not always escaped.
func jsonLines(lines []string) (document string, end int, isClosed bool) {
	var b strings.Builder
	for depth := 0; depth > 0 || end == 0; {
		line, next := wholeJSONLine(lines, pastGap(lines, end))
		switch {
		case line == "":
			return b.String(), end, false
		case line[0] == '}' || line[0] == ']':
			depth--
		case strings.HasSuffix(line, "{") || strings.HasSuffix(line, "["):
			depth++
		}
		b.WriteString(line + "\n")
		end = next
	}
	return b.String(), end, true
}

// maxValueLines is how many lines a mail program is taken to make of one value.
const maxValueLines = 20

// wholeJSONLine is empty if none starts at that line.
func wholeJSONLine(lines []string, at int) (line string, end int) {
	line = lineAt(lines, at)
	for end = at + 1; !jsonLine.MatchString(line); end++ {
		rest := lineAt(lines, end)
		if !strings.HasPrefix(line, `"`) || rest == "" || end > at+maxValueLines {
			return "", at
		}
		line += " " + rest
	}
	return line, end
}

var xmlStart = lazy.Compile(`^(<\?xml[^>]*>\s*)?<Data>\s*(<Job>|<Node>|</Data>)`)

// findXML takes Torque's qstat -x or pbsnodes -x.
func findXML(p saved.Passage) (saved.Block, bool) {
	first := lineAt(p.Lines, 0)
	if !strings.HasPrefix(first, "<Data>") && !strings.HasPrefix(first, "<?xml") {
		return saved.Block{}, false
	}
	start := xmlStart.FindString(first + lineAt(p.Lines, 1) + lineAt(p.Lines, 2))
	if start == "" {
		return saved.Block{}, false
	}
	isOfNodes := strings.HasSuffix(start, "<Node>")
	block := saved.Block{Name: pick.If(isOfNodes, "pbsnodes -x", "qstat -x"), Read: withDetails(ReadXML)}
	var isClosed bool
	block.Text, block.Lines, isClosed = xmlLines(p.Lines)
	if !isClosed {
		block.Whole = pick.If(isOfNodes, "pbsnodes -a", wholeJob)
	}
	return block, true
}

// xmlLines undoes the breaks of a mail program, which are at spaces, and those of a terminal inside a tag.
func xmlLines(lines []string) (document string, end int, isClosed bool) {
	const closing = "</Data>"
	var b strings.Builder
	inTag := false
	for at := 0; at < min(len(lines), end+maxValueLines); at++ {
		content := lineAt(lines, at)
		if end > 1 && strings.HasPrefix(content, "<Data>") {
			break
		}
		inValue := b.Len() > 0 && !inTag && !strings.HasSuffix(b.String(), ">") && !strings.HasPrefix(content, "<")
		if inValue || inTag && strings.HasSuffix(b.String(), "<?xml") {
			b.WriteByte(' ')
		}
		searched := max(0, b.Len()-len(closing))
		b.WriteString(content)
		if found := strings.Index(b.String()[searched:], closing); found >= 0 {
			return b.String()[:searched+found+len(closing)] + "\n", at + 1, true
		}
		if last := strings.LastIndexAny(content, "<>"); last >= 0 {
			inTag = content[last] == '<'
			end = at + 1
		}
	}
	return b.String(), end, false
}
