package pbs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/internal/pick"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

var variableOption = lazy.Compile(`(?s)((?:^|\s)-v).*`)

func buildDetail(job *model.Job, r *record) model.Detail {
	runs := text.Int(cmp.Or(r.get("run_count"), r.get("start_count"))).Or(0)
	detail := model.Detail{Job: job, Restarts: max(0, runs-1)}
	detail.Interactive = strings.EqualFold(r.get("interactive"), "true")
	_, detail.Blocks = dependencies(r.get("depend"))
	detail.Indexes, _ = model.ParseTasks(cmp.Or(r.get("array_indices_submitted"), r.get("job_array_request")))
	detail.Fields = slices.Grow(detail.Fields, len(r.fields))
	for _, field := range r.fields {
		if text.HasPrefixFold(field.Name, environment) {
			continue
		}
		if strings.EqualFold(field.Name, "submit_arguments") || strings.EqualFold(field.Name, "submit_args") {
			detail.ScriptPath = cmp.Or(scriptPath(field.Value, job.WorkDir), detail.ScriptPath)
			if strings.Contains(field.Value, "-v") {
				field.Value = variableOption.ReplaceAllString(field.Value, "$1 …")
			}
		}
		detail.Fields = append(detail.Fields, field)
	}
	stdout, stderr := standardOutput, standardError
	switch r.get("Join_Path") {
	case "oe":
		stderr = standardOutput
	case "eo":
		stdout = standardError
	}
	detail.Stdout, detail.StdoutName = stdout.path(job, r)
	detail.Stderr, detail.StderrName = stderr.path(job, r)
	switch {
	case stdout.isKept(r) || stderr.isKept(r):
		detail.OutputOrigin = "the job's -k, which keeps output where the job ran"
		detail.OutputNote = "Its node may have a home folder of its own."
		if strings.EqualFold(r.get("sandbox"), "private") {
			detail.OutputNote = "PBS removes a private sandbox, with the output in it, when the job ends."
		}
	case job.Live():
		detail.OutputNote = "By default the file is delivered only when the job ends."
	}
	return detail
}

// scriptPath is the last of qsub's arguments, unless that is an option's value or part of a command after "--".
func scriptPath(arguments, workDir string) string {
	words := strings.Fields(arguments)
	last := len(words) - 1
	followsOption := last > 0 && words[last-1][0] == '-'
	if last < 0 || followsOption || strings.Contains(arguments, "-- ") {
		return ""
	}
	if path.IsAbs(words[last]) {
		return words[last]
	}
	return path.Join(workDir, words[last])
}

// stream is one of a job's two outputs.
type stream struct {
	attribute string
	letter    string // in its default name, "job.o12"
	extension string // of its name in a folder, "12.srv.OU"
}

var (
	standardOutput = stream{"Output_Path", "o", ".OU"}
	standardError  = stream{"Error_Path", "e", ".ER"}
)

// path is where the stream goes, and the name that it gets if that is a folder.
func (s stream) path(job *model.Job, r *record) (file, name string) {
	file = localPath(r.get(s.attribute))
	name = job.Name + "." + s.letter + job.Base
	if job.Shape == model.Task {
		file = strings.ReplaceAll(file, "^array_index^", job.Task)
		name += pick.If(job.Scheduler == model.Torque, "-", ".") + job.Task
	}
	if s.isKept(r) {
		return path.Join(cmp.Or(r.get("jobdir"), "~"+job.User), name), name
	}
	if strings.HasSuffix(file, "/") && job.Scheduler != model.Torque {
		name = job.ID + s.extension
	}
	return file, name
}

// isKept reports whether -k leaves the stream on the job's node, under its default name and whatever its path says.
// With a "d" it is written straight to its path.
func (s stream) isKept(r *record) bool {
	keep := r.get("Keep_Files")
	return strings.Contains(keep, s.letter) && !strings.Contains(keep, "d")
}

// localPath drops the host from "host:/path".
func localPath(s string) string {
	if host, file, ok := strings.Cut(s, ":"); ok && !strings.Contains(host, "/") {
		return file
	}
	return s
}
