package slurm

import (
	"cmp"
	"io"
	"regexp"
	"strings"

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

var attributeName = regexp.MustCompile(`(?:^|\s)([A-Za-z][\w:/]*)=`)

// followers gives the attribute that comes after each one whose value is free text and may itself hold "Name=".
var followers = map[string]*regexp.Regexp{
	"JobName": regexp.MustCompile(`\sUserId=\S+\s+GroupId=`),
	"Name":    regexp.MustCompile(`\sUserId=\S+\s+GroupId=`),
	"Command": regexp.MustCompile(`\s(SubmitLine|WorkDir)=`),
	// The submit line may export variables, so it is never split into attributes.
	"SubmitLine": regexp.MustCompile(`\sWorkDir=`),
	"WorkDir":    regexp.MustCompile(`\s(\w*Comment|StdErr|StdIn|Power|Switches|Tres\w+|Mail\w+)=`),
	"Reason":     regexp.MustCompile(`\s(Dependency|Comment|Extra|InstanceId|ReservationName)=|\n|$`),
	"Comment":    regexp.MustCompile(`\s(StdErr|StdIn|Power|Extra|Tres\w+|Mail\w+)=|$`),
}

func splitAttributes(record string) attributes {
	var fields attributes
	for {
		at := attributeName.FindStringSubmatchIndex(record)
		if at == nil {
			return fields
		}
		name, rest := record[at[2]:at[3]], record[at[1]:]
		end := valueLength(name, rest)
		fields = append(fields, model.Field{Name: name, Value: strings.TrimSpace(rest[:end])})
		record = rest[end:]
	}
}

var nextAttribute = regexp.MustCompile(`\s[A-Za-z][\w:/]*=`)

// valueLength is how much of the rest of a record belongs to the named attribute.
func valueLength(name, rest string) int {
	if follower := followers[name]; follower != nil {
		if at := follower.FindStringIndex(rest); at != nil {
			return at[0]
		}
	}
	if at := nextAttribute.FindStringIndex(rest); at != nil {
		return at[0]
	}
	return len(rest)
}

// recordKind is what scontrol shows: jobs, nodes or partitions.
type recordKind struct {
	start   string   // of a record's first line
	closing []string // a record that has none of these attributes is not whole
}

// read splits scontrol's output, on one line or many, into records.
func (k recordKind) read(r io.Reader, out *model.Listing, each func(attributes) error) error {
	var record strings.Builder
	finish := func(last bool) error {
		written := record.String()
		record.Reset()
		fields := splitAttributes(written)
		switch {
		case written == "":
			return nil
		case fields.has(k.closing...):
			return each(fields)
		case last:
			return text.ErrCutOff
		}
		return out.Skip(written)
	}
	lines := text.NewLines(r)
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
