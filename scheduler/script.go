package scheduler

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/script"
	"hpcq/scheduler/internal/kinds"
	"hpcq/scheduler/internal/shell"
)

// MaxScriptSize is in bytes. It is what Slurm takes by default.
const MaxScriptSize = 4 << 20

// ErrScriptTooLarge is the fault of a file over MaxScriptSize.
var ErrScriptTooLarge = errors.New(
	"is over 4 MiB, which is more than a job script may be; keep its data in other files")

// Script is a job script that has not been submitted.
type Script struct {
	Name string // the file's
	Text string
	// Dir is the folder on the cluster that it would be submitted from. If it is empty, hpcq works that out.
	Dir string
	// LocalDir is hpcq's own folder, if the script was read on this machine.
	LocalDir string
}

// Takers picks the clusters whose scheduler the script was written for or, if there are none, all.
func (s Script) Takers(clusters []*Cluster) []*Cluster {
	isOther := func(c *Cluster) bool { return !script.DialectOf(c.Scheduler).IsMeant(s.Text) }
	if takers := slices.DeleteFunc(slices.Clone(clusters), isOther); len(takers) > 0 {
		return takers
	}
	return clusters
}

// IsRemote reports whether the cluster is reached over SSH.
func (c *Cluster) IsRemote() bool { return c.place.Host != "" }

// ReadScript reads a script on the cluster's host, where a relative path starts at dir or the home folder.
func (c *Cluster) ReadScript(ctx context.Context, dir, file string) (string, error) {
	chunk, err := c.backend.ReadTail(ctx, script.Within(dir, file), 0, MaxScriptSize)
	if err == nil && chunk.Size > MaxScriptSize {
		err = fmt.Errorf("%s %w", file, ErrScriptTooLarge)
	}
	return chunk.Text, err
}

// FitScript says when the job of a script could start in the queue that it would go to, and what is wrong with the
// script. The wish wins over its directives. Nothing of it is run, and nothing is submitted.
func (c *Cluster) FitScript(ctx context.Context, file Script, wish model.Wish) (model.ScriptFit, error) {
	submission, dirIsGuess, err := c.submission(ctx, file)
	if err != nil {
		return model.ScriptFit{}, err
	}
	submission.Wish = wish
	job := kinds.Of(c.Scheduler).Scripts.Read(submission)
	unsure := c.checkFiles(ctx, &job, submission.Dir, dirIsGuess)
	if job.Findings.Has(model.OtherScheduler) {
		job.Rewrites = append(job.Rewrites, "its directives for another scheduler")
	}
	job.Parts[0].Ask.Unread = append(job.Parts[0].Ask.Unread, unsure...)
	slices.SortStableFunc(job.Findings, func(a, b model.Finding) int { return a.Line - b.Line })

	var fit model.ScriptFit
	fatal := job.Findings.Fatal()
	isGarbled := fatal.Has(model.BadDirective) || strings.Contains(file.Text, "\x00")
	if isGarbled {
		fit.Queue = strings.Join(job.Parts[0].Ask.Queues, ",")
	} else {
		fit, err = c.fitJob(ctx, job)
		if err != nil {
			return fit, err
		}
	}
	if len(fatal) > 0 && fit.Verdict != model.FitsNever {
		fit.Fit = model.Fit{Queue: fit.Queue, Verdict: model.FitsNever, Outlook: model.Stuck, Why: fatal[0].Words}
	}
	fit.Cluster = c.Name
	fit.Findings = job.Findings
	for i := range fit.Findings {
		fit.Findings[i].Cluster = c.Name
	}
	return fit, nil
}

// submission finds out in what circumstances the script would be submitted.
func (c *Cluster) submission(ctx context.Context, file Script) (s script.Submission, dirIsGuess bool, err error) {
	s = script.Submission{Text: file.Text, FileName: path.Base(file.Name), User: c.User, Now: c.now()}
	if c.Origin == Saved {
		return s, false, errors.New("saved output does not hold the rules that a script is judged by; ask the cluster")
	}
	s.Version, err = c.backend.Version(ctx)
	if err != nil {
		return s, false, err
	}
	// On another host, hpcq's own folder counts only if the same script is in it, as on a shared file system.
	dir, witness := file.Dir, "."
	if dir == "" {
		dir = file.LocalDir
		if c.IsRemote() && !path.IsAbs(file.Name) {
			witness = file.Name
		}
	}
	scripts := kinds.Of(c.Scheduler).Scripts
	found, err := shell.Files{Shell: c.shell}.Surroundings(ctx, dir, witness, scripts.Variables, scripts.Defaults)
	if err != nil {
		return s, false, err
	}
	if file.Dir != "" && !found.InDir {
		return s, false, fmt.Errorf("there is no folder %s to submit from", file.Dir)
	}
	s.Home = found.Home
	s.Dir = found.Dir
	if c.Origin == Live {
		s.Env = found.Env
		s.Exported = found.Exported
		s.Defaults = found.Defaults
	}
	isInHome := file.LocalDir == "" && path.Dir(file.Name) == "."
	return s, !found.InDir && !isInHome, nil
}
