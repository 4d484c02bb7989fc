package gridengine

import (
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
)

var xmlRoot = lazy.Compile(`^(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(job_info|detailed_job_info|unknown_jobs|qhost)[\s>]`)

// xmlDocuments is by the name of the root.
var xmlDocuments = map[string]saved.Block{
	"job_info":          {Name: "qstat -xml", Read: ReadQueueXML},
	"detailed_job_info": {Name: "qstat -j -xml", Read: saved.Zoneless(ReadDetailsXML)},
	"unknown_jobs":      {Name: "qstat -j -xml", Read: saved.Zoneless(ReadDetailsXML)},
	"qhost":             {Name: "qhost -xml", Read: saved.Zoneless(ReadHostsXML)},
}

// longestComment is how many lines may stand above the root.
const longestComment = 32

// longestValue is how many lines an environment may take up.
const longestValue = 400

func findXML(passage saved.Passage) (saved.Block, bool) {
	lines := pasted(passage.Lines)
	if !strings.HasPrefix(lines.at(0), "<") {
		return saved.Block{}, false
	}
	head := mostWraps
	if strings.Contains(lines.joined(0, 2), "<!--") {
		head = longestComment
	}
	parts := xmlRoot.FindStringSubmatch(lines.joined(0, head))
	if parts == nil {
		return saved.Block{}, false
	}
	root := parts[1]
	block := xmlDocuments[root]
	block.Lines = lines.endOfXML(root)
	block.Text = text.OfLines(lines[:block.Lines])
	block.Text = wrappedMessage.ReplaceAllStringFunc(block.Text, func(message string) string {
		return strings.Join(strings.Fields(message), " ")
	})
	return block, true
}

var wrappedMessage = lazy.Compile(`<(MES|QIM)_message>[^<\n]*\n[^<]*`)

// endOfXML is the line after the one that closes the root, or after the last tag of a document that is cut off.
func (p pasted) endOfXML(root string) (end int) {
	opening, closing := "<"+root, "</"+root+">"
	depth := 0 // qstat has a job_info inside its job_info
	for i := 0; i < len(p) && i < end+longestValue; i++ {
		line := p.at(i)
		if depth > 0 && strings.HasPrefix(line, "<?xml") {
			break
		}
		if strings.HasPrefix(line, "<") || strings.HasSuffix(line, ">") && strings.Contains(line, "</") {
			end = i + 1
		}
		closed := strings.Count(line, closing)
		depth += strings.Count(line, opening) - strings.Count(line, opening+"/>") - closed
		if closed > 0 && depth <= 0 {
			return i + 1
		}
	}
	return end
}
