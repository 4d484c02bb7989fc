package scheduler

import (
	"context"
	"maps"
	"path"
	"slices"
	"sync"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
	"hpcq/scheduler/internal/warn"
)

// runNotes keeps what warnings need of running jobs, and no poll tells. Whoever fetches a job's Detail adds to it.
// Its methods may be called concurrently.
type runNotes struct {
	mu    sync.Mutex
	notes map[model.Key]runNote
}

// runNote is about one run of a job.
type runNote struct {
	started model.Time
	// askAgain is when the details may next be asked for. It is zero once they are known.
	askAgain time.Time
	detail   model.Detail // without its fields
	isBatch  bool
	files    []shell.File
	log      warn.Log
	// hasHadLook says that the files have been looked for, whether or not they were found.
	hasHadLook bool
}

func (n runNote) awaitsFirstLook() bool { return len(n.files) > 0 && !n.hasHadLook }

func (r *runNotes) of(job *model.Job) (runNote, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	note, found := r.notes[job.Key()]
	if !found || note.started != job.Started {
		return runNote{}, false
	}
	return note, true
}

func (r *runNotes) lacksDetail(job *model.Job, now time.Time) bool {
	note, isNoted := r.of(job)
	return !isNoted || !note.askAgain.IsZero() && now.After(note.askAgain)
}

func (r *runNotes) change(job *model.Job, edit func(*runNote)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	note := r.notes[job.Key()]
	if note.started != job.Started {
		note = runNote{started: job.Started}
	}
	edit(&note)
	if r.notes == nil {
		r.notes = map[model.Key]runNote{}
	}
	r.notes[job.Key()] = note
}

func (r *runNotes) learn(job *model.Job, detail model.Detail) {
	if !warn.Concerns(job) || len(detail.Fields) == 0 {
		return
	}
	r.change(job, func(note *runNote) {
		note.askAgain = time.Time{}
		note.detail = detail
		note.detail.Fields = nil
		note.isBatch = !detail.Interactive
		note.files = backend.LogFiles(detail)
	})
}

func (r *runNotes) markLooked(jobs []*model.Job) {
	for _, job := range jobs {
		if note, _ := r.of(job); note.awaitsFirstLook() {
			r.change(job, func(note *runNote) { note.hasHadLook = true })
		}
	}
}

// sawWrite takes the time of one of a job's streams, which can end a silence but cannot show one.
func (r *runNotes) sawWrite(job *model.Job, written model.Time) {
	if job == nil {
		return
	}
	if note, _ := r.of(job); note.log.Written.Known() && written > note.log.Written {
		r.change(job, func(note *runNote) { note.log = note.log.With(written, written) })
	}
}

// KnownOutputs is enough of a running job's Detail to read its output, if that has been fetched. It runs no command.
func (c *Cluster) KnownOutputs(job *model.Job) (model.Detail, bool) {
	note, _ := c.runs.of(job)
	return note.detail, note.detail.Job != nil && warn.Concerns(job)
}

func (r *runNotes) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.notes)
}

func (r *runNotes) keepOnly(listed func(model.Key) *model.Job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.notes, func(key model.Key, _ runNote) bool { return listed(key) == nil })
}

// lookAtLogs notes when the jobs last wrote, with one command that asks the scheduler nothing.
func (c *Cluster) lookAtLogs(ctx context.Context, jobs []*model.Job) error {
	defer c.runs.markLooked(jobs)
	var paths []string
	for _, job := range jobs {
		note, _ := c.runs.of(job)
		for _, file := range note.files {
			paths = append(paths, placesOf(file)...)
		}
	}
	dater, canDate := c.backend.(backend.FileDater)
	if !canDate || len(paths) == 0 {
		return nil
	}
	found, err := dater.Stat(ctx, paths)
	if err != nil {
		return err
	}
	for _, job := range jobs {
		note, _ := c.runs.of(job)
		if written := lastWrite(note.files, found); written.Known() {
			c.runs.change(job, func(note *runNote) { note.log = note.log.With(written, c.Now()) })
		}
	}
	return nil
}

// placesOf is where a file may be, since its path may be that of a folder.
func placesOf(file shell.File) []string {
	if file.Name == "" {
		return []string{file.Path}
	}
	return []string{file.Path, path.Join(file.Path, file.Name)}
}

// lastWrite is unknown if a file was not found, since that may be the one that the job writes to.
func lastWrite(files []shell.File, found shell.Written) model.Time {
	var last model.Time
	for _, file := range files {
		places := placesOf(file)
		at := slices.IndexFunc(places, func(place string) bool { return !found[place].IsZero() })
		if at < 0 {
			return 0
		}
		last = max(last, model.TimeOf(found[places[at]]))
	}
	return last
}
