package slurm

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// noTask is what Slurm puts for %a where there is no array index.
const noTask = "4294967294"

var pathPattern = regexp.MustCompile(`%(\d{0,2})([%AabJjNnstux])`)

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
	if pattern = present(pattern); pattern == "" {
		return ""
	}
	values := map[string]string{"%": "%", "A": job.Base, "j": rawID, "J": rawID, "n": "0", "t": "0", "s": "batch", "u": job.User, "x": job.Name}
	switch {
	case job.IsRange():
		pattern = strings.ReplaceAll(pattern, noTask, "%a")
		delete(values, "j")
	case job.Shape == model.Task:
		values["a"], values["b"] = job.Task, job.Task[len(job.Task)-1:]
	default:
		values["a"] = noTask
	}
	if hosts := job.Hosts.Names(); len(hosts) > 0 {
		values["N"] = hosts[0]
	}
	if strings.Contains(pattern, `\`) {
		pattern = strings.ReplaceAll(pattern, `\`, "") // a backslash switches patterns off
	} else {
		pattern = pathPattern.ReplaceAllStringFunc(pattern, func(match string) string {
			value, known := values[match[len(match)-1:]]
			if !known {
				return match
			}
			if width := text.Int(match[1 : len(match)-1]).Or(0); text.Digits(value) {
				value = strings.Repeat("0", max(0, min(width, 10)-len(value))) + value
			}
			return value
		})
	}
	if path.IsAbs(pattern) {
		return pattern
	}
	return path.Join(job.WorkDir, pattern)
}

// sbatchSwitches are the common options that take no value.
var sbatchSwitches = strings.Fields("-Q -H -W -v -O -s -k --parsable --quiet --hold --wait --verbose --exclusive --requeue --no-requeue --contiguous --overcommit --oversubscribe")

// submittedOutputs finds --output and --error in an sbatch command line. What follows the script belongs to the script.
func submittedOutputs(line string) (stdout, stderr string) {
	words := strings.Fields(line)
	for i := 1; i < len(words) && words[i][0] == '-' && !strings.HasPrefix(words[i], "--wrap"); i++ {
		option, value, joined := strings.Cut(words[i], "=")
		if !strings.HasPrefix(option, "--") && len(words[i]) > 2 {
			option, value, joined = words[i][:2], words[i][2:], true
		}
		if !joined && !slices.Contains(sbatchSwitches, option) && i+1 < len(words) && words[i+1][0] != '-' {
			i++
			value = words[i]
		}
		switch option {
		case "-o", "--output":
			stdout = value
		case "-e", "--error":
			stderr = value
		}
	}
	return stdout, stderr
}
