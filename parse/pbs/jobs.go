package pbs

import (
	"cmp"
	"errors"
	"fmt"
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

	array   *model.Detail // held back until it is known whether its subjobs follow
	awaited int           // how many of those are still to come
	waiting model.Job     // the first of the subjobs being folded
	indexes model.TaskSet
}

func newJobSet(options Options, out *model.Listing) *jobSet {
	return &jobSet{Options: options, out: out}
}

func (s *jobSet) add(r *record) error {
	job, ok := buildJob(r, s.Zone)
	if !ok {
		return s.out.Skip("job " + r.id)
	}
	if job.Shape == model.Task && s.array != nil && s.array.Job.Base == job.Base {
		if s.awaited--; s.awaited <= 0 {
			s.array = nil
		}
	}
	index := text.Int(job.Task).Or(-1)
	folds := s.Fold && job.Shape == model.Task && job.State.Waiting() && index >= 0
	sameArray := job.Base == s.waiting.Base
	if folds && len(s.indexes) > 0 && sameArray && job.State == s.waiting.State && index > s.indexes[len(s.indexes)-1].Last {
		s.indexes = s.indexes.Append(index)
		return nil
	}
	if s.array != nil && s.array.Job.Base != job.Base {
		if err := s.flushArray(); err != nil {
			return err
		}
	}
	if folds || !sameArray {
		if err := s.flushRange(); err != nil {
			return err
		}
	}
	s.pool.Detach(&job)
	if folds {
		s.waiting, s.indexes = job, model.TaskSet{}.Append(index)
		return nil
	}
	if job.Shape != model.Whole && !s.Details {
		return s.out.Add(&job)
	}
	detail := buildDetail(new(job), r)
	if job.Shape == model.Whole {
		submitted, _ := model.ParseTasks(r.get("array_indices_submitted"))
		s.array, s.awaited = &detail, submitted.Count()
		return nil
	}
	return s.store(detail)
}

func (s *jobSet) store(detail model.Detail) error {
	if s.Details {
		return s.out.AddDetail(detail)
	}
	return s.out.Add(detail.Job)
}

func (s *jobSet) flush() error { return cmp.Or(s.flushArray(), s.flushRange()) }

func (s *jobSet) flushArray() error {
	array := s.array
	if s.array = nil; array == nil {
		return nil
	}
	return s.store(*array)
}

func (s *jobSet) flushRange() error {
	indexes := s.indexes
	if s.indexes = nil; len(indexes) == 0 {
		return nil
	}
	SplitID(WithTask(&s.waiting, indexes.String()), &s.waiting)
	return s.out.Add(&s.waiting)
}

// ReadJobs reads qstat -f, with or without -w. No output at all is an empty queue.
func ReadJobs(r io.Reader, options Options, out *model.Listing) error {
	jobs, closedBefore := newJobSet(options, out), false
	err := readRecords(r, after("Job Id:"), func(rec *record, end ending) error {
		// Every server ends a record with one of these, so the last record is known to be whole even without its blank line.
		closed := cmp.Or(rec.get("project"), rec.get("submit_host"), rec.get("Submit_arguments")) != ""
		if end != followed && (rec.get("queue") == "" || !closed && (closedBefore || end == midLine || rec.get("Checkpoint") != "")) {
			return text.ErrCutOff
		}
		closedBefore = closed
		return jobs.add(rec)
	})
	return cmp.Or(err, jobs.flush())
}

// ReadXML reads Torque's qstat -x or pbsnodes -x. No output at all is an empty queue.
func ReadXML(r io.Reader, options Options, out *model.Listing) error {
	jobs, nodes := newJobSet(options, out), newNodeSet(options.Zone)
	source := &firstBytes{Reader: r}
	root, err := text.ReadXML(source, func(e *text.Element) (bool, error) {
		if e.Parent.Parent != nil {
			return false, nil
		}
		rec := record{id: cmp.Or(e.Get("Job_Id"), e.Get("name"), e.Text)}
		if rec.flatten("", e); e.Name == "Node" {
			return true, nodes.add(&rec, out)
		}
		return true, jobs.add(&rec)
	})
	switch {
	case errors.Is(err, text.ErrNoXML) && text.Blank(string(source.start)):
		return nil
	case err == nil && root.Name != "Data":
		return fmt.Errorf("it printed <%.40s> where <Data> belongs", root.Name)
	}
	return cmp.Or(err, jobs.flush(), nodes.finish(out))
}

// firstBytes keeps the start of what passes through it.
type firstBytes struct {
	io.Reader
	start []byte
}

func (f *firstBytes) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	f.start = append(f.start, p[:min(n, 1024-len(f.start))]...)
	return n, err
}
