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
	return fmt.Sprintf("#!/bin/bash\n"+header+"\nmodule load python\npython %[1]s.py\n", job.Name, job.Queue, model.Clock(job.Limit.Or(0))), nil
}

// contents makes up a job's output from how long it has run.
func (b *Backend) contents(file string) (string, error) {
	b.advance()
	defer b.mu.Unlock()
	id := strings.TrimSuffix(path.Base(file), path.Ext(file))
	at := slices.IndexFunc(b.jobs, func(j *job) bool { return j.ID == id && j.Started.Known() })
	if at < 0 {
		return "", fmt.Errorf("%s %w", file, shell.ErrNoFile)
	}
	j := b.jobs[at]
	if path.Ext(file) == ".err" {
		if !j.State.Ended() {
			return "", nil
		}
		return j.fate.stderr, nil
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s started on %s\n", j.Name, j.Hosts)
	for step := range int(j.Elapsed.Or(0) / (2 * time.Second)) {
		if fmt.Fprintf(&text, "\repoch %d [%-10s]", step/5+1, strings.Repeat("##", step%5+1)); step%5 == 4 {
			fmt.Fprintf(&text, " \x1b[32mloss %.4f\x1b[m\n", 2/math.Sqrt(float64(step)))
		}
	}
	return text.String(), nil
}

// ReadTail implements backend.Files.
func (b *Backend) ReadTail(_ context.Context, file string, from, most int64) (shell.Chunk, error) {
	text, err := b.contents(file)
	size := int64(len(text))
	if from > size || size-from > most {
		from = max(0, size-most)
	}
	return shell.Chunk{Text: text[from:], Offset: from, Size: size}, err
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
		if strings.HasPrefix(folder, "/scratch") || strings.HasPrefix(folder, "/home") || strings.HasPrefix(folder, unmounted) && b.Scheduler == model.Slurm {
			checks[i].Status = model.PathOK
		}
	}
	return checks
}
