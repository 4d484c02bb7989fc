package listing

import (
	"strings"

	"hpcq/parse/model"
)

// How workflow managers name their jobs:
//
//	Nextflow                   nf-PROCESS_(tag)
//	Snakemake, by default      snakejob.RULE.12.sh
//	Snakemake's Slurm plugin   the run's UUID, with rule_RULE_wildcards_VALUES in the comment, or formerly RULE
const (
	snakejobPrefix  = "snakejob."
	rulePrefix      = "rule_"
	wildcardsMarker = "_wildcards_"
)

const (
	uuidLength = 36
	// A word of hexadecimal digits that is this long is a hash, and no word with numbers in it.
	minHashLength = 6
	// fieldEnd separates the parts of a likeness. No scheduler lets a name hold it.
	fieldEnd = 0
)

// step is what a job's name or comment says it does, with what tells it from its siblings left out.
type step struct {
	stem string
	// wildcard follows the stem, in place of what was left out. With none the stem is the whole name, numbers and all.
	wildcard string
	run      string // the workflow's own id, where jobs carry one
}

func stepOf(job *model.Job) step {
	if rule, _, isRule := snakemakeRule(job); isRule {
		return step{stem: rule, wildcard: " (*)", run: runID(job.Name)}
	}
	if rest, isSnakejob := strings.CutPrefix(job.Name, snakejobPrefix); isSnakejob {
		if rule, _, isNumbered := strings.Cut(rest, "."); isNumbered {
			return step{stem: job.Name[:len(snakejobPrefix)+len(rule)], wildcard: ".*"}
		}
	}
	if tag := strings.IndexByte(job.Name, '('); tag > 0 {
		return step{stem: job.Name[:tag], wildcard: "(*)"}
	}
	return step{stem: job.Name, run: runID(job.Name)}
}

// snakemakeRule reads the rule, and the values of its wildcards, from a job's comment.
func snakemakeRule(job *model.Job) (rule, wildcards string, isRule bool) {
	named, hasPrefix := strings.CutPrefix(job.Comment, rulePrefix)
	if named == "" || !hasPrefix && runID(job.Name) == "" {
		return "", "", false
	}
	rule, wildcards, _ = strings.Cut(named, wildcardsMarker)
	return rule, wildcards, isIdentifier(rule)
}

func isIdentifier(text string) bool {
	for i := range len(text) {
		if !isAlphanumeric(text[i]) && text[i] != '_' {
			return false
		}
	}
	return text != ""
}

// runID is the UUID that the name is, or ends with.
func runID(name string) string {
	if len(name) < uuidLength {
		return ""
	}
	id := name[len(name)-uuidLength:]
	for i := range uuidLength {
		isDashPlace := i == 8 || i == 13 || i == 18 || i == 23
		if isDashPlace != (id[i] == '-') || !isDashPlace && !isHex(id[i]) {
			return ""
		}
	}
	return id
}

// ShownName is the job's name or, where that is only the id of a workflow's run, what its comment says.
func ShownName(job *model.Job) string {
	if job.Comment == "" || runID(job.Name) == "" {
		return job.Name
	}
	rule, wildcards, isRule := snakemakeRule(job)
	switch {
	case !isRule && len(job.Name) == uuidLength:
		return job.Comment
	case !isRule:
		return job.Name
	case wildcards == "":
		return rule
	}
	return rule + " (" + wildcards + ")"
}

// appendLikeness adds bytes that are the same for just those jobs that may share a fold.
func appendLikeness(key []byte, job *model.Job) []byte {
	s := stepOf(job)
	for _, field := range [...]string{job.Cluster, job.User, s.run, s.wildcard} {
		key = append(key, field...)
		key = append(key, fieldEnd)
	}
	if s.wildcard != "" {
		return append(key, s.stem...)
	}
	for rest := s.stem; rest != ""; {
		var words string
		words, _, rest = cutNumber(rest)
		key = append(key, words...)
		key = append(key, fieldEnd)
	}
	return key
}

// cutNumber splits a name around its first run of digits, or hash.
func cutNumber(name string) (before, number, after string) {
	start := 0
	for start < len(name) && !isDigit(name[start]) {
		start++
	}
	end := start
	for end < len(name) && isDigit(name[end]) {
		end++
	}
	from, to := start, end
	for from > 0 && isHex(name[from-1]) {
		from--
	}
	for to < len(name) && isHex(name[to]) {
		to++
	}
	isWholeWord := (from == 0 || !isAlphanumeric(name[from-1])) && (to == len(name) || !isAlphanumeric(name[to]))
	if end > start && isWholeWord && to-from >= minHashLength {
		start, end = from, to
	}
	return name[:start], name[start:end], name[end:]
}

// sharedName is a name for jobs of one likeness, with * for whatever differs between them.
type sharedName struct {
	whole          string   // set if the likeness alone gives it
	words, numbers []string // otherwise its parts, in turn
}

func newSharedName(job *model.Job) (name sharedName) {
	first := stepOf(job)
	if first.wildcard != "" {
		return sharedName{whole: first.stem + first.wildcard}
	}
	for rest := first.stem; rest != ""; {
		before, number, after := cutNumber(rest)
		name.words = append(name.words, before)
		name.numbers = append(name.numbers, number)
		rest = after
	}
	return name
}

func (n *sharedName) add(name string) {
	for i := range n.numbers {
		var number string
		_, number, name = cutNumber(name)
		if number != n.numbers[i] {
			n.numbers[i] = "*"
		}
	}
}

func (n *sharedName) String() string {
	var name strings.Builder
	name.WriteString(n.whole)
	for i := range n.words {
		name.WriteString(n.words[i] + n.numbers[i])
	}
	return name.String()
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isHex(c byte) bool { return isDigit(c) || 'a' <= c && c <= 'f' }

func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= lowerASCII(c) && lowerASCII(c) <= 'z' }
