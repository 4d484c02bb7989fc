package pbs

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
)

// commentOnEnd is what the server adds to the last comment of a job when that ends.
var commentOnEnd = lazy.Compile(` and (finished|failed|terminated(?: by \S+)?|exceeded resource (\w+).*)$`)

// cutEnding is as much of that as a comment that was cut must keep, for it to be told.
var cutEnding = lazy.Compile(` and ((?:fin|fai|ter|exc)[a-z ]*?) ?(?:\.\.\.|…)$`)

const exceededResource = "exceeded resource "

var (
	endings           = []string{"finished", "failed", "terminated", "exceeded"}
	resourcesExceeded = []string{"walltime", "mem", "vmem", "cput", "ncpus"}
)

// endingOf is the word by which a comment says how its job ended: finished, failed, terminated or exceeded.
// It is empty if the comment does not say, and so is the resource that was exceeded.
func endingOf(comment string) (ending, resource string) {
	if cut := cutEnding.FindStringSubmatch(comment); cut != nil {
		stem, namesResource := strings.CutPrefix(cut[1], exceededResource)
		if namesResource {
			return "exceeded", completed(stem, resourcesExceeded)
		}
		verb, _, _ := strings.Cut(stem, " ")
		return completed(verb, endings), ""
	}
	found := commentOnEnd.FindStringSubmatch(comment)
	if found == nil {
		return "", ""
	}
	ending, _, _ = strings.Cut(found[1], " ")
	return ending, found[2]
}

func tellsOfEnd(comment string) bool {
	ending, _ := endingOf(comment)
	return ending != ""
}

// completed is the first word that starts with stem, or else empty.
func completed(stem string, words []string) string {
	at := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, stem) })
	if at < 0 {
		return ""
	}
	return words[at]
}

// markCutComment puts dots after a comment that stops where qstat folds it. Its next line was lost, as to grep.
func markCutComment(r *record) {
	for i, field := range r.fields {
		if field.Name != "comment" {
			continue
		}
		comment := strings.TrimRight(field.Value, " ")
		width := len("comment = " + comment)
		isAtFold := width == firstFoldWidth || width == firstFoldWidth-1 // the last may have been a space
		isClosed := strings.HasSuffix(comment, ".") || strings.HasSuffix(comment, ")") ||
			commentEnd.MatchString(comment)
		if isAtFold && !isClosed {
			r.fields[i].Value = comment + "..."
		}
	}
}

// withoutStop takes the full stop off a sentence, and leaves the dots that show it to be cut.
func withoutStop(sentence string) string {
	if isCutOff(sentence) {
		return sentence
	}
	return strings.TrimSuffix(sentence, ".")
}
