package script

import (
	"fmt"
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/internal/spell"
	"hpcq/parse/model"
)

// Findings collects a script's mistakes.
type Findings []model.Finding

// A file with more of one severity than this is no job script.
const maxFindings = 25

// Add records a mistake, once.
func (f *Findings) Add(finding model.Finding) {
	alike := 0
	for _, other := range *f {
		if other.Severity == finding.Severity {
			alike++
		}
	}
	if alike < maxFindings && !slices.Contains(*f, finding) {
		*f = append(*f, finding)
	}
}

// Fail records a mistake for which the script would be refused, or its job would fail at launch.
func (f *Findings) Fail(line int, flaw model.Flaw, words, next string) {
	f.Add(model.Finding{Line: line, Severity: model.Fatal, Flaw: flaw, Words: words, Next: next})
}

// Warn records a mistake with which the job would still be launched.
func (f *Findings) Warn(line int, flaw model.Flaw, words, next string) {
	f.Add(model.Finding{Line: line, Severity: model.Warning, Flaw: flaw, Words: words, Next: next})
}

// Fatal picks out those that are.
func (f Findings) Fatal() Findings {
	isHarmless := func(finding model.Finding) bool { return finding.Severity != model.Fatal }
	return slices.DeleteFunc(slices.Clone(f), isHarmless)
}

// Has reports whether there is a mistake of the kind.
func (f Findings) Has(flaw model.Flaw) bool {
	return slices.ContainsFunc(f, func(finding model.Finding) bool { return finding.Flaw == flaw })
}

// Clip shortens the user's text for a message.
func Clip(text string) string {
	const most = 80
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "..."
}

// Invalid records a value that the submit command refuses. spelled is the option with its value,
// and form what to write.
func (f *Findings) Invalid(line int, spelled, form string) {
	words := Clip(spelled) + " is not valid"
	if variable := Variable(spelled); variable != "" {
		words += ", since no shell expands " + Clip(variable) + " in a directive"
	}
	f.Fail(line, model.BadDirective, words, "Write "+form+".")
}

// Unknown records an option that the submit command lacks. meant is empty if none is near.
func (f *Findings) Unknown(option Option, program, meant string) {
	next := "Remove it, or look it up in the manual of " + program + "."
	if meant != "" {
		next = "Write " + meant + "."
	}
	f.Fail(option.Line, model.BadDirective, program+" has no option "+Clip(option.Name), next)
}

// Meant is the option that is nearest to a mistyped one, with the dashes given. It is empty if none is near.
func Meant(typed, dashes string, names []string) string {
	if nearest, found := spell.Nearest(strings.TrimLeft(typed, "-"), names); found {
		return dashes + nearest
	}
	return ""
}

// Valueless records an option that lacks its value.
func (f *Findings) Valueless(option Option) {
	f.Fail(option.Line, model.BadDirective, Clip(option.Name)+" has no value", "Give it one, or remove it.")
}

var (
	typographicDash = lazy.Compile(`^-?[\p{Pd}\x{2212}]+`)
	oddSpace        = lazy.Compile(`[\x{a0}\x{2000}-\x{200b}\x{202f}\x{3000}\x{feff}]`)
)

// Stray records a word that stands where an option should. spelled gives an option's name its dashes.
func (f *Findings) Stray(word Word, spelled func(name string) string) {
	dash := typographicDash.FindString(word.Text)
	quoted := fmt.Sprintf("%q", Clip(word.Text))
	switch {
	case strings.Trim(dash, "-") != "":
		mended := spelled(Clip(word.Text[len(dash):]))
		f.Fail(word.Line, model.BadDirective, quoted+" starts with a typographic dash", "Type it again, as "+mended+".")
	case oddSpace.MatchString(word.Text):
		f.Fail(word.Line, model.BadDirective, quoted+" holds a typographic space", "Type the line again.")
	default:
		f.Fail(word.Line, model.BadDirective, quoted+" is neither an option nor the value of one",
			`Start an option with a dash, and leave no space in a value or around "=".`)
	}
}

var variable = lazy.Compile("\\$(?:[A-Za-z_]\\w*|\\d|\\{[^}]*\\}?|\\([^)]*\\)?)|`[^`]*`")

// Variable is the first thing in a value that a shell would replace. It is empty if there is none.
func Variable(value string) string { return variable.FindString(value) }

// Unexpanded warns of a variable in a value. instead is what the scheduler has in its place, as a sentence, or empty.
func (f *Findings) Unexpanded(option Option, instead string) {
	if name := Variable(option.Value); name != "" && option.Line > 0 {
		f.Warn(option.Line, model.NotExpanded,
			Clip(name)+" is taken letter for letter, since no shell reads a directive",
			strings.TrimSpace("Write the value out, or give the option on the command line. "+instead))
	}
}

// UnexpandedHome warns of a path that starts with a tilde.
func (f *Findings) UnexpandedHome(option Option) {
	if strings.HasPrefix(option.Value, "~") {
		f.Warn(option.Line, model.NotExpanded, "~ is taken for a folder of that name, since no shell reads a directive",
			"Write the full path.")
	}
}

func (f *Findings) unclosed(line Line, quote byte) {
	f.Fail(line.Number, model.BadDirective, fmt.Sprintf("a %c is never closed", quote), "Close it on the same line.")
}
