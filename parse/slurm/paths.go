package slurm

import (
	"cmp"
	"path"
	"strings"

	"hpcq/internal/lazy"
	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// noTask is what Slurm puts for %a where there is no array index.
const noTask = "4294967294"

// Discarded is the path of output that is thrown away.
const Discarded = "/dev/null"

var pathPattern = lazy.Compile(`%(\d{0,2})([%AabJjNnstux])`)

func setOutputs(detail *model.Detail, rawID, stdout, stderr string) {
	job := detail.Job
	detail.Stdout = outputPath(job, rawID, stdout)
	detail.Stderr = cmp.Or(outputPath(job, rawID, stderr), detail.Stdout)
	if job.Cause == model.BadOutput {
		job.Path = detail.Stdout
	}
}

// outputPath expands the patterns of sbatch --output. What is not settled until the job starts stays a pattern.
func outputPath(job *model.Job, rawID, pattern string) string {
	if strings.EqualFold(pattern, noFile) {
		return Discarded
	}
	file := present(pattern)
	if file == "" {
		return ""
	}
	if job.IsRange() {
		file = strings.ReplaceAll(file, noTask, "%a")
	}
	if strings.Contains(file, `\`) {
		file = strings.ReplaceAll(file, `\`, "") // a backslash switches patterns off
	} else {
		file = expandPatterns(file, patternValues(job, rawID))
	}
	if path.IsAbs(file) {
		return file
	}
	return path.Join(job.WorkDir, file)
}

// patternValues holds what is known for the job, by the letter of its pattern.
func patternValues(job *model.Job, rawID string) map[string]string {
	values := map[string]string{
		"%": "%", "A": job.Base, "j": rawID, "J": rawID, "n": "0", "t": "0", "s": "batch", "u": job.User, "x": job.Name,
	}
	switch {
	case job.IsRange():
		delete(values, "j")
	case job.Shape == model.Task:
		values["a"] = job.Task
		values["b"] = job.Task[len(job.Task)-1:]
	default:
		values["a"] = noTask
		values["b"] = noTask[len(noTask)-1:]
	}
	if hosts := job.Hosts.Names(); len(hosts) > 0 {
		values["N"] = hosts[0]
	}
	return values
}

func expandPatterns(file string, values map[string]string) string {
	const maxWidth = 10
	return pathPattern.ReplaceAllStringFunc(file, func(pattern string) string {
		digits, letter := pattern[1:len(pattern)-1], pattern[len(pattern)-1:]
		value, known := values[letter]
		if !known {
			return pattern
		}
		if letter == "x" || letter == "u" || !text.Digits(value) {
			return value
		}
		width := min(text.Int(digits).Or(0), maxWidth)
		return strings.Repeat("0", max(0, width-len(value))) + value
	})
}
