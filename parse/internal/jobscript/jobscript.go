// Package jobscript finds a job script in a message, and where it ends.
package jobscript

import (
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/saved"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// mostAbove is how many lines may stand between a #! line and the first directive.
const mostAbove = 40

var (
	directive = lazy.Compile(`^\s*#(SBATCH|PBS|\$)\s+[\p{Pd}\x{2212}]{1,2}[A-Za-z]`)
	ofPrefix  = map[string]model.Scheduler{"SBATCH": model.Slurm, "PBS": model.PBS, "$": model.GridEngine}
)

// Finder finds job scripts. One ends where any of the other Finders starts a block. Its block has nothing to Read.
func Finder(others []saved.Finder) saved.Finder {
	startsOutput := func(lines []string) bool {
		return slices.ContainsFunc(others, func(other saved.Finder) bool {
			_, found := other.Find(saved.Passage{Lines: lines})
			return found
		})
	}
	return saved.Finder{Find: func(passage saved.Passage) (saved.Block, bool) {
		return find(passage.Lines, startsOutput)
	}}
}

func find(lines []string, startsOutput func([]string) bool) (saved.Block, bool) {
	first := strings.TrimSpace(lines[0])
	if !strings.HasPrefix(first, "#") || !strings.HasPrefix(first, "#!") && !directive.MatchString(first) {
		return saved.Block{}, false
	}
	if !slices.ContainsFunc(lines[:min(len(lines), mostAbove)], directive.MatchString) {
		return saved.Block{}, false
	}
	script, taken := gather(lines, startsOutput)
	scheduler := schedulerOf(script)
	if scheduler == 0 || onlyNamesOptions(script) {
		return saved.Block{}, false
	}
	return saved.Block{
		Lines: taken, Name: "a job script", Text: strings.Join(dedented(script), "\n") + "\n", ScriptFor: scheduler,
	}, true
}

// bareOption is a directive with no value.
var bareOption = lazy.Compile(`^\s*#\S+\s+[\p{Pd}\x{2212}]{1,2}[A-Za-z][A-Za-z-]*[\s.,?]*$`)

// onlyNamesOptions reports whether the lines speak of options, and set none: there is no #! line, and each directive
// is bare or goes on as a sentence.
func onlyNamesOptions(script []string) bool {
	sets := func(line string) bool {
		code, _, _ := strings.Cut(strings.TrimSpace(line), " #")
		return strings.HasPrefix(code, "#!") ||
			directive.MatchString(code) && !bareOption.MatchString(code) && !smallWord.MatchString(code)
	}
	return !slices.ContainsFunc(script, sets)
}

// gather takes lines for as long as they may be a script's, and puts wrapped directives and comments together again.
func gather(lines []string, startsOutput func([]string) bool) (script []string, taken int) {
	kept := 0
	awaited := "" // the word that ends a here-document
	for i, raw := range lines {
		line := strings.TrimSpace(raw)
		switch {
		case awaited != "":
			if line == awaited {
				awaited = ""
			}
		case line == "":
			script = append(script, raw)
			continue
		case i > 0 && strings.HasPrefix(line, "#!/") && text.Blank(lines[i-1]):
			return script[:kept], taken // the next script
		case line[0] == '#':
		case wasWrapped(lines, i):
			script[len(script)-1] += " " + line
			taken = i + 1
			continue
		case startsOutput(lines[i:]):
			return script[:kept], taken
		case strings.HasSuffix(lines[i-1], `\`) || isCommand(line):
			awaited = endOfHereDocument(line, lines[i+1:])
		default:
			return script[:kept], taken
		}
		script = append(script, raw)
		kept = len(script)
		taken = i + 1
	}
	return script[:kept], taken
}

// wasWrapped reports whether a line is the end of the long comment or directive above it. Taken for a command,
// it would make the directives below it seem to be ignored.
func wasWrapped(lines []string, at int) bool {
	const narrowestMail, widestMail = 68, 80
	above := strings.TrimSpace(lines[at-1])
	if !strings.HasPrefix(above, "#") || strings.HasSuffix(above, `\`) || len(above) > widestMail {
		return false
	}
	words := strings.Fields(lines[at])
	below := lines[at+1 : min(len(lines), at+3)]
	return len(above)+1+len(words[0]) > narrowestMail && slices.ContainsFunc(below, directive.MatchString)
}

var hereDocument = lazy.Compile(`(?:^|[^<])<<-? ?['"]?([A-Za-z_]\w*)`)

// endOfHereDocument is empty unless the command starts one that ends soon.
func endOfHereDocument(command string, below []string) string {
	const longest = 200
	found := hereDocument.FindStringSubmatch(command)
	isEnd := func(line string) bool { return strings.TrimSpace(line) == found[1] }
	if found == nil || !slices.ContainsFunc(below[:min(len(below), longest)], isEnd) {
		return ""
	}
	return found[1]
}

var (
	// printed is how an error starts: "python: can't open", "Traceback (most", "[n12:4411] ", "=>> PBS".
	printed = lazy.Compile(`^(?:\S+:(?: |$)|Traceback \(|\[\S+\] |=>>|File "|Submitted batch job|Your job|-{2,3}$)`)
	// shellWord starts a command, whatever words follow it.
	shellWord = lazy.Compile(`^(?:(?:echo|printf|export|module|source|cd|srun|mpirun)\s|[A-Za-z_]\w*=|[./~$"({}\[])`)
	shellMark = lazy.Compile(`\s--?[A-Za-z]|[$|=<>;&]|\w[./_]\w`)
	// smallWord is found in sentences, and seldom in a command.
	smallWord = lazy.Compile(`(?i)(?:^|\s)(?:the|is|are|was|i|my|me|it|this|that|but|and|when|what|why|how|with|` +
		`any|not|get|thanks?|regards|cheers|please)(?:[\s,.!']|$)`)
)

// isCommand tells a script's line from prose and from a program's output. It errs towards ending the script,
// since all that is lost then is commands, which nothing judges.
func isCommand(line string) bool {
	code, _, _ := strings.Cut(line, " #")
	switch {
	case printed.MatchString(code):
		return false
	case shellWord.MatchString(code):
		return true
	case smallWord.MatchString(code) || strings.HasSuffix(code, ":") || strings.HasSuffix(code, "?"):
		return false
	}
	return 'a' <= code[0] && code[0] <= 'z' || shellMark.MatchString(code)
}

// schedulerOf is the one with the most directives. It is zero if there are none.
func schedulerOf(script []string) model.Scheduler {
	counts := map[model.Scheduler]int{}
	var most model.Scheduler
	for _, line := range script {
		if found := directive.FindStringSubmatch(line); found != nil {
			scheduler := ofPrefix[found[1]]
			counts[scheduler]++
			if counts[scheduler] > counts[most] {
				most = scheduler
			}
		}
	}
	return most
}

// dedented takes off an indent that every directive has, which is the message's and not the script's.
func dedented(script []string) []string {
	margin := -1
	for _, line := range script {
		if indent := indentOf(line); directive.MatchString(line) && (margin < 0 || indent < margin) {
			margin = indent
		}
	}
	lines := make([]string, len(script))
	for i, line := range script {
		lines[i] = line[min(margin, indentOf(line)):]
	}
	lines[0] = strings.TrimSpace(lines[0])
	return lines
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
