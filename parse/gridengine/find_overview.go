package gridengine

import (
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

var (
	overviewHeading = lazy.Compile(`^(Jobs? (can ?not run|dropped) |Not all array tasks may be started )`)
	isNumberList    = lazy.Compile(`^\d+(,\s*\d+)*,?$`).MatchString
)

// findOverview finds what qstat -j prints with no id: the notes that are about all jobs, then lists of jobs by reason.
func findOverview(passage saved.Passage) (saved.Block, bool) {
	lines := pasted(passage.Lines)
	var entries []string
	end := 0
	if strings.HasPrefix(lines.at(0), schedulingInfoName) {
		var general detailScan
		general, end = lines.detail(0)
		for _, a := range general.attributes {
			entries = append(entries, " "+a.value)
		}
	}
	reasons := 0
	for {
		at, _ := lines.pastGap(end)
		if !overviewHeading.MatchString(lines.at(at)) {
			break
		}
		list := lines.within(at+1, mostWraps, func(line string) bool { return line != "" && !isNumberList(line) })
		after := lines.while(list, isNumberList)
		if after == list || list > at+2 {
			break
		}
		entries = append(entries, lines.joined(at, list), lines.joined(list, after))
		end = after
		reasons++
	}
	block := saved.Block{Lines: end, Name: "qstat -j for all jobs", Whole: "qstat -j ID", Read: readOverview}
	block.Text = text.OfLines(entries)
	return block, reasons > 0
}

// readOverview takes indented lines for the notes that are about all jobs.
func readOverview(r io.Reader, _ *time.Location, out *model.Listing) error {
	var general, numbers []string
	var reason string
	own := map[string][]string{}
	lines := text.NewLines(r)
	for lines.NextContent() {
		line := strings.TrimSpace(lines.Text)
		switch {
		case isNumberList(line):
			for number := range strings.FieldsSeq(strings.ReplaceAll(line, ",", " ")) {
				if own[number] == nil {
					numbers = append(numbers, number)
				}
				own[number] = append(own[number], reason)
			}
		case overviewHeading.MatchString(line):
			reason = line
		default:
			general = append(general, line)
		}
	}
	// Each job gets a copy of them, and one of each kind says as much.
	kinds := map[string]bool{}
	general = slices.DeleteFunc(general, func(note string) bool {
		kind, _ := classifyNote(note)
		seen := kinds[kind]
		kinds[kind] = true
		return seen
	})
	for _, number := range numbers {
		d := newDescription()
		d.partial = true
		d.number = number
		d.info = slices.Concat(general, own[number])
		if err := d.finish(out); err != nil {
			return err
		}
	}
	return lines.Err()
}
