package pbs

import (
	"io"
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/internal/pick"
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
}

// scanRun takes records for as long as recordAt finds one.
func scanRun(
	lines []string, label string, recordAt func([]string) (pastedRecord, bool), isWhole func(*record) bool,
) (run recordRun) {
	var all strings.Builder
	for {
		at := pastGap(lines, run.lines)
		rec, ok := recordAt(lines[at:])
		if !ok {
			run.text = all.String()
			return run
		}
		isPartial := rec.elided || !isWhole(&rec.record)
		run.lines = at + rec.end
		// Where whole records run into the end, the last is left open. It may go on, or else the output is cut off.
		endsInStub := isPartial && run.lines+1 == len(lines) && isStub(lines[run.lines])
		isOpen := run.records > 0 && run.partial == nil && !rec.elided && (run.lines == len(lines) || endsInStub)
		if isOpen {
			run.lines = len(lines)
		}
		if isPartial && !isOpen && run.partial == nil {
			run.partial = &rec
		}
		all.WriteString(strings.TrimSuffix(rec.text(label), pick.If(isOpen, "\n", "")))
		run.records++
	}
}

// isStub reports whether a line may be the start of an attribute's.
func isStub(line string) bool {
	return strings.HasPrefix(line, " ") && !strings.Contains(strings.TrimSpace(line), " ")
}

// readRun reads the text of a recordRun, and marks the records that are partial.
func readRun(r io.Reader, starts recordStart, isWhole func(*record) bool, each func(*record) error) error {
	followsWhole := false
	return readRecords(r, starts, func(rec *record, end ending) error {
		id, elided := strings.CutSuffix(rec.id, elisionMark)
		rec.id = id
		rec.partial = elided || !isWhole(rec)
		// No one picks these out for a message, so they show that the server's own record stops in mid-line.
		isUnedited := rec.has("Checkpoint") || rec.has("resources_available.arch")
		if rec.partial && !elided && (end != followed && followsWhole || end == midLine && isUnedited) {
			return text.ErrCutOff
		}
		followsWhole = !rec.partial
		return each(rec)
	})
}

// attributeScanner finds how far the "name = value" lines of one record go.
type attributeScanner struct {
	pastedRecord
	lines []string
	known vocabulary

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
	s := attributeScanner{lines: lines, known: known, headingIndent: indentOf(lines[0]), seen: map[string]bool{}}
	s.end = start
	for goesOn := true; goesOn && len(s.fields) < maxFields; {
		goesOn = s.step()
	}
	s.closeValue()
	if !s.mended && start == 1 && s.headingIndent == 0 {
		s.printed = lines[:s.end]
	}
	return s.pastedRecord
}

func (s *attributeScanner) step() bool {
	at := s.end
	if at >= len(s.lines) {
		return false
	}
	if s.takeAttribute(at) || s.takeFold(at) || s.takeWrapped(at) {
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

const maxOmissionLines = 3

var omission = lazy.Compile(`(?i)^[\[(<]? ?(\.[. ]*|…+|:|-*snip(ped)?-*|cut|removed|redacted|omitted) ?[\])>]?$`)

// annotation is what a sender writes beside a value to point at it.
var annotation = lazy.Compile(`\s+(<[-=<]+|←).*`)

// isNewAttribute reports whether a line has an attribute that this kind of record has, and this one has not had.
func (s *attributeScanner) isNewAttribute(at int) bool {
	field, ok := attribute(lineAt(s.lines, at))
	return ok && s.known.has(field.Name) && !s.seen[field.Name]
}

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
