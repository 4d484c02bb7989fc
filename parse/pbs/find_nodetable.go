package pbs

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// nodeTable is a table of pbsnodes. Each row is given the form of part of a node's record.
type nodeTable struct {
	name   string
	header string
	row    *lazy.Regexp
	// attributes makes those beyond the state of the cells that follow it.
	attributes func(cells []string) []model.Field
}

const (
	nameAndState = `^(\w\S*) ([a-zA-Z<][a-z,<>*-]+)`
	sizeWord     = `(\d+ ?[kmgtp]?b|--)`
	freeOfTotal  = ` (-?\d+)/(\d+)`
)

var nodeTables = []nodeTable{
	{
		name:   "pbsnodes -aSj",
		header: "vnode state njobs run susp f/t f/t f/t f/t jobs",
		row: lazy.Compile(nameAndState + ` \d+ \d+ \d+ ` + sizeWord + `/` + sizeWord +
			freeOfTotal + ` -?\d+/\d+` + freeOfTotal + ` (--|\d\S*)$`),
		attributes: useOfNode,
	},
	{
		name:   "pbsnodes -aS",
		header: "vnode state OS hardware host queue mem ncpus nmics ngpus comment",
		row:    lazy.Compile(nameAndState + ` \S+ \S+ (\S+) (\S+) ` + sizeWord + ` (\d+) \d+ (\d+) (.+)$`),
		attributes: func(cells []string) []model.Field {
			return fieldsOf(cells, "resources_available.host", "queue", "resources_available.mem",
				"resources_available.ncpus", "resources_available.ngpus", "comment")
		},
	},
}

func fieldsOf(cells []string, names ...string) []model.Field {
	var fields []model.Field
	for i, name := range names {
		if cells[i] != "--" && cells[i] != "" {
			fields = append(fields, model.Field{Name: name, Value: cells[i]})
		}
	}
	return fields
}

// useOfNode reads what is free and the total, of memory, CPUs and GPUs, and then the jobs.
func useOfNode(cells []string) []model.Field {
	inUse := func(free, total string) string { return strconv.Itoa(text.Int(total).Or(0) - text.Int(free).Or(0)) }
	memory := strings.ReplaceAll(cells[1], " ", "")
	memoryUsed := ""
	if free, known := size(strings.ReplaceAll(cells[0], " ", "")).Get(); known {
		memoryUsed = fmt.Sprintf("%db", int64(max(0, size(memory).Or(0)-free)))
	}
	values := []string{memory, memoryUsed, cells[3], inUse(cells[2], cells[3]), cells[5], inUse(cells[4], cells[5])}
	return fieldsOf(append(values, cells[6]), "resources_available.mem", "resources_assigned.mem",
		"resources_available.ncpus", "resources_assigned.ncpus",
		"resources_available.ngpus", "resources_assigned.ngpus", "jobs")
}

var nodeBanner = lazy.Compile(`^((mem|ncpus|nmics|ngpus)\s*)+$`)

// findNodeTable takes pbsnodes -aS or -aSj. The rows of the latter are like no others, and need no header.
func findNodeTable(p saved.Passage) (saved.Block, bool) {
	at := 0
	for at < maxWrappedLines && nodeBanner.MatchString(lineAt(p.Lines, at)) {
		at++
	}
	if !strings.HasPrefix(lineAt(p.Lines, at), "vnode ") {
		if strings.Count(lineAt(p.Lines, 0), "/") < 2 {
			return saved.Block{}, false
		}
		block := nodeTables[0].block(p.Lines, 0)
		return block, block.Lines > 0
	}
	header := ""
	for range maxWrappedLines {
		header = text.Collapsed(header + " " + lineAt(p.Lines, at))
		at++
		if found := slices.IndexFunc(nodeTables, func(t nodeTable) bool { return t.header == header }); found >= 0 {
			return nodeTables[found].block(p.Lines, pastRulers(p.Lines, at)), true
		}
	}
	return saved.Block{}, false
}

func (t nodeTable) block(lines []string, at int) saved.Block {
	block := saved.Block{Lines: at, Name: t.name, Read: readPastedNodes, Whole: wholeNodes}
	var records strings.Builder
	for {
		cells, end := t.rowAt(lines, pastGap(lines, block.Lines))
		if cells == nil {
			break
		}
		rec := pastedRecord{record: record{id: cells[0]}, elided: true}
		rec.fields = append(fieldsOf(cells[1:], "state"), t.attributes(cells[2:])...)
		records.WriteString(rec.text(""))
		block.Lines = end
	}
	block.Text = records.String()
	if block.Text == "" {
		block.Doubt = "it has a header, and no row that can be read"
	}
	return block
}

func (t nodeTable) rowAt(lines []string, at int) (cells []string, end int) {
	row := ""
	for end = at + 1; end <= at+maxWrappedLines && lineAt(lines, end-1) != ""; end++ {
		row = text.Collapsed(row + " " + lineAt(lines, end-1))
		if found := t.row.FindStringSubmatch(row); found != nil {
			return found[1:], end
		}
		if len(lines[end-1]) < mailWidth-tabWidth {
			break
		}
	}
	return nil, at
}

// nodeNameWidth is what pbsnodes -l pads a name to.
const nodeNameWidth = 20

var nodeOutRow = lazy.Compile(`^(\w[\w.\[\]-]*)(\s+)(\S+)\s*(.*)$`)

// findNodesOut takes pbsnodes -l. "node4 down" is also English, so its padding or its command must bear it out.
func findNodesOut(p saved.Passage) (saved.Block, bool) {
	flags, _, _ := commandWords(p.Command, "pbsnodes")
	wasAskedFor := strings.Contains(flags, "l")
	block := saved.Block{Name: "pbsnodes -l", Read: readPastedNodes, Whole: wholeNodes}
	var records strings.Builder
	for ; block.Lines < len(p.Lines); block.Lines++ {
		content := lineAt(p.Lines, block.Lines)
		if !wasAskedFor && !strings.Contains(content, "  ") {
			break
		}
		found := nodeOutRow.FindStringSubmatch(content)
		if found == nil || !nodeStates.MatchString(found[3]) {
			break
		}
		name, state, comment := found[1], found[3], found[4]
		isPadded := len(name)+len(found[2]) == nodeNameWidth+1 && len(found[2]) > 1
		isPlainWord := !strings.ContainsAny(name, "0123456789.-_")
		isTerse := !isPlainWord && (comment == "" || strings.Contains(state, ","))
		if !isPadded && (!wasAskedFor || !isTerse) {
			break
		}
		rec := pastedRecord{record: record{id: name, fields: fieldsOf([]string{state, comment}, "state", "comment")}}
		rec.elided = true
		records.WriteString(rec.text(""))
	}
	block.Text = records.String()
	return block, block.Lines > 0
}
