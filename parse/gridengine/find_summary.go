package gridengine

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// SummaryName is that of a block of qstat -g c. It holds no job and no node, and is for ExplainWaits.
const SummaryName = "qstat -g c"

var (
	summaryHeader   = lazy.Compile(`^CLUSTER QUEUE\s+CQLOAD\s+USED\s`)
	summaryHeadings = setOfWords(`RES AVAIL TOTAL aoACDS cdsuE aoACDPS s A S C u d D o E P`)
	summaryRow      = lazy.Compile(`^[\w.-]+\s+([\d.]+|-NA-)(\s+\d+)+$`)
)

func findSummary(passage saved.Passage) (saved.Block, bool) {
	lines := pasted(passage.Lines)
	if !strings.HasPrefix(lines.at(0), "CLUSTER") || !summaryHeader.MatchString(lines.at(0)) {
		return saved.Block{}, false
	}
	end := lines.within(1, mostWraps, summaryHeadings.makeUp)
	table := []string{strings.Replace(lines.joined(0, end), "CLUSTER ", "", 1)}
	isRow := func(line string) bool {
		return summaryRow.MatchString(line) && len(strings.Fields(line)) == len(strings.Fields(table[0]))
	}
	end = lines.while(end, isRule)
	for {
		at, _ := lines.pastGap(end)
		after := lines.shortest(at, isRow)
		if after == at {
			return saved.Block{Lines: end, Name: SummaryName, Text: text.OfLines(table)}, true
		}
		table = append(table, lines.joined(at, after))
		end = after
	}
}

// summaryOutage is what the column cdsuE counts.
const summaryOutage = "disabled, not responding or in error"

// closedQueues reads the Text of a summary, and says of each queue whether only an admin can give it a slot.
func closedQueues(summary string) map[string]bool {
	header, rows, _ := strings.Cut(summary, "\n")
	headings := strings.Fields(header)
	total, closed := slices.Index(headings, "TOTAL"), slices.Index(headings, "cdsuE")
	queues := map[string]bool{}
	for line := range strings.Lines(rows) {
		cells := strings.Fields(line)
		if len(cells) == len(headings) && total > 0 && closed > 0 {
			slots := text.Int(cells[total]).Or(0)
			queues[cells[0]] = slots > 0 && text.Int(cells[closed]) == model.Some(slots)
		}
	}
	return queues
}
