package model

import (
	"slices"
	"strconv"
	"strings"
)

// TaskSpan is the array indexes from First to Last, Step apart.
type TaskSpan struct{ First, Last, Step int }

// TaskSet is a set of array indexes. It is never expanded, so a million tasks cost what one does.
type TaskSet []TaskSpan

// ParseTasks reads "1-9:2,15". A throttle ("%4") after it is ignored.
func ParseTasks(text string) (TaskSet, bool) {
	text, _, _ = strings.Cut(text, "%")
	var set TaskSet
	for part := range strings.SplitSeq(text, ",") {
		bounds, by, stepped := strings.Cut(part, ":")
		from, to, isRange := strings.Cut(bounds, "-")
		if !isRange {
			to = from
		}
		if !stepped {
			by = "1"
		}
		first, errFirst := strconv.ParseUint(from, 10, 32)
		last, errLast := strconv.ParseUint(to, 10, 32)
		step, errStep := strconv.ParseUint(by, 10, 32)
		if errFirst != nil || errLast != nil || errStep != nil || last < first || step == 0 {
			return nil, false
		}
		set = append(set, TaskSpan{int(first), int(last - (last-first)%step), int(step)})
	}
	return set, true
}

// Append adds an index above those already in the set.
func (s TaskSet) Append(index int) TaskSet {
	if last := len(s) - 1; last >= 0 && s[last].Step == 1 && s[last].Last+1 == index {
		s[last].Last = index
		return s
	}
	return append(s, TaskSpan{index, index, 1})
}

// Count is the number of indexes.
func (s TaskSet) Count() int {
	count := 0
	for _, span := range s {
		count += span.count()
	}
	return count
}

// Has reports whether the index is in the set.
func (s TaskSet) Has(index int) bool {
	return slices.ContainsFunc(s, func(span TaskSpan) bool { return span.has(index) })
}

// Covers reports whether each span of other lies within one span of s.
func (s TaskSet) Covers(other TaskSet) bool {
	for _, inner := range other {
		if !slices.ContainsFunc(s, inner.within) {
			return false
		}
	}
	return true
}

// Overlaps reports whether the sets share an index.
func (s TaskSet) Overlaps(other TaskSet) bool {
	for _, span := range s {
		if slices.ContainsFunc(other, span.overlaps) {
			return true
		}
	}
	return false
}

func (s TaskSpan) has(index int) bool {
	return index >= s.First && index <= s.Last && (index-s.First)%s.Step == 0
}

func (s TaskSpan) within(outer TaskSpan) bool {
	if !outer.has(s.First) || !outer.has(s.Last) {
		return false
	}
	return s.First == s.Last || s.Step%outer.Step == 0
}

func (s TaskSpan) overlaps(other TaskSpan) bool {
	_, found := s.firstShared(other)
	return found
}

func (s TaskSpan) firstShared(other TaskSpan) (index int, found bool) {
	stepsToReachOther := max(0, other.First-s.First+s.Step-1) / s.Step
	index = s.First + stepsToReachOther*s.Step
	// The pattern of shared indexes repeats after other.Step steps of s.
	for range other.Step {
		if index > min(s.Last, other.Last) {
			break
		}
		if other.has(index) {
			return index, true
		}
		index += s.Step
	}
	return 0, false
}

func (s TaskSpan) String() string {
	text := strconv.Itoa(s.First)
	if s.Last > s.First {
		text += "-" + strconv.Itoa(s.Last)
		if s.Step > 1 {
			text += ":" + strconv.Itoa(s.Step)
		}
	}
	return text
}

func (s TaskSet) String() string {
	parts := make([]string, len(s))
	for i, span := range s {
		parts[i] = span.String()
	}
	return strings.Join(parts, ",")
}

// Named begins a sentence about the tasks, as in "Task 4" or "Tasks 2,7". Of a long list it gives the start.
func (s TaskSet) Named() string {
	const mostSpans = 12
	switch {
	case s.Count() == 1:
		return "Task " + s.String()
	case len(s) > mostSpans:
		return "Tasks " + s[:mostSpans].String() + " and " + strconv.Itoa(s[mostSpans:].Count()) + " more"
	}
	return "Tasks " + s.String()
}
