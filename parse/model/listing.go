package model

import (
	"errors"
	"fmt"
	"time"
)

// MaxRecords is the most jobs and nodes that one Listing holds.
const MaxRecords = 2_000_000

// ErrTooManyRecords is the LimitError for more than MaxRecords.
var ErrTooManyRecords error = &LimitError{"the output has over 2,000,000 records"}

// LimitError reports input beyond one of hpcq's stated limits.
type LimitError struct{ What string }

func (e *LimitError) Error() string {
	return e.What + ", which is more than hpcq reads; check that this is scheduler output, or ask for less of it"
}

// Listing collects what a parser reads.
type Listing struct {
	// Cluster and Scheduler are stamped on every job and node.
	Cluster   string
	Scheduler Scheduler
	// Previous holds the jobs of the last poll. One that has not changed is shared rather than stored again.
	Previous map[Key]*Job

	Jobs    []*Job
	Nodes   []Node
	Details []Detail

	Unreadable      int
	FirstUnreadable string
	// Warning is what the scheduler said beside output that was whole.
	Warning string
	// Readings, unless it is nil, gains those that the output has of running jobs.
	Readings map[Key]Reading
	// Added, unless it is nil, hears of each job as it is stored. The reading may yet fail, or replace that job.
	Added func(*Job)
	// Queues has what a saved table of nodes says of their queues, once for each of its rows.
	Queues []ListedQueue
}

// ListedQueue is the little that a table of nodes tells of a queue.
type ListedQueue struct {
	Cluster, Name string
	// StoppedAs is the scheduler's word for a queue that starts no jobs. It is empty for any other.
	StoppedAs string
	Limit     Opt[time.Duration]
}

// Add stores a copy of the job.
func (l *Listing) Add(job *Job) error {
	if job.Hosts != "" {
		if _, err := job.Hosts.Count(); err != nil {
			return l.SkipUnlessLimit(string(job.Hosts), err)
		}
	}
	job.Cluster = l.Cluster
	job.Scheduler = l.Scheduler
	stored := l.Previous[job.Key()]
	if stored == nil || *stored != *job {
		stored = new(*job)
	}
	if l.Jobs == nil && len(l.Previous) > 0 {
		l.Jobs = make([]*Job, 0, len(l.Previous))
	}
	l.Jobs = append(l.Jobs, stored)
	if l.Added != nil {
		l.Added(stored)
	}
	return l.CheckSize()
}

// AddDetail stores the detail and its job.
func (l *Listing) AddDetail(detail Detail) error {
	before := len(l.Jobs)
	if err := l.Add(detail.Job); err != nil || len(l.Jobs) == before {
		return err
	}
	detail.Job = l.Jobs[before]
	l.Details = append(l.Details, detail)
	return nil
}

// AddNode stores the node.
func (l *Listing) AddNode(node Node) error {
	node.Cluster = l.Cluster
	l.Nodes = append(l.Nodes, node)
	return l.CheckSize()
}

// Skip counts a record that could not be read.
func (l *Listing) Skip(record string) error {
	l.Unreadable++
	if l.Unreadable == 1 {
		l.FirstUnreadable = fmt.Sprintf("%.80s", record)
	}
	return l.CheckSize()
}

// SkipUnlessLimit counts a record that failed with err, unless err is a LimitError, which ends the read.
func (l *Listing) SkipUnlessLimit(record string, err error) error {
	if _, ok := errors.AsType[*LimitError](err); ok {
		return err
	}
	return l.Skip(record)
}

// Incomplete describes the records that could not be read. It is nil if there were none.
func (l *Listing) Incomplete() error {
	if l.Unreadable == 0 {
		return nil
	}
	return fmt.Errorf("%s could not be read, starting with %q", Plural(l.Unreadable, "record"), l.FirstUnreadable)
}

// CheckSize fails if the listing has more records than hpcq reads.
func (l *Listing) CheckSize() error {
	if len(l.Jobs)+len(l.Nodes)+l.Unreadable > MaxRecords {
		return ErrTooManyRecords
	}
	return nil
}
