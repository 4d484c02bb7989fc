package gridengine

import (
	"io"
	"slices"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

var queueHeadings = setOfWords(`job-ID prior nurg npprior ntckts urg rrcontr wtcontr dlcontr ppri name user project
	department state submit/start at deadline cpu mem io tckts ovrts otckt ftckt stckt share queue jclass slots master
	ja-task-ID task-ID stat failed qtype resv/used/tot. used/tot. load_avg np_load arch states`)

var (
	queueHeader  = lazy.Compile(`(?i)^(job-ID\s+prior|queuename\s+qtype)(\s|$)`)
	jobsBanner   = lazy.Compile(`^(#{10,}|[- ]*((PENDING|FINISHED|ERROR|ZOMBIE|JOBS)[- ]*){2,}|JOBS)$`)
	rolesCommand = lazy.Compile(`^\S*qstat\s[^|;]*(-g\s+d?t|-t)\b`)
	// picksQueues matches a command that may show some of a host's queues and not the others.
	picksQueues = lazy.Compile(`\|\s*(\w*grep|awk|sed|head|tail)\b|\s-qs?\s`)
	// The name, type and slots, then the load, the architecture and the states.
	pastedInstance = lazy.Compile(`^[\w.-]+@[\w.-]*\s+[BICPTN]+\s+(\d+/)?\d+/\d+` +
		`(\s+([\d.]+|-NA-)(\s+(\S*[\d-]\S*|\w*(lx|linux|darwin|solaris)\w*)(\s+` + instanceLetters + `)?)?)?$`)
	pastedSlave    = lazy.Compile(`^([\w.-]+@[\w.-]*\s+(\S+\s+)?)?SLAVE(\s+\d.*)?$`)
	pastedResource = lazy.Compile(`^(Host Resource\(s\):\s+)?[ghq][lLcfFv]:[\w.-]+=`)
	pastedRequest  = lazy.Compile(`(?i)^(Full jobname|Master Queue|(Requested|Granted) PE|(Hard|Soft) Resources|` +
		`(Master task )?(Hard|Soft) requested queues|Predecessor (Array )?Jobs( \(request\))?|` +
		`(Requested |Granted )?Binding|Checkpoint Env\.?):`)
	moreResources = lazy.Compile(`^([\w.-]+=\S+( \((default|[\d.]+)\))?|\([\d.]+\))$`)
)

const instanceLetters = `[aAcCdDEosSuP]{1,6}`

// queueScan walks down a table of qstat, and writes it as ReadQueue would have it.
type queueScan struct {
	lines  pasted
	layout rowLayout
	text   []string
	// foreign is the lines of -r whose job's row was left out.
	foreign []int

	headerWidth       int // of its first line
	rows, instances   int
	fullNames         int  // under the last row
	underRow          bool // the last entry was a job, or a part of one
	hasHeader         bool
	hasCutRow, elided bool
}

func findQueue(passage saved.Passage) (saved.Block, bool) {
	first := pasted(passage.Lines).at(0)
	mayStart := first != "" && (text.IsDigit(first[0]) || first[0] == '#' || strings.Contains(first, "@") ||
		text.HasPrefixFold(first, "job-ID") || text.HasPrefixFold(first, "queuename"))
	if !mayStart {
		return saved.Block{}, false
	}
	start := rowLayout{roles: rolesCommand.MatchString(passage.Command)}
	s := queueScan{lines: passage.Lines, layout: start}
	end := s.header()
	s.hasHeader = end > 0
	end = s.entries(end)
	if end == 0 {
		return saved.Block{}, false
	}
	block := saved.Block{Lines: end, Name: "qstat", Text: text.OfLines(s.text), Foreign: s.foreign}
	isFiltered := strings.Contains(passage.Command, "|")
	lacksInstances := s.instances > 0 && (!s.hasHeader || s.elided || isFiltered)
	isPicked := picksQueues.MatchString(passage.Command)
	block.Read = func(r io.Reader, zone *time.Location, out *model.Listing) error {
		reader := &queueReader{zone: zone, byWords: new(start), partial: lacksInstances, isPicked: isPicked}
		return readQueue(r, reader, out)
	}
	if s.instances > 0 {
		block.Name = "qstat -f"
	}
	if s.rows+s.instances == 0 {
		block.Doubt = "it is a header with no rows"
	}
	if s.hasCutRow || s.elided || lacksInstances || block.Doubt != "" {
		block.Whole = block.Name
	}
	if !s.hasHeader {
		block.Name = "part of " + block.Name
	}
	return block, true
}

// header takes the header and its rule, if they are there, and returns the line after them.
func (s *queueScan) header() int {
	if !queueHeader.MatchString(s.lines.at(0)) {
		return 0
	}
	end := s.lines.within(1, mostWraps, queueHeadings.makeUp)
	header := s.lines.mended(0, end)
	if text.HasPrefixFold(s.lines.at(0), "job-ID") {
		s.layout = layoutOf(header)
	}
	below := s.lines.while(end, isRule)
	s.text = append(s.text, header)
	s.headerWidth = len(s.lines[0])
	s.text = append(s.text, s.lines.spacing(end, below)...)
	return below
}

// entries returns the line after the last that belongs to the table.
func (s *queueScan) entries(end int) int {
	for {
		next, elided := s.lines.pastGap(end)
		below := s.lines.within(next, widestGap, func(line string) bool { return line == "" || isBanner(line) })
		written := len(s.text)
		s.text = append(s.text, s.lines.spacing(end, next)...)
		if elided || below > next {
			s.text = append(s.text, "###") // the rows below are not those of the queue instance above
		}
		after := s.entry(below)
		if after == below && below == end {
			after = s.damage(below)
		}
		if after == below {
			s.text = s.text[:written]
			return end
		}
		s.elided = s.elided || elided
		end = after
	}
}

// damage takes the lines of a table with a header that are no rows. It returns the line after them.
func (s *queueScan) damage(at int) int {
	if !s.hasHeader || queueHeader.MatchString(s.lines.at(at)) {
		return at
	}
	end := at + text.DamagedRows(s.lines[at:], func(below int) bool {
		_, _, end := s.lines.row(at+below, s.layout)
		return end > at+below
	})
	s.text = append(s.text, s.lines[at:end]...)
	return end
}

// spacing is the blank lines and the rules of dashes in a gap.
func (p pasted) spacing(from, to int) []string {
	return slices.DeleteFunc(slices.Clone(p[from:to]), func(line string) bool {
		return !text.Blank(line) && !text.IsRuler(line)
	})
}

func isBanner(line string) bool { return jobsBanner.MatchString(line) }

// entry takes a row, a queue instance, or a line under either. It returns the line after it, or at if there is none.
func (s *queueScan) entry(at int) int {
	line := s.lines.at(at)
	if joined, found, end := s.row(at); end > at {
		s.text = append(s.text, joined)
		s.rows++
		s.fullNames = 0
		s.underRow = true
		s.layout.roles = s.layout.roles || found.role != ""
		s.hasCutRow = s.hasCutRow || !found.isWhole() && !s.layout.roles
		return end
	}
	if end := s.lines.longest(at, pastedInstance.MatchString); end > at {
		s.text = append(s.text, s.lines.mended(at, end))
		s.instances++
		s.underRow = false
		return end
	}
	end := at
	switch {
	case s.underRow && pastedRequest.MatchString(line):
		end = s.lines.while(at+1, moreResources.MatchString)
		if text.HasPrefixFold(line, "Full jobname") {
			s.fullNames++
		}
		for i := at; i < end; i++ {
			s.text = append(s.text, s.lines.under(i, i+1))
			if s.fullNames > 1 {
				s.foreign = append(s.foreign, i)
			}
		}
		return end
	case s.underRow:
		end = s.lines.shortest(at, pastedSlave.MatchString)
	case s.instances > 0 && pastedResource.MatchString(line):
		end = at + 1
	case s.instances > 0:
		end = s.lines.longest(at, explanation.MatchString)
	}
	if end > at {
		s.text = append(s.text, s.lines.under(at, end))
	}
	return end
}

// row does not add to a whole row what would have fitted on its line, as the header shows.
func (s *queueScan) row(at int) (joined string, found jobRow, end int) {
	joined, found, end = s.lines.row(at, s.layout)
	if end > at+1 && len(joined) <= s.headerWidth {
		if alone, ok := s.layout.split(s.lines.mended(at, at+1)); ok && alone.isWhole() {
			return s.lines.mended(at, at+1), alone, at + 1
		}
	}
	return joined, found, end
}

// longest is the end of the most lines from at that pass the test as one. It is at if none do.
func (p pasted) longest(at int, test func(line string) bool) int {
	end := p.within(at, mostWraps, func(line string) bool { return line != "" })
	for end > at && !test(p.joined(at, end)) {
		end--
	}
	return end
}

// shortest is like longest, for the fewest lines.
func (p pasted) shortest(at int, test func(line string) bool) int {
	for end := at + 1; end <= at+mostWraps && p.at(end-1) != ""; end++ {
		if test(p.joined(at, end)) {
			return end
		}
	}
	return at
}

var (
	rowStart = lazy.Compile(`^\d+\s+-?\d+\.\d{5}\s+\S*[A-Za-z]`)
	// A terminal breaks a line inside a word. No slots are followed by so wide a gap.
	restOfHost = lazy.Compile(`^[\w.-]+\s{3,}(\d|MASTER|SLAVE)`)
)

// row puts together the row of a job that starts at a line. Its end is at if there is none.
func (p pasted) row(at int, l rowLayout) (joined string, found jobRow, end int) {
	end = at
	if first := p.at(at); first == "" || !text.IsDigit(first[0]) {
		return "", jobRow{}, at
	}
	soFar := withAtSign(p[at])
	for next := at + 1; ; next++ {
		longer, ok := l.split(soFar)
		if ok {
			joined, found, end = soFar, longer, next
		}
		more := p.at(next)
		isDone := found.isWhole() && (strings.Contains(more, " ") || !isTaskList(more))
		if isDone || more == "" || next > at+mostWraps || rowStart.MatchString(more) {
			return joined, found, end
		}
		brokenInHost := ok && found.queue != "" && !l.classes && restOfHost.MatchString(p[next]) &&
			!strings.HasSuffix(p[next-1], " ")
		if !brokenInHost {
			soFar += " "
		}
		soFar += more
	}
}
