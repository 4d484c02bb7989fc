package slurm

import (
	"context"
	"io"
	"maps"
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
	if err != nil && !backend.Said(err, "Invalid job id") {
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
func (b *Backend) shownDetails(ctx context.Context, id string) ([]model.Detail, error) {
	var out model.Listing
	read := func(r io.Reader) error { return slurm.ReadJobDetails(r, time.UTC, &out) }
	_, err := b.Read(ctx, b.args("scontrol", "show", "job", id), read)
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
	files := map[string]bool{}
	for _, detail := range details {
		detail.ScriptPath = first.ScriptPath()
		for _, lead := range trails[detail.Job.ID].Leads(directives) {
			files[lead.Stdout] = true
			files[lead.Stderr] = true
		}
	}
	written, _ := b.Stat(ctx, slices.Sorted(maps.Keys(files))) // reading the likeliest will tell what is wrong
	unfound := slices.DeleteFunc(slices.Clone(details), func(detail *model.Detail) bool {
		return followBest(detail, trails[detail.Job.ID].Leads(directives), backend.Finds(written))
	})
	job := details[0].Job
	if len(unfound) == 0 || !path.IsAbs(job.WorkDir) {
		return
	}
	written, _ = b.Search(ctx, shell.Search{Number: job.Base, Folders: []string{job.WorkDir}, Depth: 2})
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
	suits := func(file string) bool { return finds.Suits(job, file) }
	at := slices.IndexFunc(leads, func(lead slurm.Lead) bool { return suits(lead.Stdout) && suits(lead.Stderr) })
	if at < 0 {
		at = slices.IndexFunc(leads, func(lead slurm.Lead) bool { return suits(lead.Stdout) || suits(lead.Stderr) })
	}
	lead := leads[max(0, at)]
	note := forgot + "."
	for _, file := range []*string{&lead.Stdout, &lead.Stderr} {
		if doubt := finds.Doubt(job, *file); doubt != "" {
			note = forgot + ". Going by " + lead.Origin + " it was " + *file + ", but that " + doubt + "."
			*file = ""
		}
	}
	follow(detail, lead, note)
	return at >= 0 || lead.Stdout == slurm.Discarded
}

func follow(detail *model.Detail, lead slurm.Lead, note string) {
	detail.Stdout, detail.Stderr = lead.Stdout, lead.Stderr
	detail.OutputOrigin = lead.Origin
	detail.OutputNote = note
}
