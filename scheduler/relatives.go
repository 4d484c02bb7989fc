package scheduler

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/deptree"
)

// How often a chain of dependencies is followed to jobs that the poll lacks.
const maxRelativeHops = 3

// Relatives is what a job's tree of dependencies needs beyond the poll. The zero Relatives goes by the poll alone.
type Relatives struct {
	// Err says why some of it could not be found out.
	Err error

	jobs     []*model.Job
	ties     backend.Ties
	recorded map[string]bool
}

// Relatives asks for the jobs that one waits for and that the poll lacks: other users', and those that have ended.
// It runs no command for each job, and usually none at all.
func (c *Cluster) Relatives(ctx context.Context, job *model.Job, poll Snapshot) Relatives {
	r := Relatives{recorded: map[string]bool{}}
	if c.Origin == Saved {
		return r
	}
	if polled := c.query(poll.Scope); polled.Queue != "" || !inScope(job, polled) {
		r.jobs, r.Err = c.list(ctx, backend.Query{User: job.User})
	}
	owned := only(r.facts(poll).Jobs, func(other *model.Job) bool { return other.User == job.User })
	var err error
	r.ties, err = backend.ReadFirstTies(ctx, c.backend, owned)
	r.note(err)
	asked := map[string]bool{}
	for range maxRelativeHops {
		missing := only(deptree.Missing(job, r.facts(poll)), func(named *model.Job) bool { return !asked[named.Base] })
		missing = missing[:min(len(missing), maxNamed)]
		if len(missing) == 0 {
			break
		}
		for _, named := range missing {
			asked[named.Base] = true
		}
		r.lookUp(ctx, c, missing)
	}
	return r
}

func (r *Relatives) note(err error) {
	if !errors.Is(err, ErrNoHistory) {
		r.Err = cmp.Or(r.Err, err)
	}
}

// lookUp asks the queue, and then accounting for those that are not live there.
func (r *Relatives) lookUp(ctx context.Context, c *Cluster, missing []*model.Job) {
	query := backend.Query{Like: missing}
	_, query.Aliases = c.backend.(backend.AliasResolver)
	listed, err := c.list(ctx, query)
	r.note(err)
	r.jobs = append(r.jobs, listed...)
	live := backend.IndexParts(only(listed, isLive))
	query.Like = only(missing, func(named *model.Job) bool { return len(live.Overlapping(named)) == 0 })
	if len(query.Like) == 0 {
		return
	}
	records, err := c.ended(ctx, query)
	r.note(err)
	for _, record := range lastAttempts(records) {
		r.jobs = append(r.jobs, record)
		r.recorded[record.Base] = true
	}
	// A task that comes under another id than was asked for was named by its own number.
	named := backend.ByBase(missing)
	cameByAlias := func(job *model.Job) bool { return job.Shape != model.Single && named[job.Base] == nil }
	if slices.ContainsFunc(listed, cameByAlias) {
		r.note(r.ties.ReadAliases(ctx, c.backend, query.Like, false))
	}
	if slices.ContainsFunc(records, cameByAlias) {
		r.note(r.ties.ReadAliases(ctx, c.backend, query.Like, true))
	}
}

// facts has each task once. The poll has the last word on its own jobs, unless it does not know how one ended.
func (r Relatives) facts(poll Snapshot) deptree.Facts {
	facts := deptree.Facts{Jobs: poll.Jobs, Ties: r.ties, Recorded: r.recorded}
	if len(r.jobs) == 0 {
		return facts
	}
	known := only(poll.Jobs, func(job *model.Job) bool { return job.Cause != model.Vanished || !r.recorded[job.Base] })
	polled := backend.IndexParts(known)
	scope := poll.Cluster.query(poll.Scope)
	taken := map[model.Key]bool{}
	for _, job := range r.jobs {
		hasLeft := job.Live() && inScope(job, scope)
		if rest := polled.Uncovered(job); rest != nil && !hasLeft && !taken[job.Key()] {
			taken[job.Key()] = true
			known = append(known, rest)
		}
	}
	facts.Jobs = known
	return facts
}

// Tree lays out a job's dependencies as of a poll. It runs no command, and takes long for a big queue.
func (r Relatives) Tree(job *model.Job, poll Snapshot) model.DependencyTree {
	return deptree.Of(job, r.facts(poll))
}

// Outdates reports whether some of the jobs are in the queue and not in the poll, so that no poll renews their states.
func (r Relatives) Outdates(poll Snapshot) bool {
	isUnpolled := func(job *model.Job) bool { return job.Live() && !inScope(job, poll.Cluster.query(poll.Scope)) }
	return slices.ContainsFunc(r.jobs, isUnpolled)
}
