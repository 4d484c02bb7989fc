package pbs

import (
	"cmp"
	"errors"
	"html"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/script"
)

// origin is a job's record, with the arguments of its qsub. Those have lost their quotes.
type origin struct {
	job       *model.Job
	line      string
	variables string // the job's environment
	account   string
	throttle  int
	command   []string // what followed "--", exactly
}

var (
	jsdlValue = lazy.Compile(`(?s)<jsdl-hpcpa:\w+>(.*?)</jsdl-hpcpa:\w+>`)

	errNoOrigin       = errors.New("the server no longer has its record")
	errUnreadableLine = errors.New("its command line has lost its quotes, and cannot be read; submit it yourself")
)

// ReadOrigin reads the record of a job, or of an array as a whole: qstat -f, or Torque's XML.
func ReadOrigin(r io.Reader, scheduler model.Scheduler) (script.Origin, error) {
	var found *origin
	isInteractive := false
	jobs := newJobSet(Options{Zone: time.UTC}, &model.Listing{})
	jobs.observe = func(job *model.Job, rec *record) {
		if found != nil {
			return
		}
		job.Scheduler = scheduler
		found = originOf(job, rec)
		isInteractive = strings.EqualFold(rec.get("interactive"), "true")
	}
	read := readJobs
	if scheduler == model.Torque {
		read = readXML
	}
	switch err := read(r, jobs); {
	case err != nil:
		return nil, err
	case found == nil:
		return nil, errNoOrigin
	case isInteractive:
		return nil, errors.New("it was an interactive job")
	}
	return found, nil
}

func originOf(job *model.Job, rec *record) *origin {
	o := &origin{
		job: job, line: cmp.Or(rec.get("Submit_arguments"), rec.get("submit_args")),
		variables: rec.get(environment), account: rec.get("Account_Name"),
		throttle: text.Int(rec.get("max_run_subjobs")).Or(0),
	}
	for _, match := range jsdlValue.FindAllStringSubmatch(rec.get("executable")+rec.get("argument_list"), -1) {
		o.command = append(o.command, html.UnescapeString(match[1]))
	}
	if len(o.command) > 0 {
		o.line, _, _ = strings.Cut(" "+o.line, " -- "+o.command[0])
		o.line = strings.TrimPrefix(o.line, " ")
	}
	return o
}

func (o *origin) Asks() model.Amendment {
	asks := heldRequest{model.Detail{Job: o.job}}.Asks()
	asks.Account = o.account
	return asks
}

// submitLine is qsub's arguments. A script takes none, so it can only be the last.
type submitLine struct {
	options []script.Option
	script  string
	// mayBeLonger says that the script's word follows a value with spaces, some of which may be the script's.
	mayBeLonger bool
	unreadable  bool
}

// spacedOptions are those whose values may hold spaces.
const spacedOptions = "voelWAFdwM"

// reading takes a word that is no option for the rest of the value before it, or else for the script.
func (o *origin) reading(given script.Given) submitLine {
	var line submitLine
	rest := o.line
	if name := path.Base(given.Script); strings.Contains(name, " ") && strings.HasSuffix(rest, name) {
		rest = strings.TrimSuffix(rest, name) + "script" // one word, for which the given one will stand
	}
	words := strings.Split(rest, " ")
	for i := 0; i < len(words) && rest != ""; i++ {
		word, last := words[i], len(line.options)-1
		mayGoOn := last >= 0 && strings.Contains(spacedOptions, line.options[last].Name[1:])
		goesOn := mayGoOn && o.goesOn(line.options[last], word)
		isOption := len(word) > 1 && word[0] == '-' && !goesOn
		isScript := len(o.command) == 0 && (!mayGoOn || i == len(words)-1 && !goesOn)
		switch {
		case isOption:
			i += line.readLetters(o.job.Scheduler, word, words[i+1:])
		case isScript:
			line.script = strings.Join(words[i:], " ")
			line.mayBeLonger = mayGoOn
			return line
		case mayGoOn:
			line.options[last].Value += " " + word
		default:
			line.unreadable = true
		}
	}
	return line
}

// goesOn reports whether a word is more of an option's value. For -v, the job's environment shows that.
func (o *origin) goesOn(option script.Option, word string) bool {
	isMark := func(r rune) bool { return strings.ContainsRune(`,'"`, r) }
	end := option.Value[strings.LastIndexFunc(option.Value, isMark)+1:]
	if at := strings.IndexFunc(word, isMark); at >= 0 {
		word = word[:at]
	}
	return option.Name == "-v" && strings.Contains(o.variables, end+" "+word)
}

// readLetters adds the options of one word, and returns how many of the next words that took.
func (l *submitLine) readLetters(scheduler model.Scheduler, word string, next []string) int {
	letters := qsubLetters[scheduler]
	// Nothing shows where the script's arguments, which Torque takes with -F, end.
	l.unreadable = l.unreadable || slices.ContainsFunc(l.options, func(o script.Option) bool { return o.Name == "-F" })
	for i := 1; i < len(word); i++ {
		option := script.Option{Name: "-" + word[i:i+1], Value: word[i+1:]}
		at := strings.IndexByte(letters, word[i])
		switch {
		case at < 0 || word[i] == ':':
			l.unreadable = true
			return 0
		case !strings.HasPrefix(letters[at+1:], ":"):
			l.options = append(l.options, script.Option{Name: option.Name})
		case option.Value != "" || len(next) == 0:
			l.options = append(l.options, option)
			return 0
		default:
			l.options = append(l.options, script.Option{Name: option.Name, Value: next[0]})
			return 1
		}
	}
	return 0
}

func (o *origin) Launch(given script.Given) script.Launch {
	line := o.reading(given)
	launch := script.Launch{Dir: o.submittedFrom(), Script: line.script}
	switch {
	case len(o.command) > 0 && given.Script == "":
		launch.Command = o.command[0]
		launch.Args = o.command[1:]
	case line.script == "" || line.script == "-":
		launch.Script = ""
		launch.ScriptDoubt = "its script was piped to qsub"
	case line.mayBeLonger:
		launch.ScriptDoubt = "the last word of its command line, which has lost its quotes, is not a file"
	}
	return launch.With(given)
}

// submittedFrom is not the working directory of a Torque job that had -d.
func (o *origin) submittedFrom() string { return cmp.Or(o.variable("PBS_O_WORKDIR"), o.job.WorkDir) }

var escapedInList = lazy.Compile(`\\(.)`)

// variable is a value in the job's environment, in which a backslash hides a comma.
func (o *origin) variable(name string) string {
	entry := regexp.MustCompile(`(?s)(?:^|[^\\],)` + regexp.QuoteMeta(name) + `=((?:\\.|[^,\\])*)`)
	if match := entry.FindStringSubmatch(o.variables); match != nil {
		return escapedInList.ReplaceAllString(match[1], "$1")
	}
	return ""
}
