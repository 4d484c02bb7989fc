package slurm

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"hpcq/parse/script"
)

// reading is the line as the record and the user's answers settle it.
// If they leave open where a value ends, it is one of the ways to read it, and the error says so.
func (o *origin) reading(given script.Given) (SubmitLine, error) {
	fits := o.fitting(given)
	line := fits[0]
	if line.Wrap != "" {
		line = o.wrapEndingAt(line, strings.Join(given.Args, " "))
	}
	// The script must exist, and no file will by chance be named as the rest of a value and a script together.
	isProvedByFile := given.Script == "" && (strings.Contains(line.Script, " ") || len(line.Arguments) == 0)
	if len(fits) == 1 || isProvedByFile {
		return line, nil
	}
	return line, fmt.Errorf("its command line has lost its quotes, and does not show where the value of --%s ends",
		script.Clip(line.lastOption()))
}

// fitting is the readings that nothing speaks against. There is at least one.
func (o *origin) fitting(given script.Given) []SubmitLine {
	all := o.splits()
	fits := o.fittingRecord(all)
	if given.Script == "" || len(fits) == 1 && o.isBorneOut(fits[0]) {
		return fits
	}
	var running, withArgs []SubmitLine
	for _, line := range all {
		line, runs := line.running(given.Script)
		if !runs {
			continue
		}
		running = append(running, line)
		if given.Args != nil && strings.Join(line.Arguments, " ") == strings.Join(given.Args, " ") {
			withArgs = append(withArgs, line)
		}
	}
	switch {
	case len(withArgs) > 0:
		return withArgs[:1]
	case len(running) > 0:
		// Of a path with spaces, a shorter end fits too.
		return slices.CompactFunc(running, func(a, b SubmitLine) bool { return slices.Equal(a.Arguments, b.Arguments) })
	}
	return fits
}

// fittingRecord picks among all the readings by the job's name, and by which words look like a script.
func (o *origin) fittingRecord(all []SubmitLine) []SubmitLine {
	first := all[0]
	borneOut := slices.DeleteFunc(slices.Clone(all), func(line SubmitLine) bool { return !o.isBorneOut(line) })
	switch {
	case o.isBorneOut(first):
		return borneOut
	case len(borneOut) > 0:
		// A directive may have named the job after one of its arguments.
		if first.seemsScript() || borneOut[0].Script != "" && !borneOut[0].seemsScript() {
			return slices.Insert(borneOut, 0, first)
		}
		return borneOut
	case !first.seemsScript():
		return all
	case first.endsInFreeText():
		return slices.DeleteFunc(slices.Clone(all), func(line SubmitLine) bool { return !line.seemsScript() })
	}
	return all[:1]
}

// isBorneOut reports whether a reading has --wrap, or gives the job the name that it has, by default.
func (o *origin) isBorneOut(line SubmitLine) bool {
	_, isNamed := line.Option("job-name")
	switch {
	case line.Wrap != "":
		return true
	case isNamed:
		return false
	case line.Script == "":
		return o.job.Name == "sbatch"
	}
	return o.recorded().isName(path.Base(line.Script))
}

func (o *origin) recorded() Recorded { return Recorded{Name: o.job.Name, WorkDir: o.job.WorkDir} }

// splits is the ways to read the line, as more and more words are taken for the rest of a value with spaces.
func (o *origin) splits() []SubmitLine {
	all := []SubmitLine{o.line}
	for line := o.line; o.valueMayGoOn(line) && len(all) < maxValueWords; {
		line = o.pastScript(line)
		all = append(all, line)
	}
	return all
}

// valueMayGoOn reports whether the value before the script may hold spaces, and the record does not show its end.
func (o *origin) valueMayGoOn(line SubmitLine) bool {
	if line.Script == "" || len(line.Options) == 0 || checkReadable(line) != nil {
		return false
	}
	last := line.Options[len(line.Options)-1]
	switch _, isKnown := longOptions[last.Name]; {
	case last.Name == "job-name":
		return !o.recorded().isName(last.Value)
	case last.Name == "chdir":
		return !o.recorded().isFolder(last.Value)
	case last.Name == "export":
		return strings.Contains(last.Value, "=")
	case !isKnown:
		return true
	}
	return slices.Contains(spacedOptions, last.Name)
}

func (l SubmitLine) seemsScript() bool { return scriptName.MatchString(l.Script) }

// endsInFreeText reports whether the value before the script is one that may well mention another script.
func (l SubmitLine) endsInFreeText() bool {
	return slices.Contains([]string{"comment", "extra", "export"}, l.lastOption())
}

// running reads the line as one that runs a file, whose path may take up several words.
func (l SubmitLine) running(file string) (line SubmitLine, runs bool) {
	words := slices.Concat([]string{l.Script}, l.Arguments)
	for count := 1; l.Script != "" && count <= min(len(words), maxValueWords); count++ {
		typed := strings.Join(words[:count], " ")
		if !strings.HasSuffix("/"+path.Clean(file), path.Clean("/"+typed)) {
			continue
		}
		l.Script, l.Arguments = typed, words[count:]
		l.Doubts = slices.DeleteFunc(slices.Clone(l.Doubts), func(doubt Doubt) bool {
			return doubt.About == LineScript || doubt.About == LineArguments && len(l.Arguments) < 2
		})
		return l, true
	}
	return l, false
}

// pastScript reads a line again, taking the word that seemed to be the script for the rest of the value before it.
func (o *origin) pastScript(line SubmitLine) SubmitLine {
	options := slices.Clone(line.Options)
	last := &options[len(options)-1]
	word, rest, _ := strings.Cut(strings.Join(slices.Concat([]string{line.Script}, line.Arguments), " "), " ")
	last.Value = strings.TrimPrefix(last.Value+" "+word, " ")
	return o.readOn(options, rest)
}

// maxReadings bounds the files that are looked for, for each task of an array.
const maxReadings = 8

// readings is the likeliest ways to read the line. Those that end in a likely script come first.
func (o *origin) readings() []SubmitLine {
	var likely, unlikely []SubmitLine
	for _, line := range o.fitting(script.Given{}) {
		if line.InDoubt(LineScript) {
			unlikely = append(unlikely, line)
		} else {
			likely = append(likely, line)
		}
	}
	all := slices.Concat(likely, unlikely)
	return all[:min(len(all), maxReadings)]
}

// readOn reads the rest of a line, after some options.
func (o *origin) readOn(options []script.Option, rest string) SubmitLine {
	line := ReadSubmitLine(strings.TrimSuffix("sbatch "+rest, " "), o.recorded())
	line.Options = slices.Concat(options, line.Options)
	return line
}
