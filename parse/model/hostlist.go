package model

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// HostList names hosts compactly: "cn[01-04,07],gpu1".
type HostList string

const maxHosts = 1_000_000

// Count is the number of names. It fails, without expanding anything, on a list that is malformed or too long.
func (h HostList) Count() (int, error) {
	total := 0
	for pattern := range h.patterns() {
		names, ok := countHosts(pattern)
		if !ok {
			return 0, fmt.Errorf("host list %.60q is malformed", string(h))
		}
		total += names
		if total > maxHosts {
			return 0, &LimitError{fmt.Sprintf("host list %.60q has more than 1,000,000 names", string(h))}
		}
	}
	return total, nil
}

// countHosts counts the names of one pattern. It stops once past maxHosts, so that no sum or product overflows.
func countHosts(pattern string) (names int, ok bool) {
	names = 1
	for strings.ContainsAny(pattern, "[]") && names <= maxHosts {
		_, spans, rest := cutBrackets(pattern)
		if spans == nil {
			return 0, false
		}
		choices := 0
		for _, span := range spans {
			size := min(span.last-span.first, maxHosts) + 1
			choices = min(choices+size, maxHosts+1)
		}
		names *= choices
		pattern = rest
	}
	return names, true
}

// Names expands the list. One that Count refuses is given back as a single name.
func (h HostList) Names() []string {
	count, err := h.Count()
	if err != nil {
		return []string{string(h)}
	}
	names := make([]string, 0, count)
	for pattern := range h.patterns() {
		names = expandHosts(names, nil, pattern)
	}
	return names
}

// Has reports whether the list names the host. The domain may be left off either.
func (h HostList) Has(host string) bool {
	same := func(name string) bool {
		shared := min(len(name), len(host))
		domain := name[shared:] + host[shared:]
		return strings.EqualFold(name[:shared], host[:shared]) && (domain == "" || domain[0] == '.')
	}
	if !strings.ContainsAny(string(h), "[,") {
		return h != "" && same(string(h))
	}
	return slices.ContainsFunc(h.Names(), same)
}

// patterns yields the parts between the commas that stand outside brackets.
func (h HostList) patterns() iter.Seq[string] {
	return func(yield func(string) bool) {
		start, inside := 0, false
		for i := range len(h) + 1 {
			switch {
			case i == len(h) || h[i] == ',' && !inside:
				if i > start && !yield(string(h[start:i])) {
					return
				}
				start = i + 1
			case h[i] == '[' || h[i] == ']':
				inside = h[i] == '['
			}
		}
	}
}

// hostSpan is the numbers from first to last, padded with zeros to width.
type hostSpan struct{ first, last, width int }

func (s hostSpan) padded(n int) string { return fmt.Sprintf("%0*d", s.width, n) }

func (s hostSpan) String() string {
	if s.last == s.first {
		return s.padded(s.first)
	}
	return s.padded(s.first) + "-" + s.padded(s.last)
}

// cutBrackets splits a pattern around its first "[…]". The spans are nil if that is malformed.
func cutBrackets(pattern string) (prefix string, spans []hostSpan, rest string) {
	prefix, rest, _ = strings.Cut(pattern, "[")
	inside, rest, closed := strings.Cut(rest, "]")
	if !closed || strings.Contains(prefix, "]") {
		return "", nil, ""
	}
	for part := range strings.SplitSeq(inside, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, errFirst := strconv.ParseUint(from, 10, 62)
		last, errLast := strconv.ParseUint(to, 10, 62)
		if errFirst != nil || errLast != nil || last < first {
			return "", nil, ""
		}
		spans = append(spans, hostSpan{int(first), int(last), len(from)})
	}
	return prefix, spans, rest
}

func expandHosts(names []string, done []byte, pattern string) []string {
	if !strings.Contains(pattern, "[") {
		return append(names, string(done)+pattern)
	}
	prefix, spans, rest := cutBrackets(pattern)
	done = append(done, prefix...)
	for _, span := range spans {
		for n := span.first; n <= span.last; n++ {
			names = expandHosts(names, fmt.Appendf(done, "%0*d", span.width, n), rest)
		}
	}
	return names
}

// JoinHosts is the inverse of Names. It keeps the order, and folds neighbours that differ only in a final number.
func JoinHosts(names []string) HostList {
	var patterns []string
	for len(names) > 0 {
		stem, _ := splitHost(names[0])
		spans, taken := numberedRun(stem, names)
		if taken < 2 {
			patterns = append(patterns, names[0])
			names = names[1:]
			continue
		}
		patterns = append(patterns, stem+"["+strings.Join(Names(spans), ",")+"]")
		names = names[taken:]
	}
	return HostList(strings.Join(patterns, ","))
}

// numberedRun takes names from the start for as long as they are the stem and a number.
func numberedRun(stem string, names []string) (spans []hostSpan, taken int) {
	for _, name := range names {
		ownStem, digits := splitHost(name)
		n, err := strconv.ParseUint(digits, 10, 62)
		if ownStem != stem || err != nil {
			break
		}
		taken++
		if len(spans) > 0 {
			if open := &spans[len(spans)-1]; open.padded(open.last+1) == digits {
				open.last++
				continue
			}
		}
		spans = append(spans, hostSpan{int(n), int(n), len(digits)})
	}
	return spans, taken
}

func splitHost(name string) (stem, digits string) {
	stem = strings.TrimRight(name, "0123456789")
	return stem, name[len(stem):]
}
