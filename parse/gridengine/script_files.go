package gridengine

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/model"
	"hpcq/parse/script"
)

// describe sets what the job has beside its request.
func (r *scriptReader) describe() {
	job := &r.job
	job.Name = cmp.Or(r.options["-N"].Value, r.FileName)
	job.Output = r.options["-o"].Value
	job.Error = r.options["-e"].Value
	job.Array, _ = model.ParseTasks(r.options["-t"].Value)
	job.Held = r.options.Has("-h")
	job.After = slices.Concat(r.lists["-hold_jid"], r.lists["-hold_jid_ad"])
	for _, name := range []string{"-N", "-M", "-P", "-A"} {
		job.Findings.Unexpanded(r.options[name], "")
	}
	r.addWorkDir()
	r.addStream(script.Writes, cmp.Or(r.options["-o"], script.Option{Line: r.options["-wd"].Line}))
	if r.options.Has("-e") && !r.isYes("-j") {
		r.addStream(script.Writes, r.options["-e"])
	}
	if r.options.Has("-i") {
		r.addStream(script.Reads, r.options["-i"])
	}
	if shell := r.options["-S"]; path.IsAbs(shell.Value) && !strings.Contains(shell.Value, ",") {
		r.addFile(script.File{Use: script.Runs, Line: shell.Line, Path: shell.Value})
	}
}

func (r *scriptReader) isYes(name string) bool {
	return strings.HasPrefix(strings.ToLower(r.options[name].Value), "y")
}

func (r *scriptReader) addFile(file script.File) {
	file.Severity = model.Fatal
	file.Then = "the job would go into the error state at launch"
	r.job.Files = append(r.job.Files, file)
}

// sunLineage matches the versions that take -wd letter for letter when they join a relative output path to it.
var sunLineage = lazy.Compile(`^(SGE|GE|OGS)\b`)

func (r *scriptReader) addWorkDir() {
	option := r.options["-wd"]
	r.job.WorkDir = r.Home
	if option.Value == "" {
		return
	}
	r.job.WorkDir = r.expanded(option)
	if r.options.Has("-cwd") {
		return
	}
	r.addFile(script.File{Use: script.Enters, Line: option.Line, Path: r.job.WorkDir}.UpTo("$HOSTNAME"))
	output := r.expanded(r.options["-o"])
	joinsOutput := !path.IsAbs(output) || !r.isYes("-j") && !path.IsAbs(r.expanded(r.options["-e"]))
	isTakenAmiss := !path.IsAbs(r.job.WorkDir) || r.job.WorkDir != option.Value && joinsOutput
	if isTakenAmiss && sunLineage.MatchString(r.Version) {
		r.job.Findings.Fail(option.Line, model.BadPath,
			"this Grid Engine does not resolve -wd "+script.Clip(option.Value)+", so "+script.FailsAtLaunch,
			"Write the full path, or use -cwd.")
	}
}

// addStream passes over a path that is for some hosts only.
func (r *scriptReader) addStream(use script.Use, option script.Option) {
	option.Value = strings.TrimPrefix(option.Value, ":")
	if strings.ContainsAny(option.Value, ":,") {
		return
	}
	file := script.File{Use: use, Line: option.Line, MayBeFolder: true}
	written := r.expanded(option)
	file.Path = script.Within(r.job.WorkDir, written)
	if written != "" && !path.IsAbs(written) && !r.options.Has("-wd") {
		file.Origin = "Without #$ -cwd, the path starts in your home."
	}
	r.addFile(file.UpTo("$HOSTNAME", "~"))
}

// pathVariables are those that Grid Engine expands in a path.
var pathVariables = lazy.Compile(`\$(HOME|USER|JOB_ID|JOB_NAME|TASK_ID|HOSTNAME)`)

// expanded is a path as the first task would have it. It warns of a variable that is not one of Grid Engine's.
func (r *scriptReader) expanded(option script.Option) string {
	task := "undefined"
	if len(r.job.Array) > 0 {
		task = strconv.Itoa(r.job.Array[0].First)
	}
	known := strings.NewReplacer("$HOME", r.Home, "$USER", r.User, "$JOB_NAME", r.job.Name, "$TASK_ID", task)
	value := known.Replace(option.Value)
	if value == "~" || strings.HasPrefix(value, "~/") {
		value = r.Home + value[1:]
	}
	option.Value = pathVariables.ReplaceAllString(option.Value, "")
	r.job.Findings.Unexpanded(option, "Grid Engine has $HOME, $USER, $JOB_ID, $JOB_NAME, $TASK_ID and $HOSTNAME.")
	return value
}
