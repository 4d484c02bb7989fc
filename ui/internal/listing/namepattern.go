package listing

import (
	"slices"
	"strings"

	"hpcq/parse/model"
)

// commentMatches reports whether the pattern spells all of the job's comment, or the Snakemake rule in it.
func commentMatches(job *model.Job, pattern string) bool {
	if job.Comment == "" {
		return false
	}
	if NameMatches(job.Comment, pattern) {
		return true
	}
	rule, _, isRule := snakemakeRule(job)
	return isRule && NameMatches(rule, strings.TrimPrefix(pattern, rulePrefix))
}

// meantByComment is the pattern that finds the text within a comment, if some job's holds it.
func meantByComment(text string, jobs []*model.Job) string {
	text = strings.Trim(text, "*")
	holdsText := func(job *model.Job) bool { return strings.Contains(job.Comment, text) }
	if text != "" && slices.ContainsFunc(jobs, holdsText) {
		return "*" + text + "*"
	}
	return ""
}

// NameMatches reports whether the pattern spells all of the name. A * stands for any text, and nothing else is special.
func NameMatches(name, pattern string) bool {
	start, pattern, hasStar := strings.Cut(pattern, "*")
	if !hasStar {
		return name == start
	}
	name, starts := strings.CutPrefix(name, start)
	if !starts {
		return false
	}
	// Taking each piece at its first place leaves the most room for the rest, so there is no going back.
	for {
		piece, later, isInner := strings.Cut(pattern, "*")
		if !isInner {
			return strings.HasSuffix(name, piece)
		}
		_, after, found := strings.Cut(name, piece)
		if !found {
			return false
		}
		name, pattern = after, later
	}
}
