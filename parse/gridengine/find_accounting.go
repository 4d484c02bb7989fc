package gridengine

import (
	"cmp"
	"io"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

const (
	accountedTime = `(-/-|undefined|\w{3} \w{3} +\d+ [\d:]{8} \d{4}|[\d/-]{10} [\d:.]+)`
	// ownFields are those that only qacct has.
	ownFields = `jobnumber\s+\d+|qsub_time\s+` + accountedTime + `|failed\s{2,}\d+(\s*:\s+\S.*)?|` +
		`failed:?\s+\d+\s*:\s+(assumedly|before|in|qmaster|execd|opening|searching|changing|application)\b.*|` +
		`failed\s\d+ : (rescheduling|migrating|through signal|shepherd .*)|` +
		`exit_status\s+-?\d+(\s+\(.*\))?|(ru_[a-z]+|maxvmem)\s+\d\S*|(granted_pe|deleted_by|pe_taskid)\s+\S+`
	// commonFields could be anyone's.
	commonFields = `(qname|hostname|group|owner|project|department|jobname|account|jclass|[a-z]+_[a-z_]+)\s+\S+|` +
		`(taskid|priority|slots|failed|wallclock|cpu|mem|io|iow|ioops|maxrss|maxpss|arid)\s+(-?\d\S*|undefined|NONE)|` +
		`\w+_time\s+` + accountedTime + `|cwd\s+(/.*|NONE)|category\s+(-.*|NONE)|` +
		`(submit_cmd\w*|submission_command\w*|bound_cores)\s+.*|exit_status:\s+\d+`
)

var (
	ownField    = lazy.Compile(`(?i)^(` + ownFields + `)$`)
	commonField = lazy.Compile(`(?i)^(` + commonFields + `)$`)
	// A field of some other version is known by its padding, between two that are known.
	paddedField = lazy.Compile(`^[a-z]\w*(\s{2,}\S.*)?$`)
	totalsLine  = lazy.Compile(`^(Total System Usage|([A-Z]+\s+)*WALLCLOCK\s+UTIME[A-Z\s]*|` +
		`[A-Z]{2,6}(\s+[A-Z]{2,6})*|` +
		`={3,}|(\S+\s+)?\d[\d.]*(\s+\d[\d.]*)+|\d+\.\d{3})$`)
	moreRequests = lazy.Compile(`^(-[a-zA-Z]+( |$)|\w[\w.,:-]*=\S+( |$))`)
)

// recordRule is as qacct prints it.
var recordRule = strings.Repeat("=", 62)

var usualFields = setOfWords(`qname hostname group owner project department jobname jobnumber taskid account priority
	qsub_time start_time end_time granted_pe slots failed exit_status cpu mem io iow maxvmem arid category`)

func isField(line string) bool {
	// No prose is padded as qacct pads, which spares a long file the patterns.
	const valueColumn = 13
	name, _, _ := strings.Cut(line, " ")
	isPadded := len(name)+text.Indent(line[len(name):]) == valueColumn && len(name) < valueColumn
	if isPadded && (usualFields[name] || strings.HasPrefix(name, "ru_")) {
		return true
	}
	return ownField.MatchString(line) || commonField.MatchString(line)
}

// pastedRecord is one record of qacct, or some of its fields.
type pastedRecord struct {
	lines  []string
	names  map[string]bool
	proven bool
	end    int
	// aboveStray is the field below which a stray line was passed over.
	aboveStray string
}

func (r pastedRecord) isWhole() bool {
	has := r.names
	return r.hasStart() && has["jobnumber"] && has["start_time"] && has["failed"] && has["exit_status"] &&
		has["maxvmem"]
}

func (r pastedRecord) hasStart() bool {
	return len(r.lines) > 0 && text.HasPrefixFold(strings.TrimSpace(r.lines[0]), "qname")
}

// lacks reports whether the line is a field that the record does not have yet.
func (r pastedRecord) lacks(line string) bool {
	return isField(line) && !r.names[strings.ToLower(strings.Fields(line)[0])]
}

// findAccounting finds a run of whole records, or of excerpts.
func findAccounting(passage saved.Passage) (saved.Block, bool) {
	lines := pasted(passage.Lines)
	if first := lines.at(0); !strings.HasPrefix(first, "===") && !isField(first) {
		return saved.Block{}, false
	}
	if head := lines[:min(len(lines), 3*widestGap)]; !head.record(0).proven {
		return saved.Block{}, false
	}
	first := lines.record(0)
	var fields []string
	block := saved.Block{Name: "qacct", Read: readAccountingDetails}
	records := 0
	aboveStray := ""
	// A file that stops within a record is cut off, or goes on beyond the passage. Its reader tells which.
	const longFile = 100
	isCutOff := func(r pastedRecord) bool {
		return (first.isWhole() && r.hasStart() || len(r.lines) > 0 && r.end > longFile) && lines.stopsAt(r.end)
	}
	belongs := func(r pastedRecord) bool { return r.proven && r.isWhole() == first.isWhole() || isCutOff(r) }
	for next := first; belongs(next); next = lines.record(next.end) {
		fields = append(fields, recordRule)
		fields = append(fields, next.lines...)
		block.Lines = next.end
		aboveStray = cmp.Or(aboveStray, next.aboveStray)
		records++
	}
	block.Text = text.OfLines(fields)
	if next, _ := lines.pastGap(block.Lines); strings.HasPrefix(lines.at(next), "Total System Usage") {
		block.Lines = lines.within(next, widestGap, totalsLine.MatchString)
	}
	if first.isWhole() {
		block.Read = warningOfStray(block.Read, aboveStray)
		return block, true
	}
	block.Name = "part of qacct"
	block.Whole = "qacct -j ID"
	block.Read = warningOfStray(excerptsReader(numberIn(passage.Command, accountingCommand)), aboveStray)
	if records > 1 && !first.names["jobnumber"] && !first.names["taskid"] {
		block.Doubt = "the lines are of several jobs or runs, and do not say which"
	}
	return block, true
}

// record gathers fields from a line on, up to a rule or one that comes again.
func (p pasted) record(from int) pastedRecord {
	r := pastedRecord{names: map[string]bool{}, end: from}
	for {
		at, _ := p.pastGap(r.end)
		endsAtRule := len(r.lines) > 0 && p[:at].while(r.end, func(line string) bool { return !isRule(line) }) < at
		line, end := p.field(at, len(r.lines) > 0 && at == r.end)
		if end == at && at == r.end && r.hasStart() {
			at = p.pastStray(at, func(below int) bool { return r.lacks(p.at(below)) })
			line, end = p.field(at, false)
			if end > at {
				r.aboveStray = strings.Fields(r.lines[len(r.lines)-1])[0]
			}
		}
		if end == at || endsAtRule {
			return r
		}
		name := strings.ToLower(strings.Fields(line)[0])
		if r.names[name] || name == "qname" && len(r.lines) > 0 {
			return r
		}
		r.names[name] = true
		r.lines = append(r.lines, line)
		r.proven = r.proven || ownField.MatchString(strings.TrimSpace(line))
		r.end = end
	}
}

// field puts together the one that starts at a line. Its end is at if there is none.
func (p pasted) field(at int, underField bool) (field string, end int) {
	line := p.at(at)
	name, _, _ := strings.Cut(line, " ")
	switch {
	case isSubmitCommand(name):
		end = p.pastFreeText(at+1, func(line string) bool {
			name, _, _ := strings.Cut(line, " ")
			return afterAccountedCommand.MatchString(name) && isField(line)
		})
	case name == "category" && isField(line):
		end = p.within(at+1, mostWraps, moreRequests.MatchString)
	case name == "failed" && isField(line):
		end = max(at+1, p.longest(at, func(joined string) bool {
			_, words, _ := strings.Cut(joined, ":")
			return failureCodes[strings.TrimSpace(words)] > 0
		}))
	case isField(line):
		end = at + 1
	case underField && name == line && isField(p.joined(at, at+2)) && !isField(p.at(at+1)) && isField(p.at(at+2)):
		end = at + 2
	case underField && paddedField.MatchString(line) && isField(p.at(at+1)):
		end = at + 1
	default:
		return "", at
	}
	return p.mended(at, end), end
}

// excerptsReader reads parts of records, each under a rule. The number is for those that have none.
func excerptsReader(number string) saved.Reader {
	return func(r io.Reader, zone *time.Location, out *model.Listing) error {
		var excerpts []excerpt
		lines := text.NewLines(r)
		for lines.Next() {
			if isRule(lines.Text) || excerpts == nil {
				excerpts = append(excerpts, excerpt{record: accountingRecord{"jobnumber": number}})
			}
			if isRule(lines.Text) || text.Blank(lines.Text) {
				continue
			}
			name, value, _ := strings.Cut(strings.Replace(strings.TrimSpace(lines.Text), "\t", " ", 1), " ")
			last := &excerpts[len(excerpts)-1]
			// A few fields were picked by hand. A record from its start was saved, and may be cut at any byte.
			if last.record["qname"] == "" || !endsInValue(lines) {
				last.set(strings.ToLower(strings.TrimSuffix(name, ":")), strings.TrimSpace(value))
			} else if name == "jobnumber" || name == "taskid" {
				return text.ErrCutOff
			} else if err := out.Skip(name + ", which may be cut off"); err != nil {
				return err
			}
		}
		a := accountingReader{details: true, out: out, index: map[string]int{}}
		for _, e := range excerpts {
			if e.record.known("pe_taskid") != "" {
				continue
			}
			if err := a.store(model.Detail{Job: e.job(zone), Fields: e.fields}); err != nil {
				return err
			}
		}
		return lines.Err()
	}
}
