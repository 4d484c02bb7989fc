package ticket

import (
	"slices"

	"hpcq/internal/lazy"
	"hpcq/parse/model"
)

// A report leaves the cluster, so it hides more than the screen does. A submit line goes whole, since its quotes are
// lost, and nothing tells where the value of a variable ends.
var (
	environmentName = lazy.Compile(`(?i)^(variable_list|env|context|sge_o_(path|mail|tz|shell)|` +
		`submit_?(line|arg|cmd)|submission_command|job_args|argument_list)`)
	commandName = lazy.Compile(`(?i)^(command|executable|script_file|cmdname)$`)
	// commandRest starts at the first option or assignment.
	commandRest = lazy.Compile(`(?s)(\s-|(^|\s)\w+=).*`)
	// variableLine is as env, export -p, set -x and a dump of Python's or in JSON have it.
	variableLine = lazy.Compile(`(?s)^([\s+]*(?:(?:export|declare -\w+|typeset -\w+) \w+=|setenv \w+ |` +
		`(?:env )?\w+=)|.*?\benviron\(\{|.*?\b(?:Variable_List|env_list)\b|` +
		`.*?['"][A-Z][A-Z0-9_]+['"]: ['"]).+`)
	// figureLine only looks like one, as "loss=0.31 epoch=4" does.
	figureLine = lazy.Compile(`^\s*[a-z][a-z0-9_]*=-?\d[\d.e+-]{0,11}([\s,;]|$)`)
)

func withoutEnvironment(r model.JobReport) model.JobReport {
	r.Records = slices.DeleteFunc(slices.Clone(r.Records), func(field model.Field) bool {
		return environmentName.MatchString(field.Name)
	})
	for i, field := range r.Records {
		if commandName.MatchString(field.Name) {
			r.Records[i].Value = commandRest.ReplaceAllString(field.Value, " …")
		}
	}
	r.Logs = slices.Clone(r.Logs)
	for i, log := range r.Logs {
		r.Logs[i].Lines = withoutValues(log.Lines)
	}
	d := &r.Diagnosis
	d.Log = withoutValues(d.Log)
	d.Failures = slices.Clone(d.Failures)
	for i, failure := range d.Failures {
		d.Failures[i].Log = withoutValues(failure.Log)
	}
	return r
}

// withoutValues hides those of the variables that a job printed.
func withoutValues(log []string) []string {
	var hidden []string
	for _, line := range log {
		if !figureLine.MatchString(line) {
			line = variableLine.ReplaceAllString(line, "$1…")
		}
		hidden = append(hidden, line)
	}
	return hidden
}
