package gridengine

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
	"hpcq/parse/script"
)

// origin is what accounting keeps of a submission: a name, and the requests that the scheduler sorts jobs by.
type origin struct {
	job     *model.Job
	request jobRecord
	slots   string   // as they were asked for, which may be a range
	others  []string // the options that hpcq does not change, such as soft requests
}

var _ script.Tracer = (*origin)(nil)

// OriginOf reads a job's detail from ReadAccounting.
func OriginOf(detail model.Detail, customs Customs) (script.Origin, error) {
	record := accountingRecord{}
	for _, field := range detail.Fields {
		record[field.Name] = field.Value
	}
	job := detail.Job
	o := &origin{job: job, request: jobRecord{job: &model.Job{Account: job.Account}, customs: customs, slots: 1}}
	if account := record.known("account"); account != "sge" { // the default
		o.request.account = account
	}
	err := o.readCategory(strings.Fields(record.known("category")))
	if granted := record.known("granted_pe"); granted != "" && o.slots == "" {
		o.request.environment = granted
		o.slots = record["slots"]
	}
	if o.slots != "" {
		o.request.slots = max(1, job.CPUs.Or(1))
	}
	return o, err
}

func (o *origin) readCategory(words []string) error {
	soft := false
	for len(words) > 0 {
		name := words[0]
		count := min(qsubOptions[name].values, len(words)-1)
		if name == "-U" || name == "-I" {
			count = min(1, len(words)-1)
		}
		values := words[1 : 1+count]
		value := strings.Join(values, " ")
		words = words[1+count:]
		switch {
		case name == "-I" && value == "y":
			return errors.New("it was an interactive job")
		case name == "-U" || name == "-u" || name == "-P" || name == "-I": // whose it is; the project has its own field
		case name == "-soft" || name == "-hard":
			soft = name == "-soft"
		case soft && (name == "-l" || name == "-q"):
			o.others = append(o.others, "-soft", name, value, "-hard")
		case name == "-l":
			for entry := range strings.SplitSeq(value, ",") {
				resource, amount, _ := strings.Cut(entry, "=")
				o.request.set(resource, amount)
			}
		case name == "-q":
			o.request.job.Queue = value
		case name == "-pe":
			o.request.environment, o.slots, _ = strings.Cut(value, " ")
		case count > 0:
			o.others = append(append(o.others, name), values...)
		default:
			return errors.New("hpcq cannot read its recorded " + script.Clip(name) + "; submit it yourself")
		}
	}
	return nil
}

func (o *origin) Asks() model.Amendment { return o.request.Asks() }

func (o *origin) Launch(given script.Given) script.Launch {
	launch := script.Launch{Dir: o.job.WorkDir, ScriptDoubt: "Grid Engine keeps no script", ArgsUnrecorded: true}
	return launch.With(given)
}

// goesBack reports whether a script goes to the folder that it was submitted from, which its output does not show.
func goesBack(r *scriptReader) bool {
	return script.Mentioned(r.Text, "SGE_O_WORKDIR") != "" && !r.options.Has("-cwd")
}

func (o *origin) FixedFolder(submission script.Submission) string {
	r := readDirectives(submission)
	if dir := r.expanded(r.options["-wd"]); path.IsAbs(dir) && !goesBack(r) {
		return dir
	}
	return ""
}

func (o *origin) Traces(submission script.Submission) []string {
	r := readDirectives(submission)
	if goesBack(r) {
		return nil
	}
	job := *o.job.Whole()
	job.WorkDir = ""
	described := description{home: submission.Home, detail: model.Detail{Job: &job}}
	var traces []string
	for _, stream := range []string{"o", "e"} {
		file, name := described.outputPath(r.options["-"+stream].Value, stream)
		for _, trace := range []string{file, path.Join(file, name)} {
			if !path.IsAbs(trace) && strings.Contains(trace, job.Base) {
				traces = append(traces, variablesOf(o.job).Replace(trace))
			}
		}
	}
	return traces
}

// throttleOf is the user's, or else the script's.
func throttleOf(again script.Repeat, directives *scriptReader) int {
	return cmp.Or(again.Throttle, text.Int(directives.options["-tc"].Value).Or(0))
}
