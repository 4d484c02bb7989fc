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
	// errorStarts are those of the error reasons that may come without their time stamp.
	errorStarts = `(can't|cannot|can not|unable to) ` +
		`(chdir|open|stat|get|set|make|create|write|read|find|fork|start)\b|` +
		`exit_status of|shepherd|exec[lv]\w*\(|fork failed|(prolog|epilog|pe_start|pe_stop)\b|failed \w+ing\b`
)

var (
	ownLabel    = lazy.Compile(`(?i)^(` + ownAttributes + `)(\s+\d+)?:(\s|$)`)
	commonLabel = lazy.Compile(`^(` + commonAttributes + `)(\s+\d+)?:(\s|$)`)
	// An attribute of some other version is known by its padding.
	paddedLabel = lazy.Compile(`^[a-z][\w -]{2,26}:\s{3,}\S|^[a-z]+_\w+(\s+\d+)?:(\s|$)`)
	// proof matches the attributes that no prose and no other program has.
	proof = lazy.Compile(`(?i)^(job_number:\s+\d+$|usage\s+\d+:\s+\w+=|` +
		`(job_state|exec_host_list)\s+\d+:\s+\S+(, \S+)*$|` +
		`error[ _]reason\s+\d+:\s+(\d[\d/-]+ [\d:.]+|\[\d+:\d+\]|(error: )?(` + errorStarts + `))|` +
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
	rejoined   bool   // some value was wrapped
	aboveStray string // the attribute below which a stray line was passed over
}

// findDetails finds a run of whole records of qstat -j, or a part of one.
func findDetails(passage saved.Passage) (saved.Block, bool) {
	lines := pasted(passage.Lines)
	s, end := lines.detail(0)
	if end == 0 {
		return saved.Block{}, false
	}
	if !s.isWhole() {
		wasSaved := lines.at(0) == recordRule && s.seen["job_number"]
		return saved.Block{
			Lines: end, Name: "part of qstat -j", Whole: "qstat -j ID", Text: text.OfLines(model.Names(s.attributes)),
			Read: warningOfStray(attributesReader(numberIn(passage.Command, detailCommand), wasSaved), s.aboveStray),
		}, true
	}
	block := saved.Block{Name: "qstat -j"}
	var entries []string
	isCutOff := func() bool { return s.seen["job_number"] && !s.elided && lines.stopsAt(end) }
	aboveStray := ""
	for ; s.isWhole() || isCutOff(); s, end = lines.detail(end) {
		aboveStray = cmp.Or(aboveStray, s.aboveStray)
		if printed := lines[block.Lines:end]; s.isAsPrinted(printed) {
			entries = append(entries, printed...)
		} else {
			entries = append(entries, model.Names(s.attributes)...)
		}
		block.Lines = end
	}
	block.Text = text.OfLines(entries)
	block.Read = warningOfStray(ReadDetails, aboveStray)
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
// A record that was saved from its start may be cut at any byte.
func attributesReader(number string, wasSaved bool) saved.Reader {
	return func(r io.Reader, zone *time.Location, out *model.Listing) error {
		d := newDescription()
		d.partial = true
		lines := text.NewLines(r)
		for lines.Next() {
			parts := detailLine.FindStringSubmatch(lines.Text)
			switch {
			case parts == nil:
			case !wasSaved || !lines.Unterminated || parts[1] == schedulingInfoName || parts[1] == errorReasonName:
				d.set(parts[1], parts[2], parts[3], zone)
			case d.number == "":
				return text.ErrCutOff
			default:
				if err := out.Skip(parts[1] + ", which may be cut off"); err != nil {
					return err
				}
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
		return !isLabelled && text.Indent(line) < valueColumn && !strings.HasPrefix(line, "===") ||
			withAtSign(line) != line
	}
	return !s.rejoined && s.aboveStray == "" && !slices.ContainsFunc(lines, isOutOfPlace)
}

// scan returns the line after the last that belongs to the record.
func (s *detailScan) scan() (end int) {
	for {
		next, elided := s.lines.pastGap(end)
		after := s.entry(next, next == end)
		if after == end && s.seen["job_number"] {
			next, after = s.entryPastStray(end)
		}
		if after == next {
			return end
		}
		s.elided = s.elided || elided
		end = after
	}
}

// entryPastStray takes the entry below stray lines, if that stands as qstat -j prints it. Otherwise its end is at.
func (s *detailScan) entryPastStray(from int) (at, end int) {
	at = s.lines.pastStray(from, func(below int) bool {
		line := s.lines.at(below)
		return isDetailLabel(line) || text.Indent(s.lines[below]) >= valueColumn && noteStart.MatchString(line)
	})
	if at == from || isDetailLabel(s.lines.at(from)) {
		return from, from
	}
	above := s.attributes[len(s.attributes)-1].name
	end = s.entry(at, true)
	if end > at {
		s.aboveStray = above
	}
	return at, end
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
	isMessage := found.name == schedulingInfoName || found.name == errorReasonName
	isPadded := strings.Contains(s.lines.at(at), ":  ")
	isProse = isProse || isMessage && !isPadded && !s.seen["job_number"] && text.ReadsAsProse(found.value) &&
		!proof.MatchString(found.String())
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
