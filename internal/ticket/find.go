package ticket

import (
	"errors"
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/model"
)

// Found is a report in a message, or what is left of one.
type Found struct {
	First, Last int              // its lines, counted from 1
	Report      *model.JobReport // nil if there is an Err
	Err         error
}

// Why a report is not read. Its words are still there for a person, who can judge what became of them.
var (
	errNoStart = damaged("its start is missing")
	errNoEnd   = damaged("its end is missing")
	errAltered = errors.New("this is an hpcq report, but it was edited: its words are not those that hpcq wrote, " +
		"so hpcq gives no verdict from it; read it yourself, or ask the sender to make it again with --report, " +
		"and to attach it with no word changed, not even a name")
)

func damaged(how string) error {
	return errors.New("this is an hpcq report, but " + how + ", so hpcq gives no verdict from it; " +
		"read it yourself, or ask the sender to attach it as a file")
}

var (
	markers = lazy.Compile(`== +(?:` + spaced(titleHeading) + ` +(\d{1,9})|` + spaced(endHeading) + ` +(\w+)|` +
		spaced(verdictHeading+"|"+failureHeading+"|"+courseHeading+"|"+logHeading+"|"+recordsHeading+"|"+codesHeading) +
		`) +==`)
	tag         = lazy.Compile(`</?[a-zA-Z][^<>\n]*>`)
	noWordsYet  = lazy.Compile(`(^|<[^<>]*>)\W*$`)
	strayQuotes = lazy.Compile(` >[> ]*`)
)

func spaced(words string) string { return strings.ReplaceAll(words, " ", " +") }

// Find gives the reports in a message, in their order.
func Find(message string) []Found {
	if !strings.Contains(message, headingMark+" ") {
		return nil
	}
	found := flowOf(message).reports(false)
	// A web page's tags and entities cannot be told from a log's own, except by the check.
	if slices.ContainsFunc(found, isDamaged) {
		unescaped := flowOf(withoutHTML(message)).reports(true)
		if len(unescaped) > 0 && !slices.ContainsFunc(unescaped, isDamaged) {
			return unescaped
		}
	}
	return found
}

func withoutHTML(message string) string {
	return strings.ReplaceAll(html.UnescapeString(tag.ReplaceAllString(message, " ")), "\u00a0", " ")
}

func isDamaged(found Found) bool { return found.Err != nil }

// flow is a message on one line, without its quoting and indentation.
type flow struct {
	text   string
	starts []int // of each line in text
}

func flowOf(message string) flow {
	var text strings.Builder
	var starts []int
	for line := range strings.Lines(message) {
		// A program that wraps a quotation without knowing it for one leaves its marks among the words.
		line = strayQuotes.ReplaceAllString(" "+strings.TrimSpace(strings.ReplaceAll(line, "\t", " ")), " ")
		starts = append(starts, text.Len())
		text.WriteString(strings.TrimRight(line, " "))
	}
	return flow{text.String(), starts}
}

func (f flow) lineOf(offset int) int {
	line, _ := slices.BinarySearch(f.starts, offset+1)
	return line
}

// marker is one of the headings that only a report has.
type marker struct {
	start, end    int
	format, check string // of the title, and of the end
}

func (f flow) markers() []marker {
	var all []marker
	for from := 0; ; {
		at := markers.FindStringSubmatchIndex(f.text[from:])
		if at == nil {
			return all
		}
		group := func(n int) string { return f.text[from+max(0, at[2*n]) : from+max(0, at[2*n+1])] }
		found := marker{start: from + at[0], end: from + at[1], format: group(1), check: group(2)}
		all = append(all, found)
		from = found.end
	}
}

// startsLine looks back only so far, since a line may be long and full of markers.
func (f flow) startsLine(m marker) bool {
	const farthest = 200
	lineStart := f.starts[f.lineOf(m.start)-1]
	return noWordsYet.MatchString(f.text[max(lineStart, m.start-farthest):m.start])
}

// reports takes each run of markers from a title to an end. In HTML, a line of the text is none of the page's.
func (f flow) reports(wasHTML bool) []Found {
	var all []Found
	for rest := f.markers(); len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count-1].check == "" && rest[count].format == "" {
			count++
		}
		first, last := rest[0], rest[count-1]
		hasOwnLine := slices.ContainsFunc(rest[:count], f.startsLine)
		rest = rest[count:]
		if !hasOwnLine && !wasHTML { // such as jobs' names or comments in the scheduler's output
			continue
		}
		found := Found{First: f.lineOf(first.start), Last: f.lineOf(last.end - 1)}
		found.Report, found.Err = f.read(first, last)
		all = append(all, found)
	}
	return all
}

func (f flow) read(first, last marker) (*model.JobReport, error) {
	written, _ := strconv.Atoi(first.format) // 0 without a title
	switch {
	case written == 0:
		return nil, errNoStart
	case written > format:
		const words = "this is an hpcq report in format %d, and this hpcq reads up to format %d; " +
			"read it yourself, or with a newer hpcq"
		return nil, fmt.Errorf(words, written, format)
	case last.check == "":
		return nil, errNoEnd
	}
	checked := f.text[first.start:last.start]
	if checkOf(checked) != last.check {
		return nil, errAltered
	}
	report, err := reportOf(checked)
	if err != nil {
		return nil, damaged(err.Error())
	}
	return report, nil
}
