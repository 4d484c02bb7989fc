package slurm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/script"
)

// SubmitLine is the command line that Slurm recorded for a job. Slurm joins the words with spaces and drops their
// quotes, so this is the likeliest reading, and Doubts says where there is another. It must never go to a shell,
// and the value of --export may hold secrets.
type SubmitLine struct {
	Program   string          // without its folder; the rest is read only if it is "sbatch"
	Options   []script.Option // in their order, by their full names, without --wrap
	Script    string          // as it was typed; empty for --wrap and for a script that was piped in
	Arguments []string        // the script's
	Wrap      string          // all that follows --wrap, as it was recorded
	Doubts    []Doubt
}

// Doubt is a place in a SubmitLine that can be read in more than one way.
type Doubt struct {
	About LinePart
	Why   string // a clause that quotes no value
}

// LinePart is a part of a SubmitLine.
type LinePart uint8

// The parts that can be in doubt.
const (
	LineOptions   LinePart = iota // there may be other options than those that were read
	LineScript                    // the script's word may be the rest of a value, or the start of a longer name
	LineArguments                 // several of them may have been one
)

// Recorded is what accounting has beside the line. It shows where a name or a folder with spaces ends.
type Recorded struct{ Name, WorkDir string }

// isName allows for accounting, which stores a double quote in a name as a backtick.
func (r Recorded) isName(name string) bool {
	return name == r.Name || strings.ReplaceAll(name, `"`, "`") == r.Name
}

func (r Recorded) isFolder(typed string) bool {
	return strings.HasSuffix("/"+r.WorkDir, "/"+path.Clean(typed))
}

// IsBatch reports whether the job was submitted with sbatch.
func (l SubmitLine) IsBatch() bool { return l.Program == "sbatch" }

// Option is the value of the last option of a full name, which is the one that wins.
func (l SubmitLine) Option(name string) (value string, given bool) {
	for _, option := range slices.Backward(l.Options) {
		if option.Name == name {
			return option.Value, true
		}
	}
	return "", false
}

// InDoubt reports whether a part can be read in another way.
func (l SubmitLine) InDoubt(part LinePart) bool {
	return slices.ContainsFunc(l.Doubts, func(doubt Doubt) bool { return doubt.About == part })
}

// spacedOptions are those whose values may hold spaces.
var spacedOptions = []string{
	"job-name", "comment", "extra", "export", "output", "error", "input", "chdir",
	"bb", "bbf", "begin", "constraint", "container", "deadline", "exclude", "export-file", "mail-user", "nodefile",
	"nodelist", "prefer", "wckey",
}

func (l SubmitLine) lastOption() string {
	if len(l.Options) == 0 {
		return ""
	}
	return l.Options[len(l.Options)-1].Name
}

// mayHaveCutValue reports whether the script's first word may be the rest of the value before it.
func (l SubmitLine) mayHaveCutValue() bool {
	isUnsure := l.InDoubt(LineScript) || strings.Contains(l.Script, " ")
	return isUnsure && slices.Contains(spacedOptions, l.lastOption())
}

// submittedFrom is the job's working directory, less what a relative --chdir added to it.
func (l SubmitLine) submittedFrom(workDir string) (dir string, isSure bool) {
	chdir, hasChdir := l.Option("chdir")
	if !hasChdir || path.Clean(chdir) == "." {
		return workDir, true
	}
	if above, found := strings.CutSuffix(path.Clean(workDir), "/"+path.Clean(chdir)); found && above != "" {
		return above, true
	}
	return workDir, false
}

// OptionWords is the options as arguments for sbatch, one for each.
func (l SubmitLine) OptionWords() []string {
	words := make([]string, len(l.Options))
	for i, option := range l.Options {
		words[i] = optionWord(option.Name, option.Value)
	}
	return words
}

// ReadSubmitLine reads the SubmitLine of sacct or scontrol.
func ReadSubmitLine(line string, recorded Recorded) SubmitLine {
	r := lineReader{words: strings.Split(line, " "), recorded: recorded}
	if program := r.take(); program != "" {
		r.line.Program = path.Base(program)
	}
	if r.line.IsBatch() {
		r.readOptions()
		r.readScript()
	}
	return r.line
}

type lineReader struct {
	words    []string // an empty one was an empty argument, or lay between two spaces of one
	recorded Recorded
	line     SubmitLine
}

func (r *lineReader) take() string {
	if len(r.words) == 0 {
		return ""
	}
	word := r.words[0]
	r.words = r.words[1:]
	return word
}

func (r *lineReader) doubt(about LinePart, why string) {
	r.line.Doubts = append(r.line.Doubts, Doubt{About: about, Why: why})
}

func isOptionWord(word string) bool { return len(word) > 1 && word[0] == '-' }

func (r *lineReader) readOptions() {
	for len(r.words) > 0 && isOptionWord(r.words[0]) {
		switch word := r.take(); {
		case word == "--":
			return
		case strings.HasPrefix(word, "--"):
			r.long(word[2:])
		default:
			r.short(word[1:])
		}
	}
}

func (r *lineReader) long(word string) {
	typed, value, joined := strings.Cut(word, "=")
	names := completions(typed)
	if len(names) != 1 {
		r.line.Options = append(r.line.Options, script.Option{Name: typed, Value: value})
		valueMayFollow := !joined && len(r.words) > 0 && !isOptionWord(r.words[0])
		if valueMayFollow {
			r.doubt(LineOptions, "--"+script.Clip(typed)+" is not one of sbatch's own options, and may take a value")
		}
		return
	}
	if !joined && longOptions[names[0]].value == takesValue {
		value = r.take()
	}
	r.add(cmp.Or(otherNames[names[0]], names[0]), value)
}

func (r *lineReader) short(letters string) {
	for letters != "" {
		name, known := nameOfLetter(letters[0])
		letters = letters[1:]
		switch {
		case !known:
			r.doubt(LineOptions, "a word starts with a dash, and is not one of sbatch's options")
			return
		case longOptions[name].value == takesNone:
			r.add(name, "")
		case letters == "" && longOptions[name].value == takesValue:
			r.add(name, r.take())
		default:
			r.add(name, letters)
			return
		}
	}
}

func (r *lineReader) add(name, value string) {
	switch name {
	case "wrap":
		r.readWrap(value)
		return
	case "job-name":
		value = r.extended(value, r.recorded.isName)
	case "chdir":
		value = r.extended(value, r.recorded.isFolder)
	}
	r.line.Options = append(r.line.Options, script.Option{Name: name, Value: value})
}

// No name or folder is looked for over more words than this.
const maxValueWords = 64

// extended joins the next words to a value, if that makes it the one that was recorded.
func (r *lineReader) extended(value string, isRecorded func(longer string) bool) string {
	longer := value
	for i, word := range r.words[:min(len(r.words), maxValueWords)] {
		longer += " " + word
		if isRecorded(longer) {
			r.words = r.words[i+1:]
			return longer
		}
	}
	return value
}

func (r *lineReader) readWrap(start string) {
	if slices.ContainsFunc(r.words, isOptionWord) {
		r.doubt(LineOptions, "an option after --wrap may be the command's or sbatch's")
	}
	r.line.Wrap = strings.Join(append([]string{start}, r.words...), " ")
	r.words = nil
}

var scriptName = lazy.Compile(`(?i)\.((ba|t?c|z|k)?sh|slurm|slrm|sl|s?batch|sb|job|sub|pbs|cmd|run|py|pl|r)$`)

func (r *lineReader) readScript() {
	if len(r.words) == 0 {
		return
	}
	if r.words[0] == ":" {
		r.doubt(LineOptions, "the job has several components, each with its own options")
		return
	}
	namesJob := func(file string) bool { return r.recorded.isName(path.Base(file)) }
	r.line.Script = r.take()
	if !scriptName.MatchString(r.line.Script) && !namesJob(r.line.Script) {
		r.line.Script = r.extended(r.line.Script, namesJob)
	}
	r.line.Arguments = r.words
	isSurelyScript := namesJob(r.line.Script) || scriptName.MatchString(r.line.Script)
	if len(r.words) > 0 && !isSurelyScript {
		r.doubt(LineScript, "the script's name, or a value before it, may have had a space in it")
	}
	if len(r.words) > 1 {
		r.doubt(LineArguments, "some of the script's arguments may have been one, in quotes")
	}
}
