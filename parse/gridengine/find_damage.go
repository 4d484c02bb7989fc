package gridengine

import (
	"cmp"
	"io"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// spelledAt matches up to a queue instance in which a list's archive has written " at " for the @.
var spelledAt = lazy.Compile(`^(\s*\d+\s.*\d\d:\d\d:\d\d[\d.]*\s+[\w.-]+) at ([\w.-]+(?:\s|$))|` +
	`^(\s*[\w.-]+) at ([\w.-]+\s+(?:[BICPTN]+\s+\d+/\d|SLAVE\b))|` +
	`^(.*\bqueue (?:instance )?"[\w.-]+) at ([\w.-]+")|^(\s*hard_queue_list:\s+[\w.*-]+) at (\S+\s*$)`)

// withAtSign puts that @ back.
func withAtSign(line string) string {
	if !strings.Contains(line, " at ") {
		return line
	}
	return spelledAt.ReplaceAllString(line, "$1$3$5$7@$2$4$6$8")
}

// leadIn matches a sender's words that may bring in the lines of another job.
var leadIn = lazy.Compile(`(?i):$|\b(qstat|qacct|qalter|jobs?|tasks?|other|another|second)\b`)

// pastStray passes over what another program wrote into a record, up to the line at which that goes on.
// It returns from if the record does not go on.
func (p pasted) pastStray(from int, goesOn func(at int) bool) int {
	const mostStrays = 3
	for at := from; at < from+mostStrays && at+1 < len(p); at++ {
		if line := p.at(at); line == "" || isRule(line) || isElision(line) || leadIn.MatchString(line) {
			break
		}
		if goesOn(at + 1) {
			return at + 1
		}
	}
	return from
}

// warningOfStray names the field above the stray line. The line itself may be the rest of a secret.
func warningOfStray(read saved.Reader, field string) saved.Reader {
	if field == "" {
		return read
	}
	return func(r io.Reader, zone *time.Location, out *model.Listing) error {
		out.Warning = cmp.Or(out.Warning, "a stray line within a record, below its "+field+", was not read")
		return read(r, zone, out)
	}
}

// stopsAt reports whether the lines end there, or with one more that may be the start of a field.
func (p pasted) stopsAt(end int) bool {
	stub := p.at(end)
	mayBeField := stub != "" && stub[0] >= 'a' && stub[0] <= 'z' && !text.ReadsAsProse(stub)
	return end == len(p) || end+1 == len(p) && mayBeField
}

// endsInValue reports whether the input stops within the line, where no padding shows its value to be whole.
func endsInValue(lines *text.Lines) bool {
	return lines.Unterminated && !strings.HasSuffix(lines.Text, " ")
}
