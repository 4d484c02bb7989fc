package model

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Bytes is an amount of memory.
type Bytes int64

// Units of memory.
const (
	KiB Bytes = 1 << (10 * (iota + 1))
	MiB
	GiB
	TiB
)

// String reads "512M" or "1.5G".
func (b Bytes) String() string {
	size, unit := float64(b), 0
	for size >= 1024 && unit < 5 {
		size /= 1024
		unit++
	}
	digits := 1
	if size >= 100 {
		digits = 0
	}
	return strings.TrimSuffix(strconv.FormatFloat(size, 'f', digits, 64), ".0") + string("BKMGTP"[unit])
}

const day = 24 * time.Hour

// Span writes a duration in its two largest units: "45s", "24m", "1h30m", "2d4h".
func Span(d time.Duration) string {
	pair := func(major, minor time.Duration, units string) string {
		text := strconv.Itoa(int(d/major)) + units[:1]
		if rest := int(d % major / minor); rest > 0 {
			text += strconv.Itoa(rest) + units[1:]
		}
		return text
	}
	switch {
	case d < time.Minute:
		return strconv.Itoa(int(d/time.Second)) + "s"
	case d < time.Hour:
		return strconv.Itoa(int(d/time.Minute)) + "m"
	case d < day:
		return pair(time.Hour, time.Minute, "hm")
	}
	return pair(day, time.Hour, "dh")
}

// Clock writes a duration as hours:minutes:seconds, which every scheduler accepts.
func Clock(d time.Duration) string {
	return fmt.Sprintf("%02d:%02d:%02d", d/time.Hour, d%time.Hour/time.Minute, d%time.Minute/time.Second)
}

// Moment writes t in the zone of now, with no more of the date than it takes.
func Moment(t Time, now time.Time) string {
	at := t.In(now.Location())
	switch {
	case at.Year() != now.Year():
		return at.Format("2 Jan 2006 15:04")
	case at.YearDay() != now.YearDay():
		return at.Format("2 Jan 15:04")
	}
	return at.Format("15:04")
}

// Plural reads "1 job" or "3 jobs".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// Abridge joins the first few items and counts the rest.
func Abridge(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

// Printable makes other people's text safe for one line of a terminal:
// control characters become visible, and so do the marks that reorder text.
func Printable(s string) string {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return strings.Map(printableRune, s)
		}
	}
	return s
}

func printableRune(r rune) rune {
	switch {
	case r < ' ':
		return '␀' + r
	case r == 0x7f:
		return '␡'
	case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
		return utf8.RuneError
	}
	return r
}

// Names spells out states or schedulers.
func Names[T fmt.Stringer](values []T) []string {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = value.String()
	}
	return names
}
