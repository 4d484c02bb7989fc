package model

import (
	"cmp"
	"iter"
	"slices"
)

// Intersect is the indexes that are in both sets.
func (s TaskSet) Intersect(other TaskSet) TaskSet {
	others := sortSpans(other)
	var common TaskSet
	for _, span := range s {
		for near := range others.near(span) {
			if shared, found := span.intersect(near); found {
				common = append(common, shared)
			}
		}
	}
	return common.Sorted()
}

// Without is the indexes of s that are not in other.
func (s TaskSet) Without(other TaskSet) TaskSet {
	others := sortSpans(other)
	var rest TaskSet
	for _, span := range s {
		open := TaskSet{span}
		for cut := range others.near(span) {
			var stillOpen TaskSet
			for _, piece := range open {
				// The cuts come in order, so a piece that ends before this one starts is safe from the rest too.
				if piece.Last < cut.First {
					rest = append(rest, piece)
				} else {
					stillOpen = append(stillOpen, piece.without(cut)...)
				}
			}
			open = stillOpen
		}
		rest = append(rest, open...)
	}
	return rest.Sorted()
}

// Union is the indexes that are in either set. Spans of one set must not overlap each other.
func (s TaskSet) Union(other TaskSet) TaskSet { return slices.Concat(s, other.Without(s)).Sorted() }

// Sorted puts the spans in order, and makes one of those that follow on from each other.
func (s TaskSet) Sorted() TaskSet {
	var joined TaskSet
	for _, span := range sortSpans(s).spans {
		if span.First == span.Last {
			span.Step = 1
		}
		last := len(joined) - 1
		followsOn := last >= 0 && joined[last].Step == 1 && span.Step == 1 && joined[last].Last+1 == span.First
		if followsOn {
			joined[last].Last = span.Last
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

// Hull is the smallest span that holds every index. The set must be sorted, and not empty.
func (s TaskSet) Hull() TaskSpan {
	hull := TaskSpan{First: s[0].First}
	for _, span := range s {
		hull.Last = max(hull.Last, span.Last)
		hull.Step = CommonDivisor(hull.Step, span.First-hull.First)
		if span.Last > span.First {
			hull.Step = CommonDivisor(hull.Step, span.Step)
		}
	}
	hull.Step = max(hull.Step, 1)
	return hull
}

func (s TaskSpan) count() int { return (s.Last-s.First)/s.Step + 1 }

func (s TaskSpan) intersect(other TaskSpan) (TaskSpan, bool) {
	first, found := s.firstShared(other)
	if !found {
		return TaskSpan{}, false
	}
	room := min(s.Last, other.Last) - first
	repeats := other.Step / CommonDivisor(s.Step, other.Step)
	if repeats > room/s.Step {
		return TaskSpan{first, first, 1}, true
	}
	step := repeats * s.Step
	return TaskSpan{first, first + room - room%step, step}, true
}

// CommonDivisor is the greatest number that divides both.
func CommonDivisor(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func (s TaskSpan) without(cut TaskSpan) TaskSet {
	gone, found := s.intersect(cut)
	if !found {
		return TaskSet{s}
	}
	var rest TaskSet
	if gone.First > s.First {
		rest = append(rest, TaskSpan{s.First, gone.First - s.Step, s.Step})
	}
	rest = append(rest, s.between(gone)...)
	if gone.Last < s.Last {
		rest = append(rest, TaskSpan{gone.Last + s.Step, s.Last, s.Step})
	}
	return rest
}

// between is the indexes of s in the gaps of inner, as a span for each gap or for each place in a gap,
// whichever makes fewer.
func (s TaskSpan) between(inner TaskSpan) TaskSet {
	var spans TaskSet
	gaps := inner.count() - 1
	inEachGap := inner.Step/s.Step - 1
	if gaps <= inEachGap {
		for start := inner.First; start < inner.Last; start += inner.Step {
			spans = append(spans, TaskSpan{start + s.Step, start + inner.Step - s.Step, s.Step})
		}
		return spans
	}
	for offset := s.Step; gaps > 0 && offset < inner.Step; offset += s.Step {
		spans = append(spans, TaskSpan{inner.First + offset, inner.Last - inner.Step + offset, inner.Step})
	}
	return spans
}

// sortedSpans finds the spans near one without looking at all, since a sparse array has thousands.
type sortedSpans struct {
	spans   TaskSet // by their first index
	reached []int   // the highest index in the spans up to each
}

func sortSpans(set TaskSet) sortedSpans {
	byFirst := func(a, b TaskSpan) int { return cmp.Compare(a.First, b.First) }
	sorted := sortedSpans{spans: slices.SortedFunc(slices.Values(set), byFirst)}
	highest := 0
	for _, span := range sorted.spans {
		highest = max(highest, span.Last)
		sorted.reached = append(sorted.reached, highest)
	}
	return sorted
}

// near yields, in order, every span that could share an index with the given one.
func (s sortedSpans) near(span TaskSpan) iter.Seq[TaskSpan] {
	return func(yield func(TaskSpan) bool) {
		start, _ := slices.BinarySearch(s.reached, span.First)
		for _, candidate := range s.spans[start:] {
			if candidate.First > span.Last || !yield(candidate) {
				return
			}
		}
	}
}

// TasksOf is the tasks of some parts of an array, in the order of the parts.
func TasksOf(parts []*Job) TaskSet {
	var tasks TaskSet
	for _, part := range parts {
		tasks = append(tasks, part.TaskSet()...)
	}
	return tasks
}
