package slurm

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// maxBrokenValue is how many more lines the text of one attribute may be wrapped into.
const maxBrokenValue = 4

var (
	startsAttribute = lazy.Compile(`^\s*[A-Z][\w:/]*=`)
	// freeText is the attributes whose values may hold spaces.
	freeText = lazy.Compile(`^(JobName|Name|Command|SubmitLine|WorkDir|Std(Err|In|Out)|\w*Comment|Extra|Reason|OS|` +
		`CrontabSpec|BurstBuffer\w*|\w*Time|Deadline|LastSchedEval|Flags)$`)
	plainTime = lazy.Compile(`^\S+( \w{3})?( \d[\d:]+)?$`)
)

// attributesOn is nil unless the line is made of attributes alone, as a line of scontrol is and a sentence is not.
func attributesOn(line string) attributes {
	if !startsAttribute.MatchString(line) {
		return nil
	}
	fields := splitAttributes(strings.TrimSpace(line))
	for _, field := range fields {
		if !mayHold(field.Name, field.Value, fields) {
			return nil
		}
	}
	return fields
}

func mayHold(name, value string, line attributes) bool {
	switch {
	case !strings.Contains(value, " "), isRedacted(value):
		return true
	case strings.HasSuffix(name, "Time"):
		return plainTime.MatchString(value)
	case name == "Reason" && line.has("JobState"):
		return line.has("Dependency") || isKnownReason(value) && !text.ReadsAsProse(value)
	}
	return freeText.MatchString(name) || name == "CronJob"
}

// pastedRecord is one record of scontrol show, or a part of it, in a message.
type pastedRecord struct {
	lines  []string // with wrapped text put together again
	fields attributes
	taken  int
	// strays are the lines within it that are none of it.
	strays []string
}

var startsRecord = lazy.Compile(`^\s*((JobId|NodeName|LicenseName)=|` +
	`PartitionName=\S+(\s*$|\s+(Allow|Nodes|Default))|ReservationName=\S+ +StartTime=)`)

// recordAt is the record that the lines start with. It ends where another starts, or at a line that is none of it.
func recordAt(lines []string, isOwn func(name string) bool) pastedRecord {
	var record pastedRecord
	seen := map[string]bool{}
	isDoubleSpaced := false
	for {
		at, more := pastGap(lines, record.taken)
		if !more || record.taken == 0 && at > 0 {
			return record
		}
		line, length := unwrapValue(lines[at:])
		fields := attributesOn(line)
		if fields == nil && record.taken > 0 && at == record.taken && isOddLine(line, record.lines[0]) {
			record.lines, record.taken = append(record.lines, line), at+length
			record.fields = append(record.fields, splitAttributes(line)...)
			continue
		}
		if fields == nil && at == record.taken && record.goesOnBelow(lines[at:], seen) {
			record.strays, record.taken = append(record.strays, lines[at]), at+1
			continue
		}
		if fields == nil {
			return record
		}
		name := fields[0].Name
		if record.taken == 0 && !slices.ContainsFunc(fields, func(f model.Field) bool { return isOwn(f.Name) }) {
			return record
		}
		isRepeated := seen[name] && isOwn(name)
		isForeign := at > record.taken && !isOwn(name) && !isDoubleSpaced
		isDoubleSpaced = at > record.taken
		if record.taken > 0 && (isRepeated || isForeign || startsRecord.MatchString(line)) {
			return record
		}
		for _, field := range fields {
			seen[field.Name] = true
		}
		record.lines = append(record.lines, line)
		record.fields = append(record.fields, fields...)
		record.taken = at + length
	}
}

// goesOnBelow reports whether the first of the lines has strayed into the record of a job or a node.
// One that ends in a colon may introduce an excerpt of another.
func (r pastedRecord) goesOnBelow(lines []string, seen map[string]bool) bool {
	if len(lines) < 2 || !seen["JobId"] && !seen["NodeName"] || strings.HasSuffix(strings.TrimSpace(lines[0]), ":") {
		return false
	}
	below := attributesOn(lines[1])
	isIndented := text.Indent(lines[1]) > text.Indent(r.lines[0])
	return isIndented && below != nil && !seen[below[0].Name] && !startsRecord.MatchString(lines[1])
}

// withColon is how some versions show an attribute or two.
var withColon = lazy.Compile(`^\s*[A-Z]\w+:\d+\s*$`)

// isOddLine reports whether a line that attributesOn refuses is yet one of the record that starts with first.
func isOddLine(line, first string) bool {
	isIndented := text.Indent(line) > text.Indent(first)
	return withColon.MatchString(line) || isIndented && startsAttribute.MatchString(line)
}

var (
	endsInStamp    = lazy.Compile(`\[[^\[\]]*@[^\[\]@]+\]\s*$`)
	mayHoldNewline = lazy.Compile(`^(JobName|Command|SubmitLine|\w*Comment)$`)
	lastName       = lazy.Compile(`^(?s).*(?:^|\s)([A-Z][\w:/]*)=`)
)

// unwrapValue is the first line, with the lines that go on with the text of its last attribute. Those are known by
// what comes after them: more attributes, or the stamp that ends a node's reason.
func unwrapValue(lines []string) (string, int) {
	mayGoOn := len(lines) > 1 && !text.Blank(lines[1]) && !startsAttribute.MatchString(lines[1])
	if !mayGoOn || !startsAttribute.MatchString(lines[0]) {
		return lines[0], 1
	}
	name := lastName.FindStringSubmatch(lines[0])[1]
	if !freeText.MatchString(name) || endsInStamp.MatchString(lines[0]) {
		return lines[0], 1
	}
	joined := lines[0]
	for at := 1; at < min(len(lines), maxBrokenValue+1) && !startsRecord.MatchString(lines[at]); at++ {
		isWrapped := mayBeWrapped(lines[at-1], lines[at])
		isText := !text.ReadsAsProse(lines[at]) || !strings.HasPrefix(name, "Std") && !strings.HasSuffix(name, "Time")
		switch {
		case isWrapped && isText:
			joined = rejoin(joined, lines[at])
		case mayHoldNewline.MatchString(name):
			joined += "\n" + lines[at]
		default:
			return lines[0], 1
		}
		goesOn := at+1 < len(lines) && startsAttribute.MatchString(lines[at+1]) &&
			!startsRecord.MatchString(lines[at+1])
		hasAttribute := slices.ContainsFunc(strings.Fields(lines[at]), startsAttribute.MatchString)
		endsReason := name == "Reason" && endsInStamp.MatchString(joined)
		if goesOn || hasAttribute && !text.ReadsAsProse(lines[at]) || endsReason {
			return joined, at + 1
		}
	}
	return lines[0], 1
}

var redaction = lazy.Compile(`(?i)^([\[<{][a-z _-]+[\]>}]|redacted|\*{3,}|x{3,}|#{3,}|\.{3,}|…)(\(.*\))?$`)

// isRedacted reports whether a sender has put a mark in place of a value, as in "[REDACTED]" or "xxxx".
func isRedacted(value string) bool {
	return value != "" && strings.IndexByte("[<{rR*xX#.\xe2", value[0]) >= 0 && redaction.MatchString(value)
}
