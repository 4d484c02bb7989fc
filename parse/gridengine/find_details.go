package gridengine

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

const (
	// ownAttributes are those that only qstat -j has.
	ownAttributes = `job_number|exec_file|sge_o_\w+|(hard|soft|master)[ _]\w*_list|master hard_queue_list|` +
		`std(out|err|in)_path_list|jid_\w+_list( \(req\))?|ja_ad_\w+( \(req\))?|job-array tasks|` +
		`parallel[ _]environment|error[ _]reason|scheduling info|job_state|exec_host_list|usage|verify_suitable_queues`
	// commonAttributes could be anyone's.
	commonAttributes = `jclass|submission_time|execution_time|start_time|deadline|owner|uid|gid|groups?|account|cwd|` +
		`supplementary group|merge|mail_options|mail_list|notify|job_name|priority|jobshare|restart|reserve|` +
		`shell_list|env_list|job_args|script_file|script_size|project|department|binding|mbind|job_type|version|` +
		`context|submit_cmd\w*|submission_command\w*|category_id|request_dispatch_info|maximum concurrency|` +
		`task_concurrency|ar_id|checkpoint_\w+|\w+_usage|resource[ _]map|granted_\w+|path_aliases|directive_prefix`
)

var (
	ownLabel    = lazy.Compile(`(?i)^(` + ownAttributes + `)(\s+\d+)?:(\s|$)`)
	commonLabel = lazy.Compile(`^(` + commonAttributes + `)(\s+\d+)?:(\s|$)`)
	// An attribute of some other version is known by its padding.
	paddedLabel = lazy.Compile(`^[a-z][\w -]{2,26}:\s{3,}\S|^[a-z]+_\w+(\s+\d+)?:(\s|$)`)
	// proof matches the attributes that no prose and no other program has.
	proof = lazy.Compile(`(?i)^(job_number:\s+\d+$|(usage|job_state|exec_host_list|error[ _]reason)\s+\d+:|` +
		`parallel[ _]environment:.* range: |job-array tasks:\s+\d|scheduling info:\s+(Job \d+ )?(` + noteStarts + `)|` +
		`(sge_o_\w+|exec_file|[a-z_ ]+_list( \(req\))?):\s+\S+$)`)
	// Some versions give only the task for each error after the first.
	furtherReason = lazy.Compile(`^(\d+):\s{2,}(\S.*)$`)
	// The rest of a long value is a path or a list.
	restOfValue = lazy.Compile(`^(\S*[/=]\S*|(\S+=\S+( \w{1,3})?,? ?)+|\w{1,3},( \S+=\S+( \w{1,3})?,?)+)$`)
)

func isDetailLabel(line string) bool {
	return strings.Contains(line, ":") && (ownLabel.MatchString(line) || commonLabel.MatchString(line))
}

// detailEntry is an attribute of qstat -j, or a further line of its messages.
type detailEntry struct{ name, task, value string }

func (a detailEntry) String() string { return strings.TrimSpace(a.name+" "+a.task) + ": " + a.value }

const (
	schedulingInfoName = "scheduling info"
	errorReasonName    = "error reason"
)

// valueColumn is the least at which qstat -j starts a value.
const valueColumn = 24

// detailScan walks down one record of qstat -j.
type detailScan struct {
	lines      pasted
	attributes []detailEntry
	seen       map[string]bool
	elided     bool
	rejoined   bool // some value was wrapped
}

// findDetails finds a run of whole records of qstat -j, or a part of one.
func findDetails(passage saved.Passage) (saved.Block, bool) {
	lines := pasted(passage.Lines)
	s, end := lines.detail(0)
	if end == 0 {
		return saved.Block{}, false
	}
	if !s.isWhole() {
		return saved.Block{
			Lines: end, Name: "part of qstat -j", Whole: "qstat -j ID", Text: text.OfLines(model.Names(s.attributes)),
			Read: attributesReader(numberIn(passage.Command, detailCommand)),
		}, true
	}
	block := saved.Block{Name: "qstat -j", Read: ReadDetails}
	var entries []string
	for ; s.isWhole(); s, end = lines.detail(end) {
		if printed := lines[block.Lines:end]; s.isAsPrinted(printed) {
			entries = append(entries, printed...)
		} else {
			entries = append(entries, model.Names(s.attributes)...)
		}
		block.Lines = end
	}
	block.Text = text.OfLines(entries)
	return block, true
}

// detail gathers the record that starts at a line, or under a rule there. Its end is at if there is none.
func (p pasted) detail(at int) (s detailScan, end int) {
	start := at
	if at > 0 || strings.HasPrefix(p.at(0), "===") {
		start, _ = p.pastGap(at)
	}
	if !isDetailLabel(p.at(start)) {
		return s, at
	}
	// The first lines must prove it, or a long list of someone's settings would be walked from each of its lines.
	head := detailScan{lines: p[start:min(len(p), start+2*widestGap)], seen: map[string]bool{}}
	head.scan()
	if !head.isProven() {
		return s, at
	}
	s = detailScan{lines: p[start:], seen: map[string]bool{}}
	end = start + s.scan()
	return s, end
}

// attributesReader reads one attribute from each line. The number is for a job whose own is not among them.
func attributesReader(number string) saved.Reader {
	return func(r io.Reader, zone *time.Location, out *model.Listing) error {
		d := newDescription()
		d.partial = true
		lines := text.NewLines(r)
		for lines.Next() {
			if parts := detailLine.FindStringSubmatch(lines.Text); parts != nil {
				d.set(parts[1], parts[2], parts[3], zone)
			}
		}
		d.number = cmp.Or(d.number, number)
		return cmp.Or(lines.Err(), d.finish(out))
	}
}

func (s *detailScan) isProven() bool {
	for _, a := range s.attributes {
		if line := a.String(); ownLabel.MatchString(line) && proof.MatchString(line) {
			return true
		}
	}
	return false
}

// isWhole reports whether the record has its start, and reaches past all that the job asks for.
func (s *detailScan) isWhole() bool {
	hasStart := s.seen["job_number"] && s.seen["submission_time"] && s.seen["owner"] && s.seen["job_name"]
	hasEnd := s.seen[schedulingInfoName] || s.seen[errorReasonName] || s.seen["usage"] || s.seen["job_type"]
	return hasStart && hasEnd && !s.elided
}

// isAsPrinted reports whether ReadDetails can take the record's lines as they are, which spares a long file the scan.
func (s *detailScan) isAsPrinted(lines []string) bool {
	isOutOfPlace := func(line string) bool {
		isLabelled := text.Indent(line) == 0 && isDetailLabel(line)
		return !isLabelled && text.Indent(line) < valueColumn && !strings.HasPrefix(line, "===")
	}
	return !s.rejoined && !slices.ContainsFunc(lines, isOutOfPlace)
}

// scan returns the line after the last that belongs to the record.
func (s *detailScan) scan() (end int) {
	for {
		next, elided := s.lines.pastGap(end)
		after := s.entry(next, next == end)
		if after == next {
			return end
		}
		s.elided = s.elided || elided
		end = after
	}
}

// entry takes the attribute or the message at a line. It returns the line after it, or at if there is none.
func (s *detailScan) entry(at int, adjoins bool) int {
	line := s.lines.at(at)
	if line == "" {
		return at
	}
	var last detailEntry
	if len(s.attributes) > 0 {
		last = s.attributes[len(s.attributes)-1]
	}
	standsAsValue := adjoins && text.Indent(s.lines[at]) >= text.Indent(s.lines[0])+valueColumn
	switch {
	case isDetailLabel(line):
		return s.labelled(at)
	case overviewHeading.MatchString(line) && isNumberList(s.lines.at(at+1)):
		return at
	case noteStart.MatchString(line) && (noteWords.couldSay(line) || standsAsValue) && !jobPrefix.MatchString(line):
		return s.add(detailEntry{name: schedulingInfoName, value: line}, at)
	case last.name == errorReasonName && adjoins && furtherReason.MatchString(line):
		parts := furtherReason.FindStringSubmatch(line)
		return s.add(detailEntry{errorReasonName, parts[1], parts[2]}, at)
	case standsAsValue && (last.name == schedulingInfoName || last.name == errorReasonName),
		last.name == errorReasonName && adjoins && errorStamp.MatchString(line):
		last.value = line
		return s.add(last, at)
	case standsAsValue:
		return at + 1
	case adjoins && last.name != schedulingInfoName && paddedLabel.MatchString(line):
		return s.labelled(at)
	}
	return at
}

func (s *detailScan) labelled(at int) int {
	parts := detailLine.FindStringSubmatch(s.lines.at(at))
	if parts == nil {
		return at
	}
	name := strings.ToLower(parts[1])
	found := detailEntry{cmp.Or(otherSpellings[name], name), parts[2], parts[3]}
	ofNextJob := found.name == "job_number" && len(s.attributes) > 0 || found.task == "" && s.seen[found.name]
	isProse := found.name == "job_number" && !text.Digits(found.value) || found.name == "usage" && found.task == ""
	if ofNextJob || isProse {
		return at
	}
	return s.add(found, at)
}

// add takes an attribute that starts at a line, with the rest of its value. It returns the line after that.
func (s *detailScan) add(a detailEntry, at int) int {
	end := at + 1
	s.seen[a.name] = true
	switch {
	case a.name == schedulingInfoName:
		a.value, end = s.lines.note(a.value, end)
	case a.name == errorReasonName:
		a.value, end = s.lines.errorReason(a.value, end)
	case a.name == "env_list":
		return s.lines.pastFreeText(end, afterEnvironment.MatchString)
	case isSubmitCommand(a.name):
		return s.lines.pastFreeText(end, afterCommand.MatchString)
	case a.name == "job_args":
		end = s.lines.pastFreeText(end, isDetailLabel)
	default:
		a.value, end = s.lines.value(a.value, end)
	}
	s.rejoined = s.rejoined || end > at+1
	s.attributes = append(s.attributes, a)
	return end
}

// value puts together one that starts with first, and whose rest would be at a line.
func (p pasted) value(first string, at int) (value string, end int) {
	value = first
	end = at
	for end < at+mostWraps && !isDetailLabel(p.at(end)) {
		line := p.at(end)
		isLoneWord := line != "" && !strings.Contains(line, " ") && isDetailLabel(p.at(end+1)) && !isElision(line)
		isOpen := value == "" || strings.HasSuffix(value, ",") || strings.Contains(value, ", ")
		if !isOpen || isRule(line) || !isLoneWord && !restOfValue.MatchString(line) {
			break
		}
		value = strings.TrimSpace(value + " " + line)
		end++
	}
	return value, end
}

// pastFreeText passes over a value that may hold anything, up to the line that is known to follow it.
// If none does, it takes only the lines that are plainly settings.
func (p pasted) pastFreeText(at int, follows func(line string) bool) int {
	end := p.within(at, longestValue, func(line string) bool { return line != "" && !follows(line) })
	if next, _ := p.pastGap(end); follows(p.at(next)) && !p.hasElision(at, end) {
		return end
	}
	return p.while(at, func(line string) bool { return strings.Contains(line, "=") && !isRule(line) && !follows(line) })
}

func (p pasted) hasElision(from, to int) bool {
	return p[:to].while(from, func(line string) bool { return !isElision(line) }) < to
}
