package backend

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

// clockSlack allows for a file server's clock, and for what is written as a job is cleaned up.
const clockSlack = 10 * time.Second

const writtenAgain = "was written again after the job ended"

// TimeDoubt says why a file's last write does not suit a job. It is empty if it does.
func TimeDoubt(job *model.Job, file string, written time.Time) string {
	switch {
	case !job.Started.Known():
		return ""
	case written.Before(job.Started.In(time.UTC).Add(-clockSlack)):
		return "was last written before the job started"
	case isAfterEnd(job, written) && !namesJob(file, job):
		return writtenAgain
	}
	return ""
}

func isAfterEnd(job *model.Job, written time.Time) bool {
	return job.Ended.Known() && written.After(job.Ended.In(time.UTC).Add(clockSlack))
}

var number = regexp.MustCompile(`\d+`)

// namesJob reports whether a file's name has the job's number, and then its task's.
func namesJob(file string, job *model.Job) bool {
	numbers := number.FindAllString(path.Base(file), -1)
	for i, digits := range numbers {
		hasTask := job.Task == "" || i+1 < len(numbers) && sameNumber(numbers[i+1], job.Task)
		if sameNumber(digits, job.Base) && hasTask {
			return true
		}
	}
	return false
}

func sameNumber(a, b string) bool { return strings.TrimLeft(a, "0") == strings.TrimLeft(b, "0") }

// DoubtOutputs marks the files of ended jobs that another run has written since, or takes the copies that were kept
// of them. It runs no command for files that are named after their jobs.
func (r Runner) DoubtOutputs(ctx context.Context, details []model.Detail) {
	var shared []Claim
	for _, detail := range details {
		for _, file := range []string{detail.Stdout, detail.Stderr} {
			if detail.Job.State.Ended() && path.IsAbs(file) && !namesJob(file, detail.Job) {
				shared = append(shared, Claim{detail.Job, file})
			}
		}
	}
	finds := r.Look(ctx, shared)
	for i, detail := range details {
		if !detail.Job.State.Ended() {
			continue
		}
		details[i].StdoutDoubt = cmp.Or(detail.StdoutDoubt, finds.Doubt(detail.Job, detail.Stdout))
		details[i].StderrDoubt = cmp.Or(detail.StderrDoubt, finds.Doubt(detail.Job, detail.Stderr))
		finds.TakeCopies(&details[i])
	}
}

// Finds is the files that were seen while looking for the output of jobs whose paths the scheduler has forgotten.
type Finds shell.Written

// Suits reports whether a file exists, and was last written when the job could have done so.
func (f Finds) Suits(job *model.Job, file string) bool {
	written, exists := f[file]
	return exists && TimeDoubt(job, file, written) == ""
}

// Doubt says why a file that exists does not suit the job.
func (f Finds) Doubt(job *model.Job, file string) string {
	written, exists := f[file]
	if !exists {
		return ""
	}
	return TimeDoubt(job, file, written)
}

// Only is the one file that suits the job and has a name that is wanted. It is empty if there are none, or several.
func (f Finds) Only(job *model.Job, wanted func(name string) bool) string {
	files := slices.DeleteFunc(slices.Collect(maps.Keys(f)), func(file string) bool {
		return !wanted(path.Base(file)) || !f.Suits(job, file)
	})
	if len(files) != 1 {
		return ""
	}
	return files[0]
}

var (
	logName    = regexp.MustCompile(`(?i)\.(log|txt|(std)?(out|err)|output|error|[oe])$|\.[oe]\d+(\.\d+)?$`)
	stderrName = regexp.MustCompile(`(?i)(^|[^a-z])((std)?err|errors?)([^a-z]|$)|\.e(\d+(\.\d+)?)?$`)
)

// Found is what a search gave for a job. Either file, or both, may be empty.
type Found struct{ Stdout, Stderr, Origin string }

// ByNumber is the last resort: the only log, and the only error log, that has the job's number in its name
// and was last written while the job ran.
func (f Finds) ByNumber(job *model.Job) Found {
	during := Finds{}
	for file, written := range f {
		if job.Started.Known() && !isAfterEnd(job, written) && namesJob(file, job) && logName.MatchString(file) {
			during[file] = written
		}
	}
	return Found{
		Stdout: during.Only(job, func(name string) bool { return !stderrName.MatchString(name) }),
		Stderr: during.Only(job, stderrName.MatchString),
		Origin: "the job's id in the name and the time of the last write, which are no proof",
	}
}

// IsEmpty reports whether neither file was found.
func (f Found) IsEmpty() bool { return f.Stdout == "" && f.Stderr == "" }

// IsWhole reports whether both were.
func (f Found) IsWhole() bool { return f.Stdout != "" && f.Stderr != "" }

// PutIn sets a detail's paths, unless nothing was found.
func (f Found) PutIn(detail *model.Detail) {
	if f.IsEmpty() {
		return
	}
	detail.Stdout, detail.Stderr, detail.OutputOrigin = f.Stdout, f.Stderr, f.Origin
	detail.OutputNote = ""
	switch {
	case f.Stderr == "":
		detail.Stderr = f.Stdout
		detail.OutputOrigin += "; no error file was found, so stderr is taken to be in with stdout"
	case f.Stdout == "":
		detail.OutputNote = "Only " + f.Stderr + " was found."
	}
}
