package pbs

import (
	"strings"

	"hpcq/internal/lazy"
	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/parse/script"
)

// qsubLetters has the options of each qsub. A colon follows one that takes a value.
var qsubLetters = map[model.Scheduler]string{
	model.PBS:    "a:A:c:C:e:fGhIj:J:k:l:m:M:N:o:p:P:q:r:R:S:u:v:VW:Xz",
	model.Torque: "a:A:b:c:C:d:D:e:EfF:hi:Ij:J:k:K:l:L:m:M:nN:o:p:P:q:r:S:t:T:u:v:Vw:W:xXz",
}

// ReadScript reads a job script as the qsub of OpenPBS and PBS Professional would. The wish wins over it.
func ReadScript(submission script.Submission) script.Job { return readScript(submission, model.PBS) }

// ReadTorqueScript is ReadScript for Torque.
func ReadTorqueScript(submission script.Submission) script.Job {
	return readScript(submission, model.Torque)
}

// scriptReader gathers a script's options by their letters, and its resources and attributes by their names.
type scriptReader struct {
	script.Submission
	scheduler                      model.Scheduler
	options, resources, attributes script.Options
	job                            script.Job
}

func readScript(submission script.Submission, scheduler model.Scheduler) script.Job {
	return readDirectives(submission, scheduler).finish()
}

func newScriptReader(submission script.Submission, scheduler model.Scheduler) *scriptReader {
	return &scriptReader{
		Submission: submission, scheduler: scheduler,
		options: script.Options{}, resources: script.Options{}, attributes: script.Options{},
	}
}

func readDirectives(submission script.Submission, scheduler model.Scheduler) *scriptReader {
	r := newScriptReader(submission, scheduler)
	dialect := script.DialectOf(scheduler)
	for _, line := range dialect.Directives(submission.Text, &r.job.Findings) {
		r.readLine(dialect.Words(line, &r.job.Findings))
	}
	return r
}

func (r *scriptReader) finish() script.Job {
	r.checkResources()
	r.describe()
	r.job.Parts = []script.Part{{Ask: r.ask()}}
	return r.job
}

func (r *scriptReader) isTorque() bool { return r.scheduler == model.Torque }

var letterOption = lazy.Compile(`^-[[:alnum:]-]`)

// readLine reads one directive as getopt does, up to its first mistake.
func (r *scriptReader) readLine(words []script.Word) {
	for read := true; read && len(words) > 0; {
		word := words[0]
		switch {
		case strings.HasPrefix(word.Text, "#"):
			r.job.Findings.Fail(word.Line, model.BadDirective, "qsub refuses a comment on the line of a directive",
				"Put it on a line of its own.")
			return
		case !letterOption.MatchString(word.Text):
			r.job.Findings.Stray(word, func(name string) string { return "-" + name })
			return
		}
		words, read = r.readLetters(word, words[1:])
	}
}

func (r *scriptReader) readLetters(word script.Word, next []script.Word) (rest []script.Word, read bool) {
	letters := qsubLetters[r.scheduler]
	for i := 1; i < len(word.Text); i++ {
		option := script.Option{Name: "-" + word.Text[i:i+1], Value: word.Text[i+1:], Line: word.Line}
		at := strings.IndexByte(letters, word.Text[i])
		switch {
		case at < 0 || word.Text[i] == ':':
			option.Name = word.Text
			r.job.Findings.Unknown(option, "qsub", r.meantOption(word.Text))
			return nil, false
		case !strings.HasPrefix(letters[at+1:], ":"):
			r.options[option.Name] = script.Option{Name: option.Name, Line: word.Line}
		case option.Value != "":
			return next, r.take(option)
		case len(next) == 0:
			r.job.Findings.Valueless(option)
			return nil, false
		default:
			option.Value = next[0].Text
			return next[1:], r.take(option)
		}
	}
	return next, true
}

// meantOption knows what Torque's users, and those who double a dash, write.
func (r *scriptReader) meantOption(typed string) string {
	switch {
	case typed == "-t" && !r.isTorque():
		return "-J"
	case typed == "-1" || typed == "-L":
		return "-l"
	case len(typed) == len("--l") && typed[1] == '-' && strings.Contains(qsubLetters[r.scheduler], typed[2:]):
		return typed[1:]
	}
	return ""
}

// valueForms has what qsub takes for an option, and that in words.
var valueForms = map[string]struct {
	pattern *lazy.Regexp
	words   string
}{
	"-j": {lazy.Compile(`^(oe|eo|n)$`), "oe, eo or n"},
	"-m": {lazy.Compile(`^(n|[abefjp]+)$`), "n, or some of the letters a, b and e"},
	"-k": {lazy.Compile(`^(n|[oed]+)$`), "n, or some of the letters o, e and d"},
	"-p": {lazy.Compile(`^[+-]?(\d{1,3}|10[01]\d|102[0-3])$|^-1024$`), "a number from -1024 to 1023"},
	"-r": {lazy.Compile(`^[yn]$`), "y or n"},
	"-a": {lazy.Compile(`^(\d\d){2,6}(\.\d\d)?$`), "[[[[CC]YY]MM]DD]hhmm"},
}

var (
	jobName  = lazy.Compile(`^[\w.+-]{1,236}$`)
	oneRange = lazy.Compile(`^\d+-\d+(:\d+)?(%\d+)?$`)
)

// isOneIndex finds "1-1", which PBS refuses.
func isOneIndex(span string) bool {
	first, rest, _ := strings.Cut(span, "-")
	return rest == first || strings.HasPrefix(rest, first+":") || strings.HasPrefix(rest, first+"%")
}

// take reports whether qsub would take the option.
func (r *scriptReader) take(option script.Option) bool {
	form, hasForm := valueForms[option.Name]
	tasks, _ := model.ParseTasks(option.Value)
	isArray := oneRange.MatchString(option.Value) && len(tasks) > 0 && !isOneIndex(option.Value)
	var wanted string
	switch {
	case option.Name == "-l":
		return r.takeResources(option)
	case option.Name == "-W":
		r.takeAttributes(option)
		return true
	case hasForm && !form.pattern.MatchString(option.Value):
		wanted = form.words
	case option.Name == "-N" && !r.isTorque() && !jobName.MatchString(option.Value):
		wanted = "a name of letters, digits and _ . + -"
	case option.Name == "-J" && !r.isTorque() && !isArray:
		wanted = "one range, such as 1-10 or 1-10:2"
	default:
		r.options[option.Name] = option
		return true
	}
	r.job.Findings.Invalid(option.Line, option.Name+" "+option.Value, wanted)
	return false
}

// takeAttributes reads "depend=afterok:1,afterany:2,group_list=lab", where a value runs on to the next name.
func (r *scriptReader) takeAttributes(option script.Option) {
	values := map[string][]string{}
	name := ""
	for entry := range strings.SplitSeq(option.Value, ",") {
		if before, after, found := strings.Cut(entry, "="); found {
			name, entry = strings.TrimSpace(before), after
		}
		values[name] = append(values[name], entry)
	}
	if values[""] != nil {
		r.job.Findings.Invalid(option.Line, "-W "+option.Value, "name=value")
		return
	}
	for name, entries := range values {
		r.attributes[name] = script.Option{Name: name, Value: strings.Join(entries, ","), Line: option.Line}
	}
}

func (r *scriptReader) describe() {
	job := &r.job
	job.Name = r.FileName
	if r.options.Has("-N") {
		job.Name = r.options["-N"].Value
	}
	job.WorkDir = r.options["-d"].Value
	job.Output = r.options["-o"].Value
	job.Error = r.options["-e"].Value
	job.Array, _ = model.ParseTasks(r.options[pick.If(r.isTorque(), "-t", "-J")].Value)
	if rerun := r.options["-r"]; rerun.Value == "n" && len(job.Array) > 0 && !r.isTorque() {
		job.Findings.Fail(rerun.Line, model.BadDirective, "qsub refuses an array with -r n", "Remove -r n.")
	}
	job.Held = r.options.Has("-h")
	job.Depends, _ = dependencies(r.attributes["depend"].Value)
	for _, name := range []string{"-q", "-A", "-P", "-M", "-v"} {
		job.Findings.Unexpanded(r.options[name], "")
	}
	r.addOutput("-o", "eo")
	r.addOutput("-e", "oe")
	if job.WorkDir != "" {
		r.addFile(script.File{Use: script.Enters, Line: r.options["-d"].Line, Path: job.WorkDir}.UpTo("$"))
	}
	switch shell := r.options["-S"]; {
	case strings.HasPrefix(shell.Value, "/") && !strings.ContainsAny(shell.Value, "@,"):
		r.addFile(script.File{Use: script.Runs, Line: shell.Line, Path: shell.Value})
	case shell.Value == "" && strings.HasPrefix(script.Interpreter(r.Text), "/"):
		r.addFile(script.File{Use: script.Runs, Line: 1, Path: script.Interpreter(r.Text)})
	}
}

func (r *scriptReader) addFile(file script.File) {
	file.Severity = model.Fatal
	file.Then = script.FailsAtLaunch
	r.job.Files = append(r.job.Files, file)
}

// addOutput passes over a file that -j joins to the other, and one on another host.
// A job writes to its node, and its files are copied only when it ends.
func (r *scriptReader) addOutput(name, joinedBy string) {
	option := r.options[name]
	if r.options["-j"].Value == joinedBy || strings.Contains(option.Value, ":") {
		return
	}
	file := script.File{
		Use: script.Writes, Line: option.Line, Path: script.Within(r.job.WorkDir, option.Value), MayBeFolder: true,
		Severity: model.Warning, Then: "the job would run, and its output would not be delivered",
	}
	if r.isTorque() {
		r.job.Files = append(r.job.Files, file.UpTo("$", "~"))
		return
	}
	r.job.Findings.Unexpanded(option, "")
	r.job.Findings.UnexpandedHome(option)
	r.job.Files = append(r.job.Files, file.UpTo("^array_index^"))
}
