package slurm

import (
	"cmp"
	"io"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// attributes is one record of scontrol show.
type attributes []model.Field

func (a attributes) get(name string) string {
	for _, field := range a {
		if strings.EqualFold(field.Name, name) {
			return field.Value
		}
	}
	return ""
}

func (a attributes) has(names ...string) bool {
	for _, field := range a {
		for _, name := range names {
			if strings.EqualFold(field.Name, name) {
				return true
			}
		}
	}
	return false
}

// nextName finds the first "Name=" that starts a word at or after an offset. It is -1, -1 if there is none.
// A pattern would take seconds over the nodes of a large cluster.
func nextName(s string, from int) (start, end int) {
	for start = from; start < len(s); start++ {
		startsWord := start == 0 || s[start-1] == ' ' || s[start-1] >= '\t' && s[start-1] <= '\r'
		if !startsWord || !isLetter(s[start]) {
			continue
		}
		end = start
		for end < len(s) && (isLetter(s[end]) || text.IsDigit(s[end]) || strings.IndexByte("_:/", s[end]) >= 0) {
			end++
		}
		if end < len(s) && s[end] == '=' {
			return start, end
		}
	}
	return -1, -1
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

// afterComments is what a job's record may go on with, once its folder and comments are over. All of it is optional.
const afterComments = `Extra|StdErr|StdIn|SegmentSize|Switches|BurstBuffer\w*|CPU_\w+|CronJob|Power|\w+PerTres|` +
	`Tres\w+|Mail\w+|NtasksPerTRES|Container\w*|SELinuxContext|ResvPorts`

// followers gives the attributes that may come after each one whose value is free text and may itself hold "Name=".
var followers = map[string]*lazy.Regexp{
	"JobName": lazy.Compile(`\sUserId=\S+\s+GroupId=`),
	"Name":    lazy.Compile(`\sUserId=\S+\s+GroupId=`),
	"Command": lazy.Compile(`\s(SubmitLine|WorkDir)=`),
	// The submit line may export variables, so it is never split into attributes.
	"SubmitLine": lazy.Compile(`\sWorkDir=`),
	"WorkDir":    lazy.Compile(`\s(\w*Comment|` + afterComments + `)=`),
	"Comment":    lazy.Compile(`\s(Instance\w+|ReservationName|` + afterComments + `)=|$`),

	"Reason": lazy.Compile(`\s(FailedNode|Dependency|Comment|Extra|Instance\w+|ReservationName)=|\n|$`),
}

func splitAttributes(record string) attributes {
	var fields attributes
	for {
		start, equals := nextName(record, 0)
		if start < 0 {
			return fields
		}
		name, rest := record[start:equals], record[equals+1:]
		end := valueLength(name, rest)
		fields = append(fields, model.Field{Name: name, Value: strings.TrimSpace(rest[:end])})
		record = rest[end:]
	}
}

// valueLength is how much of the rest of a record belongs to the named attribute.
func valueLength(name, rest string) int {
	if follower := followers[name]; follower != nil {
		if at := follower.FindStringIndex(rest); at != nil {
			return at[0]
		}
	}
	if start, _ := nextName(rest, 1); start >= 0 {
		return start - 1
	}
	return len(rest)
}

// recordKind is what scontrol shows: jobs, nodes or partitions.
type recordKind struct {
	start   string   // of a record's first line
	closing []string // a record that has none of these attributes is not whole; nil takes any
}

// read splits scontrol's output, on one line or many, into records.
func (k recordKind) read(r io.Reader, out *model.Listing, each func(attributes) error) error {
	var record strings.Builder
	lines := text.NewLines(r)
	finish := func(last bool) error {
		written := record.String()
		record.Reset()
		fields := splitAttributes(written)
		switch {
		case written == "":
			return nil
		case k.closing == nil && last && lines.Unterminated:
			return fields.withoutCutValue(each)
		case k.closing == nil || fields.has(k.closing...):
			return each(fields)
		case last:
			return text.ErrCutOff
		}
		return out.Skip(written)
	}
	for lines.NextContent() {
		line := strings.TrimLeft(lines.Text, " \t")
		starts := len(line) > len(k.start) && text.HasPrefixFold(line, k.start)
		if starts {
			if err := finish(false); err != nil {
				return err
			}
		}
		if starts || record.Len() > 0 {
			record.WriteString(lines.Text + "\n")
		}
		if record.Len() > text.MaxLine {
			return text.ErrTooLong
		}
	}
	return cmp.Or(lines.Err(), finish(true))
}

// withoutCutValue passes on a part of a record whose last value may have been cut short.
func (a attributes) withoutCutValue(each func(attributes) error) error {
	last := a[len(a)-1]
	isFromTheTop := a.has("UserId", "CPUTot")
	tellsState := last.Name == "JobState" || last.Name == "State" || last.Name == "Reason"
	isClosed := strings.HasSuffix(last.Value, ")") || strings.HasSuffix(last.Value, "]")
	switch {
	case isFromTheTop && (tellsState && !isClosed || !a.has("JobState", "State")):
		return text.ErrCutOff
	case len(a) > 1 && !tellsState && !isClosed:
		return each(a[:len(a)-1])
	}
	return each(a)
}
