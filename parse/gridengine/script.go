package gridengine

import (
	"maps"
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/model"
	"hpcq/parse/script"
)

// qsubOption is how qsub takes an option, and what hpcq does with it.
type qsubOption struct {
	values   int
	tried    bool // qsub -w v checks it
	unjudged bool // it could keep the job from starting
}

var (
	plainSwitch    = qsubOption{}
	plainOption    = qsubOption{values: 1}
	triedOption    = qsubOption{values: 1, tried: true}
	unjudgedOption = qsubOption{values: 1, tried: true, unjudged: true}
	// untriedOption would have a trial read a file, run a program, or not be a trial.
	untriedOption = qsubOption{values: 1, unjudged: true}
)

// qsubOptions has those of every variant.
var qsubOptions = map[string]qsubOption{
	"-clear": plainSwitch, "-cwd": plainSwitch, "-h": plainSwitch, "-hard": plainSwitch, "-notify": plainSwitch,
	"-soft": plainSwitch, "-terse": plainSwitch, "-V": plainSwitch,
	"-help": {unjudged: true}, "-verify": {unjudged: true},

	"-b": plainOption, "-C": plainOption, "-e": plainOption, "-i": plainOption, "-o": plainOption, "-S": plainOption,
	"-shell": plainOption, "-sync": plainOption, "-v": plainOption, "-w": plainOption, "-wd": plainOption,
	"-now": plainOption, "-dc": plainOption, "-display": plainOption, "-pty": plainOption, "-u": plainOption,
	"-umask": plainOption, "-rou": plainOption, "-rdi": plainOption, "-si": plainOption, "-bgio": plainOption,

	"-a": triedOption, "-A": triedOption, "-ac": triedOption, "-sc": triedOption, "-c": triedOption,
	"-dl": triedOption, "-hold_jid": triedOption, "-hold_jid_ad": triedOption, "-j": triedOption, "-js": triedOption,
	"-l": triedOption, "-m": triedOption, "-M": triedOption, "-N": triedOption, "-p": triedOption, "-P": triedOption,
	"-q": triedOption, "-r": triedOption, "-R": triedOption, "-t": triedOption, "-tc": triedOption,
	"-pe": {values: 2, tried: true}, "-binding": plainOption,

	"-ar": unjudgedOption, "-ckpt": unjudgedOption, "-masterq": unjudgedOption, "-masterl": unjudgedOption,
	"-jc": unjudgedOption, "-tcon": unjudgedOption, "-mbind": unjudgedOption, "-par": unjudgedOption,
	"-dept": unjudgedOption, "-scope": untriedOption, "-petask": untriedOption, "-xd": untriedOption,
	"-jsv": untriedOption, "-@": untriedOption, "-clearp": untriedOption, "-clears": {values: 2, unjudged: true},
	"-adds": {values: 3, unjudged: true}, "-mods": {values: 3, unjudged: true},
}

var qsubNames = slices.Sorted(maps.Keys(qsubOptions))

// scriptReader gathers the options of the defaults files and then those of a script.
type scriptReader struct {
	script.Submission
	options   script.Options // the last of each
	resources []script.Option
	lists     map[string][]string // of the options whose values add up
	cleared   bool
	job       script.Job
}

// ReadScript reads a job script as qsub would, over the defaults. The wish wins over both.
func ReadScript(submission script.Submission) script.Job { return readWith(submission, nil) }

// readWith lays the options of a command line over the script's.
func readWith(submission script.Submission, line []string) script.Job {
	r := readDirectives(submission)
	words := make([]script.Word, len(line))
	for i, word := range line {
		words[i].Text = word
	}
	if slices.Contains(line, "-q") {
		delete(r.lists, "-q") // it replaces the script's, and does not add to them
	}
	r.readLine(words)
	r.describe()
	r.job.Parts = []script.Part{r.part()}
	return r.job
}

func readDirectives(submission script.Submission) *scriptReader {
	r := &scriptReader{Submission: submission, options: script.Options{}, lists: map[string][]string{}}
	dialect := script.DialectOf(model.GridEngine)
	for line := range strings.Lines(submission.Defaults) {
		r.readLine(dialect.Words(script.Line{Text: strings.TrimSpace(line)}, &r.job.Findings))
	}
	// A mistake in those files is not the script's. The trial tells of it.
	r.job.Findings = nil
	lines := dialect.Directives(submission.Text, &r.job.Findings)
	for _, line := range lines {
		if variable := variableName.FindString(line.Text); variable != "" {
			r.job.Findings.Fail(line.Number, model.BadDirective,
				"qsub takes this comment for a directive, since it starts with #$",
				"Put a space after the #, as in # $"+script.Clip(variable)+".")
			continue
		}
		r.readLine(dialect.Words(line, &r.job.Findings))
	}
	if at := slices.IndexFunc(lines, func(line script.Line) bool { return line.Quoted }); at >= 0 {
		r.job.Findings.Warn(lines[at].Number, model.IgnoredDirective,
			"qsub takes this line for this job's own, though it is in a here-document or a string",
			"Write the other script's directives with printf, or keep them from the first column.")
	}
	return r
}

// variableName is what follows the prefix in a command that was commented out, such as #$HOME/bin/tool.
var variableName = lazy.Compile(`^([A-Za-z_]\w*|\{\w+\})`)

var dashedWord = lazy.Compile(`^-[[:print:]]`)

// readLine reads one directive, up to its first mistake. Each line starts with hard requests.
func (r *scriptReader) readLine(words []script.Word) {
	soft := false
	for len(words) > 0 {
		word := words[0]
		option := script.Option{Name: word.Text, Line: word.Line}
		known, isKnown := qsubOptions[word.Text]
		count := known.values
		if word.Text == "-binding" && len(words) > 1 && slices.Contains([]string{"env", "pe", "set"}, words[1].Text) {
			count++
		}
		switch {
		case !dashedWord.MatchString(word.Text):
			r.job.Findings.Stray(word, func(name string) string { return "-" + name })
			return
		case !isKnown:
			r.job.Findings.Unknown(option, "qsub", meantOption(word.Text))
			return
		case len(words) <= count:
			r.job.Findings.Valueless(option)
			return
		}
		var values []string
		for _, value := range words[1 : 1+count] {
			values = append(values, value.Text)
		}
		option.Value = strings.Join(values, " ")
		words = words[1+count:]
		soft = option.Name == "-soft" || soft && option.Name != "-hard"
		onlyPreferred := soft && (option.Name == "-l" || option.Name == "-q")
		if !onlyPreferred {
			r.take(option)
		}
	}
}

func meantOption(typed string) string {
	name := "-" + strings.TrimLeft(typed, "-")
	switch {
	case slices.Contains(qsubNames, name):
		return name
	case strings.HasPrefix(name, "-l") && strings.Contains(name, "="):
		return "-l " + script.Clip(name[len("-l"):])
	}
	var bare []string
	for _, name := range qsubNames {
		bare = append(bare, name[1:])
	}
	return script.Meant(typed, "-", bare)
}

func (r *scriptReader) take(option script.Option) {
	if !checkValue(option, &r.job.Findings) {
		return
	}
	switch option.Name {
	case "-clear":
		clear(r.options)
		clear(r.lists)
		r.resources = nil
		r.cleared = true
	case "-cwd":
		r.options["-wd"] = script.Option{Name: "-wd", Value: ".", Line: option.Line}
		r.options[option.Name] = option
	case "-wd":
		r.options.Drop("-cwd")
		r.options[option.Name] = option
	case "-l":
		separates := func(char rune) bool { return char == ',' || char == ' ' }
		for entry := range strings.FieldsFuncSeq(option.Value, separates) {
			name, value, _ := strings.Cut(entry, "=")
			r.resources = append(r.resources, script.Option{Name: name, Value: value, Line: option.Line})
		}
	case "-q", "-hold_jid", "-hold_jid_ad":
		r.lists[option.Name] = append(r.lists[option.Name], strings.Split(option.Value, ",")...)
		r.job.Findings.Unexpanded(option, "")
	default:
		r.options[option.Name] = option
	}
}

// valueForm is what qsub takes for an option or a resource, and that in words.
type valueForm struct {
	pattern *lazy.Regexp
	words   string
}

var (
	yesOrNo    = valueForm{lazy.Compile(`^(?i)(y|yes|n|no)$`), "y or n"}
	valueForms = map[string]valueForm{
		"-j": yesOrNo, "-r": yesOrNo, "-R": yesOrNo, "-b": yesOrNo, "-now": yesOrNo,
		"-m":  {lazy.Compile(`^[abens,]+$`), "n, or some of the letters a, b, e and s"},
		"-t":  {lazy.Compile(`^0*[1-9][\d,:-]*$`), "one range that starts at 1 or above, such as 1-10"},
		"-pe": {lazy.Compile(`^\S+ [\d,-]+$`), "a parallel environment and its slots, such as smp 4"},
		"-N":  {lazy.Compile(`^[^\d/:@\\*?][^/:@\\*?]*$`), `a name with no digit first, and none of / : @ \ * ?`},
	}
)

func checkValue(option script.Option, findings *script.Findings) bool {
	form, hasForm := valueForms[option.Name]
	if hasForm && !form.pattern.MatchString(option.Value) {
		findings.Invalid(option.Line, option.Name+" "+option.Value, form.words)
		return false
	}
	return true
}
