package pbs

import (
	"cmp"
	"io"
	"time"

	"hpcq/parse/internal/text"
	"hpcq/parse/model"
)

// Options says how to read jobs.
type Options struct {
	Zone    *time.Location
	Details bool // keep a Detail for each job
	Fold    bool // list an array's waiting subjobs as one range
}

// jobSet leaves out an array whose subjobs are all listed, so that none is counted twice.
type jobSet struct {
	Options
	out  *model.Listing
	pool text.Pool
	// observe, if it is set, is shown each job with its record.
	observe func(*model.Job, *record)

	array   *model.Detail // held back until it is known whether its subjobs follow
	awaited int           // how many of those are still to come
	waiting model.Job     // the first of the subjobs being folded
	indexes model.TaskSet
	wait    arrayWait
}

func newJobSet(options Options, out *model.Listing) *jobSet {
	return &jobSet{Options: options, out: out}
}

func (s *jobSet) add(r *record) error {
	job, ok := buildJob(r, s.Zone)
	if !ok {
		return s.out.Skip("job " + r.id)
	}
	if s.observe != nil {
		s.observe(new(job), r)
	}
	s.countSubjob(&job)
	index := text.Int(job.Task).Or(-1)
	folds := s.Fold && job.Shape == model.Task && job.State.Waiting() && index >= 0
	if folds && s.continuesRange(&job, index) {
		s.indexes = s.indexes.Append(index)
		s.wait.note(&job, r)
		return nil
	}
	if s.array != nil && s.array.Job.Base != job.Base {
		if err := s.flushArray(); err != nil {
			return err
		}
	}
	if folds || job.Base != s.waiting.Base {
		if err := s.flushRange(); err != nil {
			return err
		}
	}
	s.pool.Detach(&job)
	if job.State == model.Running {
		s.out.Note(&job, readingOf(r, s.out.Scheduler))
	}
	s.wait.note(&job, r)
	if !folds {
		s.wait.explain(&job)
	}
	switch {
	case folds:
		s.waiting = job
		s.indexes = model.TaskSet{}.Append(index)
		return nil
	case job.Shape == model.Whole:
		submitted, _ := model.ParseTasks(r.get("array_indices_submitted"))
		s.array = new(buildDetail(new(job), r))
		s.awaited = submitted.Count()
		return nil
	case s.Details:
		return s.out.AddDetail(buildDetail(new(job), r))
	}
	return s.out.Add(&job)
}

// countSubjob drops the array that is held back once the last of its subjobs is seen.
func (s *jobSet) countSubjob(job *model.Job) {
	if job.Shape != model.Task || s.array == nil || s.array.Job.Base != job.Base {
		return
	}
	s.awaited--
	if s.awaited <= 0 {
		s.array = nil
	}
}

func (s *jobSet) continuesRange(job *model.Job, index int) bool {
	if len(s.indexes) == 0 {
		return false
	}
	// Torque's subjobs beyond a slot limit are H, and wait for something else than those that are Q.
	alike := job.RawState == s.waiting.RawState &&
		job.Base == s.waiting.Base && job.State == s.waiting.State && job.Holds == s.waiting.Holds
	return alike && index > s.indexes[len(s.indexes)-1].Last
}

func (s *jobSet) flush() error { return cmp.Or(s.flushArray(), s.flushRange()) }

func (s *jobSet) flushArray() error {
	if s.array == nil {
		return nil
	}
	array := *s.array
	s.array = nil
	if s.Details {
		return s.out.AddDetail(array)
	}
	return s.out.Add(array.Job)
}

func (s *jobSet) flushRange() error {
	if len(s.indexes) == 0 {
		return nil
	}
	SplitID(WithTask(&s.waiting, s.indexes.String()), &s.waiting)
	s.indexes = nil
	s.wait.explain(&s.waiting)
	return s.out.Add(&s.waiting)
}

// ReadJobs reads qstat -f, with or without -w. No output at all is an empty queue.
func ReadJobs(r io.Reader, options Options, out *model.Listing) error {
	return readJobs(r, newJobSet(options, out))
}

func readJobs(r io.Reader, jobs *jobSet) error {
	previousClosed := false
	err := readRecords(r, idAfter("Job Id:"), func(rec *record, end ending) error {
		closed := isClosedJob(rec)
		if end != followed {
			// A record that someone shortened by hand has no closing attribute, and no Checkpoint either.
			shouldClose := previousClosed || end == midLine || rec.get("Checkpoint") != ""
			if rec.get("queue") == "" || shouldClose && !closed {
				return text.ErrCutOff
			}
		}
		previousClosed = closed
		return jobs.add(rec)
	})
	return cmp.Or(err, jobs.flush())
}

// isClosedJob goes by what every server ends a record with, so the last is known to be whole without its blank line.
func isClosedJob(r *record) bool {
	return cmp.Or(r.get("project"), r.get("submit_host"), r.get("Submit_arguments"), r.get("submit_args")) != ""
}
