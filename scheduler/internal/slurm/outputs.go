package slurm

import (
	"bufio"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/parse/slurm"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

var _ backend.OutputLister = (*Backend)(nil)

// Outputs implements backend.OutputLister. The controller forgets an array's tasks one by one.
func (b *Backend) Outputs(ctx context.Context, jobs []*model.Job) ([]model.Detail, error) {
	shown, err := b.shownDetails(ctx, jobs[0].Base)
	if err != nil && !errors.Is(err, backend.ErrGone) {
		return nil, err
	}
	details, forgotten := backend.OwnDetails(jobs, shown)
	var trails map[string]slurm.Trail
	if len(forgotten) > 0 {
		var accounted []model.Detail
		accounted, trails, err = b.accountedDetails(ctx, jobs[0])
		if err != nil {
			return nil, err
		}
		accounted, _ = backend.OwnDetails(jobs, accounted)
		for _, i := range forgotten {
			details[i] = accounted[i]
		}
	}
	b.settleOutputs(ctx, details, trails)
	return details, nil
}

// shownDetails asks the controller about a job, or about all the tasks of an array that it still has.
// It fails with backend.ErrGone if it has none.
func (b *Backend) shownDetails(ctx context.Context, id string) ([]model.Detail, error) {
	var out model.Listing
	// This is said on stdout, of a task whose array is still known.
	notFound := "Job " + id + " not found"
	var isNotFound bool
	_, err := b.Read(ctx, b.args("scontrol", "show", "job", id), func(r io.Reader) error {
		stdout := bufio.NewReader(r)
		start, _ := stdout.Peek(len(notFound)) // a shorter answer is not that one
		isNotFound = string(start) == notFound
		return slurm.ReadJobDetails(stdout, time.UTC, &out)
	})
	if isNotFound || backend.Said(err, "Invalid job id") {
		return nil, backend.ErrGone
	}
	if err != nil || !slices.ContainsFunc(out.Details, slurm.MayBeGarbled) {
		return out.Details, err
	}
	sep := newSeparator()
	args := b.args("squeue", "--all", "--states=all", "--Format="+sep.PatternFormat(), jobsFlag(out.Jobs))
	// If that fails, scontrol's paths are the best there is.
	_, _ = b.Read(ctx, args, func(r io.Reader) error { return slurm.ReadPatterns(r, sep, out.Details) })
	return out.Details, nil
}

// accountedDetails asks for the best source of paths that this version of sacct has, and had when the job ran.
func (b *Backend) accountedDetails(
	ctx context.Context, job *model.Job,
) (details []model.Detail, trails map[string]slurm.Trail, err error) {
	for _, paths := range []slurm.PathSource{slurm.FromStdOut, slurm.FromSubmitLine, slurm.NoPaths} {
		var out model.Listing
		sep := newSeparator()
		err = b.sacct(ctx, b.sacctArgs(backend.Query{Like: []*model.Job{job}}, sep, paths), func(r io.Reader) error {
			var err error
			trails, err = slurm.ReadTrails(r, sep, paths, &out)
			return err
		})
		details = out.Details
		recordedNone := paths == slurm.FromStdOut && len(details) > 0 && len(trails) == len(details)
		if !backend.Said(err, "Invalid field") && !recordedNone {
			break
		}
	}
	return details, trails, err
}

// settleOutputs works out the paths that were not recorded, and checks those that were.
func (b *Backend) settleOutputs(ctx context.Context, details []model.Detail, trails map[string]slurm.Trail) {
	b.restoreQuotes(ctx, details)
	var lost []*model.Detail
	for i, detail := range details {
		if _, hasTrail := trails[detail.Job.ID]; hasTrail && detail.OutputOrigin != "" {
			lost = append(lost, &details[i])
		}
	}
	if len(lost) == 0 {
		b.DoubtOutputs(ctx, details)
		return
	}
	b.workOut(ctx, lost, trails)
	if len(lost) < len(details) {
		b.DoubtOutputs(ctx, details)
	}
}

// restoreQuotes mends the recorded paths that have a job's name in them, where accounting has changed that.
func (b *Backend) restoreQuotes(ctx context.Context, details []model.Detail) {
	quoted := map[*string]string{}
	var files []string
	for i, detail := range details {
		name := detail.Job.Name
		for _, file := range []*string{&details[i].Stdout, &details[i].Stderr} {
			other := strings.ReplaceAll(*file, name, slurm.WithQuotes(name))
			if other != *file && detail.OutputOrigin == "" {
				quoted[file] = other
				files = append(files, *file, other)
			}
		}
	}
	written, _ := b.Stat(ctx, files) // reading the file will tell what is wrong
	for file, other := range quoted {
		if written[*file].IsZero() && !written[other].IsZero() {
			*file = other
		}
	}
}

const forgot = "Slurm no longer knows where this job wrote"

// workOut takes parts of one job, which share a submit line and a script.
func (b *Backend) workOut(ctx context.Context, details []*model.Detail, trails map[string]slurm.Trail) {
	first := trails[details[0].Job.ID]
	if first.Line.Program != "" && !first.Line.IsBatch() {
		for _, detail := range details {
			follow(detail, slurm.Lead{}, "It was started with "+first.Line.Program+", not sbatch.")
		}
		return
	}
	directives := b.scriptCopy(ctx, details[0].Job, first)
	var claims []backend.Claim
	for _, detail := range details {
		detail.ScriptPath = first.ScriptPath()
		for _, lead := range trails[detail.Job.ID].Leads(directives) {
			claims = append(claims,
				backend.Claim{Job: detail.Job, File: lead.Stdout}, backend.Claim{Job: detail.Job, File: lead.Stderr})
		}
	}
	finds := b.Look(ctx, claims)
	unfound := slices.DeleteFunc(slices.Clone(details), func(detail *model.Detail) bool {
		return followBest(detail, trails[detail.Job.ID].Leads(directives), finds)
	})
	job := details[0].Job
	if len(unfound) == 0 || !path.IsAbs(job.WorkDir) {
		return
	}
	written, _ := b.Search(ctx, shell.Search{Number: job.Base, Folders: []string{job.WorkDir}, Depth: 2})
	for _, detail := range unfound {
		backend.Finds(written).ByNumber(detail.Job).PutIn(detail)
	}
}

// scriptCopy prefers the script that accounting stores at some sites, since the file may have been edited.
func (b *Backend) scriptCopy(ctx context.Context, job *model.Job, trail slurm.Trail) slurm.Copy {
	if !trail.Line.IsBatch() || trail.Line.Wrap != "" {
		return slurm.Copy{}
	}
	stored, _ := b.Text(ctx, b.args("sacct", "--batch-script", "--jobs="+idToShow(job))...)
	if _, text, _ := strings.Cut(stored, "-----\n"); strings.HasPrefix(text, "#!") {
		return slurm.ReadCopy(text, "the script that Slurm stored")
	}
	file := trail.ScriptPath()
	if !path.IsAbs(file) {
		return slurm.Copy{}
	}
	chunk, err := b.ReadTail(ctx, file, 0, maxScript)
	if err != nil || chunk.Offset > 0 {
		return slurm.Copy{}
	}
	return slurm.ReadCopy(chunk.Text, "the directives of "+path.Base(file)+" as it is now")
}

// followBest takes the first lead whose files suit the job, and reports whether there was one.
// Otherwise it takes the likeliest, without any file that is another run's.
func followBest(detail *model.Detail, leads []slurm.Lead, finds backend.Finds) bool {
	job := detail.Job
	suits := func(file string) bool { return finds.Suits(job, finds.Own(job, file)) }
	at := slices.IndexFunc(leads, func(lead slurm.Lead) bool { return suits(lead.Stdout) && suits(lead.Stderr) })
	if at < 0 {
		at = slices.IndexFunc(leads, func(lead slurm.Lead) bool { return suits(lead.Stdout) || suits(lead.Stderr) })
	}
	lead := leads[max(0, at)]
	note := forgot + "."
	for _, file := range []*string{&lead.Stdout, &lead.Stderr} {
		if doubt := finds.Doubt(job, finds.Own(job, *file)); doubt != "" {
			note = forgot + ". Going by " + lead.Origin + " it was " + *file + ", but that " + doubt + "."
			*file = ""
		}
	}
	follow(detail, lead, note)
	finds.TakeCopies(detail)
	return at >= 0 || lead.Stdout == slurm.Discarded
}

func follow(detail *model.Detail, lead slurm.Lead, note string) {
	detail.Stdout, detail.Stderr = lead.Stdout, lead.Stderr
	detail.OutputOrigin = lead.Origin
	detail.OutputNote = note
}
