package slurm

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"hpcq/internal/lazy"
	"hpcq/parse/model"
	"hpcq/parse/script"
)

// spelledOption gives a name its dashes.
func spelledOption(name string) string {
	name, _, _ = strings.Cut(name, "=")
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

// optionReader reads directives as getopt does. sbatch joins them into one command line first.
type optionReader struct {
	words    []script.Word
	options  script.Options
	findings *script.Findings
}

var shortOption = lazy.Compile(`^-[[:alnum:]]`)

func (r *optionReader) read() {
	for len(r.words) > 0 {
		word := r.take()
		switch {
		case strings.HasPrefix(word.Text, "--") && len(word.Text) > 2:
			r.long(word)
		case shortOption.MatchString(word.Text):
			r.short(word)
		default:
			r.findings.Stray(word, spelledOption)
			r.skipLine(word)
		}
	}
}

func (r *optionReader) take() script.Word {
	word := r.words[0]
	r.words = r.words[1:]
	return word
}

// skipLine keeps one mistake from being told as several.
func (r *optionReader) skipLine(word script.Word) {
	for len(r.words) > 0 && r.words[0].Line == word.Line {
		r.take()
	}
}

func (r *optionReader) long(word script.Word) {
	typed, value, joined := strings.Cut(word.Text[2:], "=")
	names := completions(typed)
	switch {
	case len(names) == 0:
		r.unknown(word, script.Option{Name: typed, Value: value, Line: word.Line})
	case len(names) > 1:
		r.findings.Fail(word.Line, model.BadDirective, "--"+typed+" is the start of several options",
			"Write one in full: --"+strings.Join(names[:min(len(names), 5)], ", --")+".")
		r.skipLine(word)
	case joined && longOptions[names[0]].value == takesNone:
		r.findings.Invalid(word.Line, word.Text, "--"+names[0]+" with no value")
	case joined || longOptions[names[0]].value != takesValue:
		r.set(names[0], value, word)
	default:
		r.setToNext(names[0], word)
	}
}

// completions is the options that a name, which may be cut short, could be.
func completions(typed string) []string {
	if _, exact := longOptions[typed]; exact {
		return []string{typed}
	}
	return slices.DeleteFunc(slices.Clone(longNames), func(name string) bool { return !strings.HasPrefix(name, typed) })
}

// formerNames maps what sbatch once took, or what users take it to, to what it takes.
var formerNames = map[string]string{
	"workdir": "chdir", "walltime": "time", "queue": "partition", "memory": "mem", "name": "job-name",
	"jobname": "job-name", "share": "oversubscribe", "email": "mail-user",
}

// unknown keeps an option that is like none of sbatch's own, since a site's plugin may add it.
func (r *optionReader) unknown(word script.Word, option script.Option) {
	meant := script.Meant(option.Name, "--", longNames)
	if name := formerNames[option.Name]; name != "" {
		meant = "--" + name
	}
	hasOddText := strings.ContainsFunc(option.Name, func(r rune) bool { return r >= utf8.RuneSelf })
	switch {
	case hasOddText:
		r.findings.Stray(word, spelledOption)
	case meant != "":
		option.Name = "--" + option.Name
		r.findings.Unknown(option, "sbatch", meant)
	default:
		valueFollows := len(r.words) > 0 && r.words[0].Line == word.Line && r.words[0].Text[0] != '-'
		if option.Value == "" && valueFollows {
			option.Value = r.take().Text
		}
		r.options[option.Name] = option
		return
	}
	r.skipLine(word)
}

func (r *optionReader) short(word script.Word) {
	if r.lacksDash(word) {
		return
	}
	for rest := word.Text[1:]; rest != ""; {
		letter := rest[0]
		rest = rest[1:]
		name, known := nameOfLetter(letter)
		switch {
		case !known:
			r.findings.Unknown(script.Option{Name: word.Text, Line: word.Line}, "sbatch", "")
			r.skipLine(word)
			return
		case longOptions[name].value == takesNone:
			r.set(name, "", word)
		case rest == "" && longOptions[name].value == takesValue:
			r.setToNext(name, word)
		default:
			r.set(name, rest, word)
			return
		}
	}
}

// lacksDash finds "-time=5", which is -t with the value "ime=5". It reports whether sbatch would refuse the word.
func (r *optionReader) lacksDash(word script.Word) bool {
	name, _, _ := strings.Cut(word.Text[1:], "=")
	if _, isLong := longOptions[name]; !isLong {
		return false
	}
	words := fmt.Sprintf("-%s has one dash, so sbatch takes it for -%c", name, name[0])
	next := "Write --" + name + "."
	takesAnyPath := name[0] == 'o' || name[0] == 'e'
	if takesAnyPath {
		r.findings.Warn(word.Line, model.IgnoredDirective, words, next)
		return false
	}
	r.findings.Fail(word.Line, model.BadDirective, words, next)
	r.skipLine(word)
	return true
}

func (r *optionReader) setToNext(name string, word script.Word) {
	if len(r.words) == 0 {
		r.findings.Valueless(script.Option{Name: word.Text, Line: word.Line})
		return
	}
	value := r.take()
	moreFollows := len(r.words) > 0 && r.words[0].Line == word.Line
	if value.Text == "=" && moreFollows {
		r.findings.Fail(word.Line, model.BadDirective, word.Text+` has spaces around its "="`, "Remove them.")
		r.skipLine(word)
		return
	}
	if value.Line != word.Line {
		r.findings.Warn(word.Line, model.IgnoredDirective,
			fmt.Sprintf("%s has no value, so sbatch takes the start of line %d for it", word.Text, value.Line),
			"Give it one, or remove it.")
	}
	r.set(name, value.Text, word)
}

func (r *optionReader) set(name, value string, word script.Word) {
	if first := otherNames[name]; first != "" {
		name = first
	}
	option := script.Option{Name: name, Value: value, Line: word.Line}
	if checkValue(option, r.findings) {
		r.options[name] = option
	} else {
		r.skipLine(word)
	}
}
