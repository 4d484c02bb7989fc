package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hbollon/go-edlib"

	"hpcq/internal/lazy"
	"hpcq/parse/model"
)

// Dialect is how a submit command finds its directives.
type Dialect struct {
	Prefix, Program string
	title           string

	slips        int  // how far a word may be from the prefix, and still be taken for a typo of it
	anywhere     bool // it reads on past the first command
	indented     bool // a directive may be
	continues    bool // a last backslash joins the next line
	comments     bool // a # ends a directive
	escapes      bool // a backslash quotes the next character
	closesQuotes bool // the end of the line does
}

var (
	sbatch     = Dialect{Prefix: "#SBATCH", Program: "sbatch", title: "Slurm", slips: 2, comments: true, escapes: true}
	gridEngine = Dialect{
		Prefix: "#$", Program: "qsub", title: "Grid Engine", anywhere: true, comments: true, closesQuotes: true,
	}
	pbs = Dialect{
		Prefix: "#PBS", Program: "qsub", title: "PBS", slips: 1, indented: true, continues: true, escapes: true,
	}
	lsf = Dialect{Prefix: "#BSUB", Program: "bsub", title: "LSF"}

	dialects = []Dialect{sbatch, gridEngine, pbs, lsf}
)

// DialectOf is that of a scheduler's submit command.
func DialectOf(scheduler model.Scheduler) Dialect {
	torque := pbs
	torque.comments = true
	return map[model.Scheduler]Dialect{
		model.Slurm: sbatch, model.GridEngine: gridEngine, model.PBS: pbs, model.Torque: torque,
	}[scheduler]
}

// IsMeant reports whether the script has a line that was written as one of the dialect's directives.
func (d Dialect) IsMeant(text string) bool { return d.firstMeant(linesOf(text)) > 0 }

// firstMeant is the number of the first such line, or 0.
func (d Dialect) firstMeant(lines []Line) int {
	return 1 + slices.IndexFunc(lines, func(line Line) bool { return !line.Quoted && d.resembles(line.Text) })
}

// Directives picks out the lines that the submit command reads, without their prefix,
// and finds the mistakes that are not in any one of them.
func (d Dialect) Directives(text string, findings *Findings) []Line {
	if !d.checkBytes(text, findings) {
		return nil
	}
	lines := linesOf(text)
	var read, late []Line
	firstCommand := 0
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		options, isDirective := d.cut(line.Text)
		switch {
		case isDirective && (firstCommand == 0 || d.anywhere):
			joined := d.continuation(lines[i:])
			read = append(read, Line{Number: line.Number, Text: unbroken(options, joined), Quoted: line.Quoted})
			d.warnOfBackslash(lines[i:], findings)
			i += len(joined)
		case line.Quoted:
		case isDirective && d.resembles(line.Text):
			late = append(late, line)
		case d.resembles(line.Text):
			d.warnOfTypo(line, findings)
		}
		if firstCommand == 0 && line.isCommand() {
			firstCommand = line.Number
		}
	}
	if len(late) > 0 {
		d.warnOfLate(late, lines[firstCommand-1], findings)
	}
	d.warnOfOthers(lines, findings)
	return read
}

func (d Dialect) cut(line string) (options string, isDirective bool) {
	if d.indented {
		line = strings.TrimLeft(line, spaces)
	}
	return strings.CutPrefix(line, d.Prefix)
}

// continuation is the lines that are joined to the first.
func (d Dialect) continuation(lines []Line) []Line {
	last := 0
	for d.continues && last+1 < len(lines) && strings.HasSuffix(lines[last].Text, `\`) {
		last++
	}
	return lines[1 : last+1]
}

// warnOfBackslash is for a directive, the first of the lines, that is continued as a command would be.
func (d Dialect) warnOfBackslash(lines []Line, findings *Findings) {
	if d.continues || len(lines) < 2 || !strings.HasSuffix(lines[0].Text, `\`) {
		return
	}
	if next := lines[1]; strings.HasPrefix(strings.TrimLeft(next.Text, spaces+"#"), "-") {
		findings.Warn(next.Number, model.IgnoredDirective,
			d.Program+" ignores this line, since a backslash does not continue a directive",
			"Start it with "+d.Prefix+", and remove the backslash.")
	}
}

func unbroken(first string, rest []Line) string {
	var text strings.Builder
	for _, line := range rest {
		text.WriteString(strings.TrimSuffix(first, `\`))
		first = line.Text
	}
	return text.String() + first
}

// lookalike is a short word, with any # around it, and then an option.
var lookalike = lazy.Compile(
	`^[\s\p{Zs}]*(#?)([\s\p{Zs}]*)([A-Za-z]{2,8}|\$#?)[\s\p{Zs}]*([\p{Pd}\x{2212}]{1,2}[A-Za-z].*)`)

// resembles reports whether a line is a directive, or would be but for a slip. One that is put out of use on purpose,
// as with ##SBATCH, does not; nor does a command, or a comment that shows one.
func (d Dialect) resembles(line string) bool {
	parts := lookalike.FindStringSubmatch(line)
	if parts == nil {
		return false
	}
	hash, word, options := parts[1], parts[3], parts[4]
	name, upper := d.Prefix[1:], strings.ToUpper(word)
	switch {
	case name == "$":
		return hash+word == "#$" || hash+word == "$#"
	case word == name:
		return true
	case hash == "" || upper != name && strings.HasSuffix(upper, name):
		return false
	case word != upper && showsCommand(options):
		return false
	}
	return edlib.OSADamerauLevenshteinDistance(upper, name) <= d.slips
}

// showsCommand reports whether something follows the options, as the script's name does in "# sbatch -p gpu job.sh".
func showsCommand(options string) bool {
	awaitsValue := false
	for word := range strings.FieldsSeq(options) {
		isOption := strings.HasPrefix(word, "-")
		if !isOption && !awaitsValue {
			return true
		}
		awaitsValue = isOption && len(word) == len("-p")
	}
	return false
}

func (d Dialect) warnOfTypo(line Line, findings *Findings) {
	options := lookalike.FindStringSubmatch(line.Text)[4]
	typed := strings.TrimRight(strings.TrimSuffix(line.Text, options), spaces)
	findings.Warn(line.Number, model.IgnoredDirective,
		fmt.Sprintf("%s ignores this line, since it starts with %q", d.Program, Clip(typed)),
		fmt.Sprintf("Start it with %s in the first column, or with #%[1]s to leave it out.", d.Prefix))
}

func (d Dialect) warnOfLate(late []Line, firstCommand Line, findings *Findings) {
	which := "this directive"
	if len(late) > 1 {
		which += fmt.Sprintf(" and %d more", len(late)-1)
	}
	next := fmt.Sprintf("Move every %s line above line %d.", d.Prefix, firstCommand.Number)
	if plain := (Line{Text: oddSpace.ReplaceAllString(firstCommand.Text, " ")}); !plain.isCommand() {
		next = fmt.Sprintf("Remove the typographic space from line %d: it counts as a command.", firstCommand.Number)
	}
	findings.Warn(late[0].Number, model.IgnoredDirective,
		fmt.Sprintf("%s ignores %s, below the first command on line %d", d.Program, which, firstCommand.Number), next)
}

// warnOfOthers passes over a script that has directives for several schedulers, unless they are mixed up.
func (d Dialect) warnOfOthers(lines []Line, findings *Findings) {
	hasOwn := d.firstMeant(lines) > 0
	for _, other := range dialects {
		if other.Prefix == d.Prefix {
			continue
		}
		if at := d.firstTranslated(other, lines); at > 0 {
			findings.Warn(at, model.OtherScheduler,
				fmt.Sprintf("sbatch translates some %s lines, which then win over its own", other.Prefix),
				"Write them as #SBATCH lines, or add #SBATCH --ignore-pbs.")
		} else if at := other.firstMeant(lines); at > 0 && !hasOwn {
			findings.Warn(at, model.OtherScheduler,
				fmt.Sprintf("this script is for %s, and %s ignores its %s lines", other.title, d.title, other.Prefix),
				fmt.Sprintf("Write them as %s lines, or submit it on a %s cluster.", d.Prefix, other.title))
		}
	}
}

// firstTranslated is the number of the first line of another scheduler's that sbatch would read, or 0.
func (d Dialect) firstTranslated(other Dialect, lines []Line) int {
	turnsOff := func(line Line) bool {
		return strings.HasPrefix(line.Text, d.Prefix) && strings.Contains(line.Text, "--ignore-pbs")
	}
	if d != sbatch || other == gridEngine || slices.ContainsFunc(lines, turnsOff) {
		return 0
	}
	return 1 + slices.IndexFunc(lines, func(line Line) bool { return strings.HasPrefix(line.Text, other.Prefix) })
}
