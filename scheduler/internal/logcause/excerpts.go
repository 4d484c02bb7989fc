package logcause

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
)

// Stretch is a run of a message's lines that holds no scheduler's output, and no prompt or fence.
type Stretch struct {
	Lines []string
	// IsSetOff says that a fence shows all of it to be output, until someone speaks.
	IsSetOff bool
}

// Excerpt is a job's log, or a part of it, within a message.
type Excerpt struct {
	First, Last int // the indexes of its lines in the Stretch
	Text        string
	// Cause is that of its Finding. It is empty if it ends in an error that is not known.
	Cause string
}

// HasProse reports whether someone speaks in the text, or mentions an error, so that it is more than a log.
// A message starts or ends with its sender's words; between those, a log may hold any sentence.
func HasProse(text string) bool {
	const edge = 3
	lines := numbered(strings.Split(text, "\n"))
	speaks := func(l numberedLine) bool { return l.speaks() || isInBackticks(l.text) }
	return isFramed(lines) || slices.ContainsFunc(lines[:min(edge, len(lines))], speaks) ||
		slices.ContainsFunc(lines[max(0, len(lines)-edge):], speaks)
}

// isFramed reports whether a long sentence leads to the rest with a colon, and another ends the text
// or the rest is only errors.
func isFramed(lines []numberedLine) bool {
	const fewestWords = 8
	if len(lines) < 2 {
		return false
	}
	isLong := func(l numberedLine) bool { return l.isSentence() && len(strings.Fields(l.text)) >= fewestWords }
	first, last := lines[0], lines[len(lines)-1]
	leadsToError := isLong(first) && strings.HasSuffix(first.text, ":") && lines[1].hit != nil
	isOther := func(l numberedLine) bool { return l.hit == nil }
	return leadsToError && (isLong(last) || !slices.ContainsFunc(lines[1:], isOther))
}

func isInBackticks(line string) bool {
	line = strings.TrimSpace(line)
	return len(line) > 2 && line[0] == '`' && line[len(line)-1] == '`' && strings.Contains(line, ": ")
}

func withoutBackticks(lines []string) []string {
	bare := slices.Clone(lines)
	for i, line := range lines {
		if isInBackticks(line) {
			bare[i] = strings.ReplaceAll(strings.Trim(strings.TrimSpace(line), "`"), "` `", " ")
		}
	}
	return bare
}

// Excerpts finds the logs between the prose of a stretch. Each ends in an error.
func Excerpts(stretch Stretch) []Excerpt {
	stretch.Lines = withoutBackticks(stretch.Lines)
	var excerpts []Excerpt
	var run []numberedLine
	margin := 0
	endRun := func() {
		if len(run) > 0 {
			excerpts = append(excerpts, stretch.excerptIn(run[0].index, run[len(run)-1].index)...)
		}
		run = nil
	}
	for _, l := range numbered(stretch.Lines) {
		if l.speaks() {
			endRun()
			excerpts = append(excerpts, l.quotation()...)
			continue
		}
		indent := indentOf(stretch.Lines[l.index])
		// A log may be set off by its indent.
		if indent < margin && stretch.startsParagraph(l) || indent > margin && stretch.isLeadIn(run) {
			endRun()
		}
		if len(run) == 0 {
			margin = indent
		}
		margin = min(margin, indent)
		run = append(run, l)
	}
	endRun()
	return excerpts
}

// quotation is the line of a log that a sentence quotes, if its cause is known.
func (l numberedLine) quotation() []Excerpt {
	quoted, ok := quotedIn(l.text)
	if !ok {
		return nil
	}
	found, isKnown := Find(quoted, "")
	if !isKnown {
		return nil
	}
	return []Excerpt{{l.index, l.index, quoted, found.Cause}}
}

// speaks reports whether the line is surely the sender's.
func (l *line) speaks() bool { return l.onlyMentions() || l.hit == nil && l.isPersonal() }

func (s Stretch) startsParagraph(l numberedLine) bool {
	return l.index == 0 || strings.TrimSpace(s.Lines[l.index-1]) == ""
}

// mayBeProse reports whether the line is a sentence that starts a paragraph or leads to one.
func (s Stretch) mayBeProse(l numberedLine) bool {
	isApart := s.startsParagraph(l) || strings.HasSuffix(l.text, ":")
	return !s.IsSetOff && isApart && l.isSentence() && !isTrouble(l.line) && !isFrame(l.line)
}

// isLeadIn reports whether the lines are only prose.
func (s Stretch) isLeadIn(run []numberedLine) bool {
	const mostLines = 10
	isOutput := func(l numberedLine) bool { return l.hit != nil || l.looksPrinted() }
	return len(run) <= mostLines && slices.ContainsFunc(run, s.mayBeProse) && !slices.ContainsFunc(run, isOutput)
}

// excerptIn reads some lines afresh without their indent, which in a traceback has a meaning.
func (s Stretch) excerptIn(first, last int) []Excerpt {
	s.Lines = dedented(s.Lines[first : last+1])
	log := s.trimmed(numbered(s.Lines))
	if len(log) == 0 {
		return nil
	}
	from, to := log[0].index, log[len(log)-1].index
	text, cause, endsInError := readExcerpt(strings.Join(s.Lines[from:to+1], "\n"))
	if !endsInError {
		return nil
	}
	return []Excerpt{{first + from, first + to, text, cause}}
}

// trimmed takes off the sentences before the first error and after the last. Those between are the log's own.
func (s Stretch) trimmed(run []numberedLine) []numberedLine {
	isError := func(l numberedLine) bool { return l.hit != nil || isTrouble(l.line) }
	first := slices.IndexFunc(run, isError)
	if first < 0 {
		return run // it may show one once it is unwrapped
	}
	last := len(run) - 1
	for !isError(run[last]) {
		last--
	}
	if after := slices.IndexFunc(run[last:], s.mayBeProse); after >= 0 {
		run = run[:last+after]
	}
	for i := first - 1; i >= 0; i-- {
		if s.mayBeProse(run[i]) {
			return run[i+1:]
		}
	}
	return run
}

// numberedLine is a line with its index in a stretch.
type numberedLine struct {
	*line
	index int
}

func numbered(raw []string) []numberedLine {
	var lines []line
	var indexes []int
	for i, text := range raw {
		if l, ok := readLine(text); ok {
			lines = append(lines, l)
			indexes = append(indexes, i)
		}
	}
	markCode(lines)
	markBoxes(lines)
	markHits(lines)
	all := make([]numberedLine, len(lines))
	for i := range lines {
		all[i] = numberedLine{&lines[i], indexes[i]}
	}
	return all
}

// readExcerpt reads the text as it stands and as if a mail program had wrapped it, and keeps what says more.
func readExcerpt(text string) (log, cause string, endsInError bool) {
	found, isKnown := Find(text, "")
	if whole := unwrapped(text); whole != text {
		other, isOtherKnown := Find(whole, "")
		if isOtherKnown && (!isKnown || other.root.precedence < found.root.precedence) {
			return whole, other.Cause, true
		}
	}
	if isKnown {
		return text, found.Cause, true
	}
	end := readEnding(text)
	return text, "", end.trouble != nil && end.trouble.looksPrinted() || end.passed != nil
}

var newMessage = lazy.Compile(`^(?:\s|[A-Za-z][^\s:]*: |[A-Z]+:|Traceback )`)

// unwrapped joins each line to the one above, if its first word would not have fitted there.
func unwrapped(text string) string {
	const narrowestMail, widestMail = 68, 80
	var whole strings.Builder
	above := ""
	for line := range strings.SplitSeq(text, "\n") {
		word, _, _ := strings.Cut(line, " ")
		wouldNotFit := above != "" && len(above) <= widestMail && len(above)+1+len(word) > narrowestMail
		switch {
		case wouldNotFit && line != "" && !newMessage.MatchString(line):
			whole.WriteByte(' ')
		case whole.Len() > 0:
			whole.WriteByte('\n')
		}
		whole.WriteString(line)
		above = line
	}
	return whole.String()
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// dedented takes off the indent that all the lines have.
func dedented(lines []string) []string {
	margin := indentOf(lines[0])
	for _, line := range lines {
		if strings.TrimSpace(line) != "" {
			margin = min(margin, indentOf(line))
		}
	}
	bare := slices.Clone(lines)
	for i, line := range lines {
		bare[i] = line[min(margin, len(line)):]
	}
	return bare
}

var jobInLog = lazy.Compile(`\*\*\* (?:JOB|STEP) (\d+)|(?:StepId=|JobId=|in step |job step |step for job )(\d+)|` +
	`/job0*(\d+)/slurm_script|/job_scripts/(\d+)|/mom_priv/jobs/(\d+)`)

// JobsNamed lists the numbers of the jobs that the scheduler's own words in a log name.
func JobsNamed(log string) []string {
	var ids []string
	for _, groups := range jobInLog.FindAllStringSubmatch(log, -1) {
		ids = append(ids, strings.Join(groups[1:], ""))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
