package model

import (
	"cmp"
	"strings"
)

// UnknownID is the ID and the Base of a job that is known only from an excerpt which does not name it.
// Several such jobs in one listing are told apart by a number after it in their Base.
const UnknownID = "?"

// idPlaceholder stands in a command or a sentence for an id that its reader must fill in.
const idPlaceholder = "JOBID"

// HasID reports whether the job's id is known.
func (j *Job) HasID() bool { return j.Base != "" && !strings.HasPrefix(j.Base, UnknownID) }

// BaseToType is Base for a command, or a placeholder where that is not known, or was cut short.
func (j *Job) BaseToType() string {
	if !j.HasID() || BaseOf(j.Base) != j.Base {
		return idPlaceholder
	}
	return j.Base
}

// BaseOf is the number that an id of any scheduler starts with.
func BaseOf(id string) string { return id[:leadingDigits(id)] }

// CompareIDs orders jobs as numbers would be: 9 before 10, and 3_2 before 3_10.
func CompareIDs(a, b *Job) int {
	if order := compareNumbers(a.Base, b.Base); order != 0 {
		return order
	}
	return cmp.Or(compareNumbers(a.Task, b.Task), strings.Compare(a.Cluster, b.Cluster))
}

func compareNumbers(a, b string) int {
	if order := cmp.Compare(leadingDigits(a), leadingDigits(b)); order != 0 {
		return order
	}
	return strings.Compare(a, b)
}

func leadingDigits(s string) int {
	n := 0
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}
