package pbs

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// Finders declares the blocks of PBS and Torque that package parse looks for in a message.
// Only its XML and its mails tell Torque by their form. Its other text passes for PBS's, but see NoteTorque.
func Finders() []saved.Finder {
	return []saved.Finder{
		{Scheduler: model.PBS, Find: findJobRecords},
		{Scheduler: model.PBS, Find: findJobTable},
		{Scheduler: model.PBS, Find: findJSON},
		{Scheduler: model.Torque, Find: findXML},
		{Scheduler: model.PBS, Find: findSettings},
		{Scheduler: model.PBS, Find: findPrintedServer},
		{Scheduler: model.PBS, Find: findNodeRecords},
		{Scheduler: model.PBS, Find: findNodeTable},
		{Scheduler: model.PBS, Find: findNodesOut},
		{Scheduler: model.PBS, Find: findMail},
		{Scheduler: model.PBS, Find: findLoggedDeletion},
		{Scheduler: model.PBS, Find: findTrace},
		{Scheduler: model.Torque, Find: findCheckjob},
		{Scheduler: model.PBS, Find: findRows},
		{Scheduler: model.PBS, Find: findNamelessJob},
		{Scheduler: model.PBS, Find: findNamelessNode},
		{Scheduler: model.PBS, Find: findComment},
	}
}

// NoteTorque makes a listing Torque's if it has a job in state C, which PBS lacks.
func NoteTorque(read *model.Listing) {
	isCompleted := func(job *model.Job) bool { return job.RawState == "C" }
	if read.Scheduler != model.PBS || !slices.ContainsFunc(read.Jobs, isCompleted) {
		return
	}
	read.Scheduler = model.Torque
	for _, job := range read.Jobs {
		job.Scheduler = model.Torque
	}
	for _, detail := range read.Details {
		detail.Job.Scheduler = model.Torque
	}
}

// The commands that print all of what an excerpt is part of.
const (
	wholeJob      = "qstat -f ID"
	wholeEndedJob = "qstat -x -f ID"
	wholeNodes    = "pbsnodes -av"
)

// mailWidth is the narrowest that a mail program is taken to wrap at, less the marks of quoting.
const mailWidth = 64

// maxGap is how many blank lines may stand inside a block, as when a mail program has doubled every line end.
const maxGap = 3

// lineAt is a line without the space around it. It is empty beyond the last.
func lineAt(lines []string, at int) string {
	if at >= len(lines) {
		return ""
	}
	return strings.TrimSpace(lines[at])
}

// pastGap is the first line from at on that is not blank, unless that is too far off.
func pastGap(lines []string, at int) int {
	for limit := at + maxGap; at < min(limit, len(lines)) && text.Blank(lines[at]); {
		at++
	}
	return at
}

// indentOf counts columns, with a tab stop at every eighth.
func indentOf(line string) int {
	columns := 0
	for _, c := range line {
		switch c {
		case ' ':
			columns++
		case '\t':
			columns += tabWidth - columns%tabWidth
		default:
			return columns
		}
	}
	return columns
}

const tabWidth = 8

// wouldOverflow reports whether the first word of next had no room at the end of a line that is so wide.
func wouldOverflow(width int, next string) bool {
	first, _, _ := strings.Cut(next, " ")
	return width+1+len(first) > mailWidth
}

var sentence = lazy.Compile(`^(I|[A-Z][a-z']+)[,.!]?( [A-Za-z']+[,.!]?){2}|[a-z] ?[:?!]$|^[A-Z][a-z]+( \w+)?[,.]$`)

func looksLikeProse(content string) bool { return sentence.MatchString(content) }

// closesBracket reports whether rest ends a bracket that value leaves open.
func closesBracket(value, rest string) bool {
	unclosed := func(s string) int { return strings.Count(s, "(") - strings.Count(s, ")") }
	return unclosed(value) > 0 && unclosed(rest) < 0 && strings.HasSuffix(rest, ")")
}

// commandWords splits the arguments of a command into the letters of its flags, and its operands.
// It is false for a command other than program.
func commandWords(command, program string) (flags string, operands []string, ok bool) {
	if end := strings.IndexAny(command, "|;&>"); end >= 0 {
		command = command[:end]
	}
	words := strings.Fields(command)
	if len(words) == 0 || words[0] != program && !strings.HasSuffix(words[0], "/"+program) {
		return "", nil, false
	}
	for _, word := range words[1:] {
		if letters, isFlag := strings.CutPrefix(word, "-"); isFlag {
			flags += letters
		} else {
			operands = append(operands, strings.Trim(word, `"'`))
		}
	}
	return flags, operands, true
}

// idAskedFor is the one job whose record or comment a command prints.
func idAskedFor(command string) string {
	flags, operands, _ := commandWords(command, "qstat")
	if !strings.ContainsAny(flags, "fs") || len(operands) != 1 {
		return model.UnknownID
	}
	return idOrUnknown(operands[0])
}

// idOrUnknown allows for an id that the sender has blanked out.
func idOrUnknown(id string) string {
	if SplitID(id, &model.Job{}) {
		return id
	}
	return model.UnknownID
}
