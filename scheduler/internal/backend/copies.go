package backend

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
)

const (
	copyTime   = "20060102T150405Z"
	copyGlob   = ".*-*T*Z"
	copyOrigin = "the name of the copy that was kept when the job was run again"
)

var copySuffix = regexp.MustCompile(`\.[^./]+-\d{8}T\d{6}Z$`)

// CopySuffix ends the name of the copy that a rerun keeps of a log. ended is the last end among what is run again.
func CopySuffix(base string, ended model.Time) string {
	return "." + base + "-" + ended.In(time.UTC).Format(copyTime)
}

// Original is the log that a file is a kept copy of, or else the file itself.
func Original(file string) string { return copySuffix.ReplaceAllString(file, "") }

// Claim is a file that a job may have written.
type Claim struct {
	Job  *model.Job
	File string
}

// Look finds the files in one command. If some are newer than their jobs, another finds the copies kept of those.
// What cannot be seen is left out: reading it will tell what is wrong.
func (r Runner) Look(ctx context.Context, claims []Claim) Finds {
	files := map[string]bool{}
	for _, claim := range claims {
		files[claim.File] = true
	}
	written, _ := r.Stat(ctx, slices.Sorted(maps.Keys(files)))
	newer := map[string]bool{}
	for _, claim := range claims {
		if Finds(written).isNewer(claim.Job, claim.File) {
			newer[claim.File] = true
		}
	}
	copies, _ := r.StatCopies(ctx, slices.Sorted(maps.Keys(newer)), copyGlob)
	maps.Copy(written, copies)
	return Finds(written)
}

// isNewer allows no slack, so it is no proof of another run.
func (f Finds) isNewer(job *model.Job, file string) bool {
	return job.Ended.Known() && f[file].After(job.Ended.In(time.UTC)) && !namesJob(file, job)
}

// Own is the copy that a rerun kept of a job's file, if the file has been written since. Otherwise it is the file.
func (f Finds) Own(job *model.Job, file string) string {
	if !f.isNewer(job, file) {
		return file
	}
	// A copy with an earlier time in its name is of a run before this one.
	earliest := file + CopySuffix(job.Base, job.Ended)
	var copies []string
	for name, written := range f {
		isOfJob := strings.HasPrefix(name, file+"."+job.Base+"-") && len(name) == len(earliest)
		if isOfJob && name >= earliest && TimeDoubt(job, file, written) == "" {
			copies = append(copies, name)
		}
	}
	if len(copies) == 0 {
		return file
	}
	return slices.Min(copies)
}

// TakeCopies puts in a detail the copies that a rerun kept of its files.
// An empty file gets no copy, so one that is newer than the job beside a copy is the rerun's.
func (f Finds) TakeCopies(detail *model.Detail) {
	job := detail.Job
	stdout, stderr := f.Own(job, detail.Stdout), f.Own(job, detail.Stderr)
	if stdout == detail.Stdout && stderr == detail.Stderr {
		return
	}
	doubt := func(file, own string) string {
		if own == file && f.isNewer(job, file) {
			return writtenAgain
		}
		return f.Doubt(job, own)
	}
	detail.StdoutDoubt, detail.StderrDoubt = doubt(detail.Stdout, stdout), doubt(detail.Stderr, stderr)
	detail.Stdout, detail.Stderr = stdout, stderr
	detail.OutputOrigin = strings.TrimPrefix(detail.OutputOrigin+" and "+copyOrigin, " and ")
}
