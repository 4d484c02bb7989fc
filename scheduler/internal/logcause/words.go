package logcause

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const (
	quotedLines = 3
	quotedWidth = 300
	// A name in a cause has to leave room for the tasks that failed by it.
	nameWidth = 100
)

// Flags are the words of one scheduler for what a next step may ask for. Those left empty are left out.
type Flags struct {
	MoreMemory string // "--mem=8G"
	MoreTime   string // "--time=2:00:00"
	OneGPU     string // "--gpus=1"
	Tasks      string // "--ntasks"
	Bash       string // "-S /bin/bash"
	AvoidNode  string // "--exclude"
	// StartHere starts a job in the folder that it was submitted from, where that is not the default: "-cwd".
	StartHere string
}

// clauseWithFlag matches "[, such as {memory}]".
var clauseWithFlag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[([^\[\]{}]*)\{([a-z]+)\}([^\[\]{}]*)\]`)
})

func (f Flags) fill(advice string) string {
	byName := map[string]string{
		"memory": f.MoreMemory, "time": f.MoreTime, "gpu": f.OneGPU, "tasks": f.Tasks,
		"bash": f.Bash, "avoid": f.AvoidNode, "here": f.StartHere,
	}
	return clauseWithFlag().ReplaceAllStringFunc(advice, func(clause string) string {
		parts := clauseWithFlag().FindStringSubmatch(clause)
		flag := byName[parts[2]]
		if flag == "" {
			return ""
		}
		return parts[1] + flag + parts[3]
	})
}

func (h *hit) cause() string { return h.withNames(h.Cause) }

func (h *hit) advice(flags Flags) string {
	// The folder that a job starts in has no bearing on a full path.
	if len(h.names) > 0 && path.IsAbs(h.names[0]) {
		flags.StartHere = ""
	}
	return h.withNames(flags.fill(h.Advice))
}

// withNames puts the names from the log in place of {1} and {2}.
func (h *hit) withNames(text string) string {
	for i, name := range slices.Backward(h.names) {
		short := ansi.Truncate(strings.Join(strings.Fields(name), " "), nameWidth, "...")
		text = strings.ReplaceAll(text, "{"+strconv.Itoa(i+1)+"}", strings.TrimSuffix(short, "."))
	}
	return text
}

// quote is the message's first line, those that hold its names, and its last.
func (h *hit) quote() []string {
	var quoted []string
	for i, l := range h.lines {
		named := slices.IndexFunc(h.names, func(name string) bool { return strings.Contains(l.text, name) })
		switch {
		case named >= 0:
			quoted = append(quoted, shortenedAround(l.shown, h.names[named]))
		case i == 0 || i == len(h.lines)-1:
			quoted = append(quoted, shortened(l.shown))
		}
	}
	return quoted
}

func shortened(text string) string { return ansi.Truncate(text, quotedWidth, "...") }

// shortenedAround drops the start of a line whose name would be cut off.
func shortenedAround(text, name string) string {
	const lead = 80
	at := strings.Index(text, name)
	if at+len(name) < quotedWidth-len("...") || at <= lead {
		return shortened(text)
	}
	start := at - lead
	for !utf8.RuneStart(text[start]) {
		start++
	}
	return shortened("..." + text[start:])
}

// place is the line above a Python exception that says where it was raised.
func (e *ending) place(failure *hit) []string {
	if !failure.lines[0].endsTraceback {
		return nil
	}
	for _, l := range slices.Backward(e.lines[:failure.at]) {
		if !l.isCode {
			break
		}
		isOwnCode := !strings.Contains(l.text, "/lib/python") && !strings.Contains(l.text, `"<`)
		if strings.HasPrefix(l.text, `File "`) && isOwnCode {
			return []string{shortened(l.shown)}
		}
	}
	return nil
}

// tail is the last lines above any stack or launcher's box, with the error that has no signature if it is above them.
func (e *ending) tail() []string {
	end := len(e.lines)
	for end > 0 && (e.lines[end-1].isBoxed || isFrame(&e.lines[end-1])) {
		end--
	}
	if end == 0 {
		end = len(e.lines)
	}
	var quoted []string
	for _, l := range e.lines[max(0, end-quotedLines):end] {
		quoted = append(quoted, shortened(l.shown))
	}
	if e.trouble != nil && !slices.Contains(quoted, shortened(e.trouble.shown)) {
		quoted[0] = shortened(e.trouble.shown)
	}
	return quoted
}
