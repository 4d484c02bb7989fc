package pbs

import (
	"io"
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/internal/pick"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// vocabulary holds the attributes of one kind of record, in lower case and without what follows a dot.
type vocabulary text.WordSet

func vocabularyOf(names string) vocabulary { return vocabulary(text.SetOfWords(names)) }

func (v vocabulary) has(name string) bool {
	family, _, _ := strings.Cut(name, ".")
	return v[strings.ToLower(family)]
}

// pastedRecord is a record as a message has it: perhaps without its indents, wrapped, or with lines left out.
type pastedRecord struct {
	record
	end    int  // the line below its last
	elided bool // it is known that lines were left out
	// endsInStub says that it lacks its end, and the only line below it is the start of an attribute's.
	endsInStub bool
	// foreign is the lines amid it that are no part of it.
	foreign []int
	// printed is its lines, heading and all, if they are as their command printed them.
	printed []string
}

// elisionMark follows the id of a record from which lines were left out, since its attributes may not show that.
const elisionMark = "..."

// text is the record in the form that its command prints, down to the blank line.
func (p *pastedRecord) text(label string) string {
	if p.printed != nil {
		return strings.Join(p.printed, "\n") + "\n\n"
	}
	var b strings.Builder
	b.WriteString(label + p.id + pick.If(p.elided, elisionMark, "") + "\n")
	for _, field := range p.fields {
		b.WriteString("     " + field.Name + " = " + field.Value + "\n")
	}
	return b.String() + "\n"
}

// recordRun is records of one kind that follow each other.
type recordRun struct {
	text           string
	lines, records int
	// partial is the first that lacks something, if any does.
	partial *pastedRecord
	foreign []int
}

// fewRecords is how many a sender is taken to pick from under a command, stopping wherever they like.
const fewRecords = 8

// scanRun takes records for as long as recordAt finds one.
func scanRun(
	p saved.Passage, label string, recordAt func([]string) (pastedRecord, bool), isWhole func(*record) bool,
) (run recordRun) {
	var all strings.Builder
	var lastID string
	for lines := p.Lines; ; run.records++ {
		at := pastGap(lines, run.lines)
		isPicked := p.Command != "" && run.records < fewRecords
		followsWhole := run.partial == nil && (p.GoesOn || run.records > 0 && !isPicked)
		rec, ok := recordAt(lines[at:])
		if !ok {
			if followsWhole && isLastHeading(lines[at:], label, lastID) {
				all.WriteString(lines[at] + "\n")
				run.lines = len(lines)
			}
			run.text = all.String()
			return run
		}
		lastID = rec.id
		isPartial := rec.elided || !isWhole(&rec.record)
		run.lines = at + rec.end
		// Where whole records run into the end, the last is left open. It may go on, or else the output is cut off.
		isOpen := !rec.elided &&
			(followsWhole && run.lines == len(lines) || rec.endsInStub && (followsWhole || rec.isUnedited()))
		if isOpen {
			run.lines = len(lines)
		}
		if isPartial && (!isOpen || !followsWhole) && run.partial == nil {
			run.partial = &rec
		}
		for _, line := range rec.foreign {
			run.foreign = append(run.foreign, at+line)
		}
		all.WriteString(strings.TrimSuffix(rec.text(label), pick.If(isOpen, "\n", "")))
	}
}

// isLastHeading reports whether the lines are only the heading of one more record, cut off above its attributes.
func isLastHeading(lines []string, label, lastID string) bool {
	if len(lines) == 0 || len(lines) > 2 || strings.Contains(lineAt(lines, 1), " ") ||
		len(lines) == 2 && indentOf(lines[1]) == 0 {
		return false
	}
	if label != "" {
		id, isHeading := jobHeading(lines[0])
		return isHeading && (id != model.UnknownID || lineAt(lines, 0) == strings.TrimSpace(label))
	}
	// A word below nodes may be the sender's name, unless it is numbered as they are.
	stem := func(name string) string { return strings.TrimRight(name, "0123456789") }
	return stem(lastID) != lastID && stem(lines[0]) == stem(lastID)
}

// isStub reports whether a line may be the start of an attribute's.
func (v vocabulary) isStub(line string) bool {
	start := strings.ToLower(strings.TrimSpace(line))
	if !strings.HasPrefix(line, " ") || strings.Contains(start, " ") {
		return false
	}
	for name := range v {
		if strings.HasPrefix(name, start) {
			return true
		}
	}
	return v.has(start)
}

// isUnedited goes by attributes that no one picks out for a message.
func (r *record) isUnedited() bool { return r.has("Checkpoint") || r.has("resources_available.arch") }

// readRun reads the text of a recordRun, and marks the records that are partial.
func readRun(r io.Reader, starts recordStart, isWhole, isClosed func(*record) bool, each func(*record) error) error {
	followsWhole := false
	return readRecords(r, starts, func(rec *record, end ending) error {
		id, elided := strings.CutSuffix(rec.id, elisionMark)
		rec.id = id
		rec.partial = elided || !isWhole(rec)
		mayBeCut := !elided && (end != followed && followsWhole || end == midLine && rec.isUnedited())
		if mayBeCut && (rec.partial || !isClosed(rec) && (end == midLine || rec.isUnedited())) {
			return text.ErrCutOff
		}
		followsWhole = !rec.partial
		return each(rec)
	})
}

// scanRecord reads the attributes under a heading. It goes on past a foreign line, such as another program's warning,
// only if that makes one whole record of them.
func scanRecord(lines []string, known vocabulary, isWhole func(*record) bool) pastedRecord {
	rec := scanAttributes(lines, 1, known)
	if lineAt(lines, rec.end) != "" {
		s := attributeScanner{lines: lines, known: known, passesForeign: true}
		if joined := s.scan(1); len(joined.foreign) > 0 && isWhole(&joined.record) && !joined.repeats() {
			rec = joined
		}
	}
	if rec.end+1 == len(lines) && known.isStub(lines[rec.end]) {
		isClosed := isClosedJob(&rec.record) || isClosedNode(&rec.record)
		rec.endsInStub = !isClosed || !isWhole(&rec.record)
	}
	return rec
}

// attributeScanner finds how far the "name = value" lines of one record go.
type attributeScanner struct {
	pastedRecord
	lines []string
	known vocabulary

	passesForeign bool
	hasHeading    bool
	headingIndent int
	indent        int             // of the last attribute
	width         int             // of the last line, without its indent and before a mail program wrapped it
	folded        bool            // that line is not the first of its value
	value         strings.Builder // of the last attribute
	seen          map[string]bool
	mended        bool // its lines are not as they were printed
}

// scanAttributes reads the attributes from line start on. If that is not the first, their heading is.
func scanAttributes(lines []string, start int, known vocabulary) pastedRecord {
	isDoubleSpaced := lineAt(lines, 1) == "" && lineAt(lines, 2) != "" && lineAt(lines, 3) == ""
	if !isDoubleSpaced || start == 0 {
		return scanSingleSpaced(lines, start, known)
	}
	single := []string{lines[0]}
	for at := 2; lineAt(lines, at) != "" && lineAt(lines, at-1) == "" && !isHeading(lines, at); at += 2 {
		single = append(single, lines[at])
	}
	rec := scanSingleSpaced(single, start, known)
	rec.end = 2*rec.end - 1
	if plain := scanSingleSpaced(lines, start, known); plain.end > rec.end {
		return plain
	}
	return rec
}

func scanSingleSpaced(lines []string, start int, known vocabulary) pastedRecord {
	s := attributeScanner{lines: lines, known: known}
	return s.scan(start)
}

func (s *attributeScanner) scan(start int) pastedRecord {
	s.headingIndent = indentOf(s.lines[0])
	s.hasHeading = start > 0
	s.seen = map[string]bool{}
	s.end = start
	for goesOn := true; goesOn && len(s.fields) < maxFields; {
		goesOn = s.step()
	}
	s.closeValue()
	if !s.mended && start == 1 && s.headingIndent == 0 {
		s.printed = s.lines[:s.end]
	}
	return s.pastedRecord
}

func (s *attributeScanner) step() bool {
	at := s.end
	if at >= len(s.lines) {
		return false
	}
	if s.takeAttribute(at) || s.takeFold(at) || s.takeWrapped(at) || s.passesForeign && s.passForeign(at) {
		return true
	}
	// Above a record's last attribute, a blank line is the mail program's and a mark of omission the sender's.
	at = pastGap(s.lines, at)
	elided := false
	for range maxOmissionLines {
		if omission.MatchString(lineAt(s.lines, at)) {
			elided = true
			at = pastGap(s.lines, at+1)
		}
	}
	if at == s.end || at >= len(s.lines) {
		return false
	}
	goesOn := s.isNewAttribute(at) && s.takeAttribute(at)
	s.elided = s.elided || goesOn && elided
	s.mended = s.mended || goesOn
	return goesOn
}

// passForeign passes over a few lines, if the record has yet to end and goes on right below them.
func (s *attributeScanner) passForeign(at int) bool {
	if s.seen["project"] || s.seen["submit_host"] || s.seen["sharing"] || s.seen["mom_manager_port"] {
		return false
	}
	for next := at + 1; next <= at+maxWrappedLines && next < len(s.lines); next++ {
		if above := lineAt(s.lines, next-1); above == "" || omission.MatchString(above) || isHeading(s.lines, next-1) {
			return false
		}
		isFold := strings.HasPrefix(s.lines[next], "\t") && s.isAtFold()
		if isFold && s.takeFold(next) || s.isNewAttribute(next) && s.takeAttribute(next) {
			for line := at; line < next; line++ {
				s.foreign = append(s.foreign, line)
			}
			s.mended = true
			return true
		}
	}
	return false
}

const maxOmissionLines = 3

var omission = lazy.Compile(`(?i)^[\[(<]? ?(\.[. ]*|…+|:|-*snip(ped)?-*|cut|removed|redacted|omitted) ?[\])>]?$`)

// annotation is what a sender writes beside a value to point at it.
var annotation = lazy.Compile(`\s+(<[-=<]+|←).*`)

// isNewAttribute reports whether a line has an attribute that this kind of record has, and this one has not had.
func (s *attributeScanner) isNewAttribute(at int) bool {
	field, ok := attribute(lineAt(s.lines, at))
	return ok && s.known.has(field.Name) && !s.seen[field.Name]
}

// onceInRecord are attributes of which a second is another record's, whose heading was left out.
var onceInRecord = vocabularyOf("job_name job_state state")

func (s *attributeScanner) takeAttribute(at int) bool {
	field, ok := attribute(lineAt(s.lines, at))
	if !ok {
		return false
	}
	indent := indentOf(s.lines[at])
	isIndented := s.indent > s.headingIndent
	inLine := indent > s.headingIndent && (indent == s.indent || len(s.fields) == 0)
	// Someone's variable can hold any line, but not at the indent of an attribute.
	if s.inEnvironment() && isIndented && !inLine {
		return false
	}
	if s.hasHeading && s.seen[field.Name] && onceInRecord.has(field.Name) {
		return false
	}
	amongKnown := len(s.fields) > 0 && indent == s.indent && s.attributeFollows(at+1, 1)
	if !inLine && !amongKnown && !s.known.has(field.Name) {
		return false
	}
	s.closeValue()
	s.fields = append(s.fields, field)
	s.seen[field.Name] = true
	s.value.WriteString(field.Value)
	s.mended = s.mended || s.lines[at][0] != ' '
	s.indent = indent
	s.width = len(lineAt(s.lines, at))
	s.folded = false
	s.end = at + 1
	return true
}

func (s *attributeScanner) closeValue() {
	if len(s.fields) == 0 {
		return
	}
	value := s.value.String()
	if strings.ContainsAny(value, "<←") && !s.inEnvironment() && annotation.MatchString(value) {
		value = annotation.ReplaceAllString(value, "")
		s.mended = true
	}
	s.fields[len(s.fields)-1].Value = value
	s.value.Reset()
}

func (s *attributeScanner) inEnvironment() bool {
	return len(s.fields) > 0 && s.fields[len(s.fields)-1].Name == environment
}

// attributeFollows reports whether the record goes on after at most so many other lines, none of them blank.
func (s *attributeScanner) attributeFollows(at, others int) bool {
	for last := at + others; at <= last && lineAt(s.lines, at) != ""; at++ {
		if s.isNewAttribute(at) {
			return true
		}
		if isHeading(s.lines, at) {
			return false
		}
	}
	return false
}

// How much qstat puts on the first line of a value, and on those that follow, apart from their indents.
// Torque, and a comma, move that by a column or two.
const (
	firstFoldWidth = 75
	laterFoldWidth = 70
	foldSlack      = 2
)

func (s *attributeScanner) foldWidth() int {
	if s.folded {
		return laterFoldWidth
	}
	return firstFoldWidth
}

// isAtFold reports whether the last line ends where qstat would fold a value.
func (s *attributeScanner) isAtFold() bool {
	isFull := s.width >= s.foldWidth()-foldSlack && s.width <= s.foldWidth()+foldSlack
	return len(s.fields) > 0 && (isFull || strings.HasSuffix(s.value.String(), ","))
}

// takeFold takes a line onto which qstat folded a value, after a tab that may have become spaces or been lost.
func (s *attributeScanner) takeFold(at int) bool {
	line, content := s.lines[at], lineAt(s.lines, at)
	endsValue := content == "" || omission.MatchString(content) || isHeading(s.lines, at)
	if len(s.fields) == 0 || endsValue && (line == "" || line[0] != '\t' || !s.isAtFold()) {
		return false
	}
	isDeeper := indentOf(line) > s.indent
	isProse := looksLikeProse(content)
	goesOn := !isProse && s.attributeFollows(at+1, maxWrappedLines)
	var isFold bool
	switch {
	case isDeeper:
		isPiece := !isProse && (s.folded || !strings.Contains(content, " ") && content == strings.ToLower(content))
		isLong := s.isAtFold() || s.width > mailWidth
		isFold = goesOn || isLong && !isProse || line[0] == '\t' && (s.inEnvironment() || isPiece)
	case s.isAtFold():
		isPartOfList := !strings.Contains(content, " ") && strings.ContainsAny(content, "=/")
		isFold = goesOn || isPartOfList || closesBracket(s.value.String(), content)
	}
	if !isFold {
		return false
	}
	if s.foldedAtSpace(at) {
		s.value.WriteByte(' ')
		s.mended = s.mended || !strings.HasSuffix(s.lines[at-1], " ") && !strings.HasPrefix(line, "\t ")
	}
	s.mended = s.mended || line[0] != '\t'
	s.value.WriteString(content)
	s.width = len(content)
	s.folded = true
	s.end = at + 1
	return true
}

// foldedAtSpace goes by the width of the line above too, since a mail program trims the space at its end.
func (s *attributeScanner) foldedAtSpace(at int) bool {
	value := s.value.String()
	if strings.Contains(s.lines[at], "\t ") || indentOf(s.lines[at])-s.indent == tabWidth/2+1 {
		return true
	}
	hasWords := strings.Contains(value, " ") && !s.inEnvironment()
	if strings.HasSuffix(value, ",") || !hasWords {
		return false
	}
	lacksOne := !s.folded && s.width == firstFoldWidth-1 && !strings.Contains(value, ",")
	return lacksOne || strings.HasSuffix(s.lines[at-1], " ") && s.width < s.foldWidth()
}

// How many lines a mail program is taken to make of one, and how many an environment may have without an indent.
const (
	maxWrappedLines     = 3
	maxEnvironmentLines = 60
)

var typedByUser = vocabularyOf("account_name submit_arguments submit_args executable argument_list")

// takeWrapped takes a line that a mail program broke off the one above, or that follows a newline in a value.
func (s *attributeScanner) takeWrapped(at int) bool {
	content := lineAt(s.lines, at)
	if len(s.fields) == 0 || content == "" || omission.MatchString(content) || isHeading(s.lines, at) {
		return false
	}
	value := s.value.String()
	isList := !strings.Contains(content, " ") && strings.ContainsAny(content, "=/") ||
		strings.HasSuffix(value, ",") && strings.Contains(content, "/")
	wasBroken := wouldOverflow(s.indent+s.width, content) && !looksLikeProse(content)
	foldFollows := lineAt(s.lines, at+1) != "" && indentOf(s.lines[at+1]) > s.indent &&
		s.width+1+len(content) <= s.foldWidth()
	isRest := isList || foldFollows || closesBracket(value, content) || endsComment(value, content) ||
		s.attributeFollows(at+1, maxWrappedLines*len(content)/mailWidth+maxWrappedLines)
	followsNewline := s.inEnvironment() && s.attributeFollows(at+1, maxEnvironmentLines) ||
		typedByUser.has(s.fields[len(s.fields)-1].Name) && s.attributeFollows(at+1, maxWrappedLines)
	if !followsNewline && (!wasBroken || !isRest) {
		return false
	}
	s.mended = s.mended || !followsNewline || wasBroken && !s.inEnvironment()
	if value != "" {
		s.value.WriteByte(' ')
	}
	s.value.WriteString(content)
	s.width += 1 + len(content)
	if s.width > s.foldWidth()+foldSlack {
		s.width = min(len(content), s.foldWidth()-foldSlack-1) // qstat did not fold this value
	}
	s.end = at + 1
	return true
}

// isHeading reports whether another record starts at a line.
func isHeading(lines []string, at int) bool {
	content := lineAt(lines, at)
	_, isJob := jobHeading(content)
	return isJob || startsNode(lines[at:]) || settingsHeading.MatchString(content)
}

// repeats reports whether an attribute comes twice, as when grep has picked lines from several records.
func (p *pastedRecord) repeats() bool {
	return slices.ContainsFunc(p.fields, func(field model.Field) bool { return p.get(field.Name) != field.Value })
}
