package model

import (
	"cmp"
	"strings"
)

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
