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
	speaks := func(l numberedLine) bool { return l.onlyMentions() || l.hit == nil && l.isPersonal() }
	return slices.ContainsFunc(lines[:min(edge, len(lines))], speaks) ||
		slices.ContainsFunc(lines[max(0, len(lines)-edge):], speaks)
}

// Excerpts finds the logs between the prose of a stretch. Each ends in an error.
func Excerpts(stretch Stretch) []Excerpt {
	var excerpts []Excerpt
	add := func(from, to int, text string) {
		if text, cause, ok := readExcerpt(text); ok {
			excerpts = append(excerpts, Excerpt{from, to, text, cause})
		}
	}
	from, last := -1, -1
	endRun := func() {
		if from >= 0 {
			add(from, last, strings.Join(dedented(stretch.Lines[from:last+1]), "\n"))
		}
		from = -1
	}
	for _, l := range numbered(stretch.Lines) {
		if !stretch.isProse(l) {
			last = l.index
			if from < 0 {
				from = l.index
			}
			continue
		}
		endRun()
		if quoted, ok := quotedIn(l.text); ok && hasKnownCause(quoted) {
			add(l.index, l.index, quoted)
		}
	}
	endRun()
	return excerpts
}

func hasKnownCause(log string) bool {
	_, isKnown := Find(log, "")
	return isKnown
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

func (s Stretch) isProse(l numberedLine) bool {
	if l.hit != nil {
		return l.onlyMentions()
	}
	// A sentence is the sender's where it starts a paragraph or leads to one.
	startsParagraph := l.index == 0 || strings.TrimSpace(s.Lines[l.index-1]) == ""
	isApart := startsParagraph || strings.HasSuffix(l.text, ":")
	return l.isPersonal() || !s.IsSetOff && isApart && l.isSentence() && !isTrouble(l.line) && !isFrame(l.line)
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

var newMessage = lazy.Compile(`^(?:\s|[A-Za-z][^\s:]*: |Traceback )`)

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

// dedented takes off the indent that all the lines have, since that of a traceback's lines has a meaning.
func dedented(lines []string) []string {
	indentOf := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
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
