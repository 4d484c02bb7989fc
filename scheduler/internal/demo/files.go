package demo

import (
	"context"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/shell"
)

// unmounted is a file system that the login node has and the Grid Engine nodes lack.
const unmounted = "/datos"

// Script implements backend.Backend.
func (b *Backend) Script(_ context.Context, detail model.Detail) (string, error) {
	job := detail.Job
	header := "#SBATCH --job-name=%s\n#SBATCH --partition=%s\n#SBATCH --time=%s\n"
	if b.Scheduler == model.GridEngine {
		header = "#$ -N %s\n#$ -q %s\n#$ -l h_rt=%s\n"
	}
	directives := fmt.Sprintf(header, job.Name, job.Queue, model.Clock(job.Limit.Or(0)))
	return "#!/bin/bash\n" + directives + "\nmodule load python\npython " + job.Name + ".py\n", nil
}

// contents makes up a job's output file, and the time of its last write.
func (b *Backend) contents(file string) (text string, written model.Time, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cluster.advanceTo(b.now())
	if text, isScript := b.scriptAt(file); isScript {
		return text, 0, nil
	}
	id := strings.TrimSuffix(path.Base(file), path.Ext(file))
	at := slices.IndexFunc(b.cluster.jobs, func(j *job) bool { return j.ID == id && j.Started.Known() })
	if at < 0 {
		return "", 0, fmt.Errorf("%s %w", file, shell.ErrNoFile)
	}
	j := b.cluster.jobs[at]
	switch {
	case path.Ext(file) != ".err":
		return trainingLog(j), j.Started + seconds(wroteFor(j).Truncate(stepTime)), nil
	case j.State.Ended():
		return j.fate.stderr, j.Ended, nil
	}
	return "", j.Started, nil
}

// stepTime is how often a job writes to its log.
const stepTime = 2 * time.Second

// trainingLog is a progress bar that is redrawn in place, for as long as the job has run.
func trainingLog(j *job) string {
	const stepsPerEpoch = 5
	var text strings.Builder
	fmt.Fprintf(&text, "%s started on %s\n", j.Name, j.Hosts)
	for step := range int(wroteFor(j) / stepTime) {
		epoch := step/stepsPerEpoch + 1
		done := step%stepsPerEpoch + 1
		fmt.Fprintf(&text, "\repoch %d [%-10s]", epoch, strings.Repeat("##", done))
		if done == stepsPerEpoch {
			fmt.Fprintf(&text, " \x1b[32mloss %.4f\x1b[m\n", 2/math.Sqrt(float64(step)))
		}
	}
	return text.String()
}

// ReadTail implements backend.Files.
func (b *Backend) ReadTail(_ context.Context, file string, from, most int64) (shell.Chunk, error) {
	text, written, err := b.contents(file)
	size := int64(len(text))
	if from > size || size-from > most {
		from = max(0, size-most)
	}
	return shell.Chunk{Text: text[from:], Offset: from, Size: size, Written: int64(written)}, err
}

// ReadTails implements backend.Files.
func (b *Backend) ReadTails(ctx context.Context, files []shell.File, most int64) ([]shell.Tail, error) {
	tails := make([]shell.Tail, len(files))
	for i, file := range files {
		chunk, err := b.ReadTail(ctx, file.Path, 0, most)
		tails[i] = shell.Tail{Path: file.Path, Text: chunk.Text, Err: err}
	}
	return tails, nil
}

// Pager implements backend.Files.
func (b *Backend) Pager(file string) []string {
	chunk, _ := b.ReadTail(context.Background(), file, 0, 64<<10)
	return []string{"sh", "-c", `printf %s "$1" | ${PAGER:-less -R +G}`, "hpcq", chunk.Text}
}

// CheckPath implements backend.Files.
func (*Backend) CheckPath(context.Context, string, bool) (shell.PathReport, error) {
	return shell.PathReport{Fault: shell.PathFine, Mount: unmounted, MountType: "nfs4"}, nil
}

// CheckOnNode implements backend.Files.
func (b *Backend) CheckOnNode(_ context.Context, node string, folders []string) []model.PathCheck {
	checks := make([]model.PathCheck, len(folders))
	for i, folder := range folders {
		checks[i] = model.PathCheck{Node: node, Path: folder, Status: model.PathMissing}
		if b.nodesSee(folder) {
			checks[i].Status = model.PathOK
		}
	}
	return checks
}

func (b *Backend) nodesSee(folder string) bool {
	if strings.HasPrefix(folder, unmounted) {
		return b.Scheduler == model.Slurm
	}
	return strings.HasPrefix(folder, "/scratch") || strings.HasPrefix(folder, "/home")
}
