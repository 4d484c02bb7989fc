package gridengine

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
)

var hostHeadings = setOfWords(`NCPU NPROC NSOC NCOR NTHR LOAD NLOAD MEMTOT MEMUSE SWAPTO SWAPUS`)

var (
	hostHeader = lazy.Compile(`(?i)^HOSTNAME\s+ARCH\s+N(CPU|PROC)(\s|$)`)
	isReading  = lazy.Compile(`^(-|\d[\d.]*[KMGTPkmgtp]?)$`).MatchString
	// Grid Engine's own names for architectures, by which a row with no header is known.
	hostRowStart = lazy.Compile(`^\S+\s+(u?lx\d*|linux|sol|darwin|fbsd)-\w+\s+\d+\s`)
	// That of qstat -g t has a wider queue.
	hostJobsHeader = lazy.Compile(`^job-ID\s+prior\s.*\squeue\s{1,7}master\b`)
	hostInstance   = lazy.Compile(`^[\w.-]+\s+[BICPTN]+\s+(\d+/)?\d+/\d+(\s+` + instanceLetters + `)?$`)
)

// hostHeaders has the two layouts of qhost, by their number of columns.
var hostHeaders = map[int]string{
	8:  "HOSTNAME ARCH NCPU " + someLoad + " MEMTOT MEMUSE SWAPTO SWAPUS",
	11: "HOSTNAME ARCH NCPU NSOC NCOR NTHR " + someLoad + " MEMTOT MEMUSE SWAPTO SWAPUS",
}

func findHosts(passage saved.Passage) (saved.Block, bool) {
	lines := pasted(passage.Lines)
	block := saved.Block{Name: "qhost", Read: readHosts}
	var header string
	switch first := lines.at(0); {
	case text.HasPrefixFold(first, "HOSTNAME") && hostHeader.MatchString(first):
		block.Lines = lines.within(1, mostWraps, hostHeadings.makeUp)
		header = lines.joined(0, block.Lines)
		block.Lines = lines.while(block.Lines, isRule)
	case strings.Contains(first, "-") && hostRowStart.MatchString(first):
		block.Name = "part of qhost"
		block.Whole = "qhost -q"
		header = hostHeaders[len(strings.Fields(lines.joined(0, lines.longest(0, isHostRow))))]
	}
	if header == "" {
		return block, false
	}
	hasHeader := block.Lines > 0
	table := []string{header}
	columns := len(strings.Fields(header))
	for {
		next, elided := lines.pastGap(block.Lines)
		entry, end := lines.hostEntry(next, columns, len(table) > 1 && !elided)
		if end == next && next == block.Lines && hasHeader {
			end += text.DamagedRows(lines[next:], func(below int) bool {
				_, after := lines.hostEntry(next+below, columns, false)
				return after > next+below
			})
			entry = strings.Join(lines[next:end], "\n")
		}
		if end == next {
			break
		}
		table = append(table, entry)
		block.Lines = end
		if elided {
			block.Whole = "qhost -q"
		}
	}
	block.Text = text.OfLines(table)
	if len(table) == 1 || len(table) == 2 && strings.HasPrefix(table[1], "global ") {
		block.Doubt = "it is a header with no hosts"
		block.Whole = "qhost"
	}
	return block, true
}

func isHostRow(line string) bool {
	words := strings.Fields(line)
	isOther := func(word string) bool { return !isReading(word) }
	return len(words) > 2 && !slices.ContainsFunc(words[2:], isOther)
}

// hostEntry puts together a host's row, or a line under one, which it indents. Its end is at if there is neither.
func (p pasted) hostEntry(at, columns int, underHost bool) (entry string, end int) {
	end = p.shortest(at, func(line string) bool { return len(strings.Fields(line)) == columns && isHostRow(line) })
	if end > at || !underHost {
		return strings.TrimLeft(p.mended(at, end), " \t"), end
	}
	if joined, found, end := p.row(at, layoutUnderHost); found.role != "" {
		return " " + strings.TrimPrefix(joined, " "), end
	}
	switch line := p.at(at); {
	case hostJobsHeader.MatchString(p.joined(at, at+2)):
		end = p.within(at+1, mostWraps, queueHeadings.makeUp)
	case pastedResource.MatchString(line), hostInstance.MatchString(line):
		end = at + 1
	default:
		end = p.shortest(at, pastedSlave.MatchString)
	}
	return p.under(at, end), end
}
