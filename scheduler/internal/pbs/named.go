package pbs

import (
	"context"
	"errors"
	"slices"
	"strings"

	"hpcq/parse/model"
	"hpcq/parse/pbs"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/shell"
)

// Asking by id costs the server only those jobs, and gives each array with its parent. But a job that has moved here
// from another server keeps its id. qstat asks the server that an id names, and takes a bare number for one of this
// server's, so it finds such a job by neither. An empty answer is therefore checked before it is believed.

// jobsNamed lists the jobs of the query by their ids. Where it has not answered, it takes a listing to tell.
func (b *Backend) jobsNamed(ctx context.Context, query backend.Query, out *model.Listing) (answered bool, err error) {
	server, isOne := serverOf(query.Like)
	switch {
	case len(query.Like) == 0:
	case query.Moved:
		return !b.mayHold(ctx, "", query.Like), nil
	case !b.takesAtOnce(query.Like):
	case slices.ContainsFunc(query.Like, onlyTyped):
		return b.jobsByNumber(ctx, query.Like, out)
	case isOne:
		return b.jobsByID(ctx, query.Like, server, out)
	}
	return false, nil
}

// takesAtOnce reports whether one request can name all the jobs. Torque connects anew for each.
func (b *Backend) takesAtOnce(jobs []*model.Job) bool {
	return !b.torque || len(backend.Bases(jobs)) == 1
}

// statByID lists the jobs with their subjobs. It fails if it finds none.
func (b *Backend) statByID(ctx context.Context, jobs []*model.Job, options pbs.Options, out *model.Listing) error {
	if !b.torque {
		return b.qstat(ctx, append([]string{"-f", "-w", "-t", "-E"}, wholeIDs(jobs)...), options, out)
	}
	// Torque prints a document for each id, so a number is tried as a job's, and then as an array's.
	var err error
	for _, id := range wholeIDs(jobs) {
		err = b.qstat(ctx, []string{"-t", "-x", id}, options, out)
		if !isGone(err) {
			break
		}
	}
	return err
}

// jobsByID takes an empty answer only for ids like those that have had an answer before.
func (b *Backend) jobsByID(
	ctx context.Context, jobs []*model.Job, server string, out *model.Listing,
) (answered bool, err error) {
	err = b.statByID(ctx, jobs, folded, out)
	if len(out.Jobs)+out.Unreadable > 0 {
		b.homeServer.Store(&server)
	}
	unheard := errors.Is(err, shell.ErrInterrupted)
	return unheard || b.isHome(server), unlessGone(err)
}

// jobsByNumber asks the cluster's own server, whichever the ids name. It looks for those that it does not find
// among the ids of the user's jobs, or of everyone's if they name another server.
func (b *Backend) jobsByNumber(ctx context.Context, jobs []*model.Job, out *model.Listing) (answered bool, err error) {
	found := *out
	err = b.statByID(ctx, withoutServers(jobs), folded, &found)
	if unlessGone(err) != nil {
		// Torque's versions word an unknown id in several ways, and none was tried live.
		return !b.torque || errors.Is(err, shell.ErrInterrupted), err
	}
	b.noteHome(found.Jobs)
	missing := missingFrom(found.Jobs, jobs)
	whose := b.user
	if len(b.ofOtherServers(missing, err)) > 0 {
		whose = ""
	}
	if len(missing) > 0 && b.mayHold(ctx, whose, missing) {
		return false, nil
	}
	*out = found
	return true, nil
}

func missingFrom(found, wanted []*model.Job) []*model.Job {
	listed := backend.ByBase(found)
	return slices.DeleteFunc(slices.Clone(wanted), func(job *model.Job) bool { return listed[job.Base] != nil })
}

// ofOtherServers is the jobs whose ids name another server. A complaint about a bare number has this one's name.
func (b *Backend) ofOtherServers(jobs []*model.Job, complaint error) []*model.Job {
	return slices.DeleteFunc(slices.Clone(jobs), func(job *model.Job) bool {
		server := serverIn(job)
		return server == "" || b.isHome(server) || backend.Said(complaint, "."+server)
	})
}

// historyByNumber asks the cluster's own server first, since a typed server may be a name that does not resolve.
// Only its own server knows a job that moved here and has ended.
func (b *Backend) historyByNumber(ctx context.Context, jobs []*model.Job, out *model.Listing) error {
	err := b.statEnded(ctx, withoutServers(jobs), out)
	if unlessGone(err) != nil {
		return err
	}
	b.noteHome(out.Jobs)
	foreign := b.ofOtherServers(missingFrom(out.Jobs, jobs), err)
	if len(foreign) == 0 {
		return nil
	}
	err = b.statEnded(ctx, foreign, out)
	if backend.Said(err, unknownServer) {
		return nil
	}
	return err
}

// qstat says this of an id whose server has no address.
const unknownServer = "illegally formed job identifier"

// statEnded is statByID for jobs that may have ended. Ids must follow -E, or qstat connects once for each.
func (b *Backend) statEnded(ctx context.Context, jobs []*model.Job, out *model.Listing) error {
	if b.torque {
		return b.statByID(ctx, jobs, folded, out)
	}
	return b.qstat(ctx, append([]string{"-x", "-f", "-w", "-t", "-E"}, wholeIDs(jobs)...), folded, out)
}

// mayHold reports whether a user, or with none anyone, may have a job in the queue with one of those numbers.
func (b *Backend) mayHold(ctx context.Context, user string, jobs []*model.Job) bool {
	ids, err := b.qselect(ctx, ofUser(nil, user)...)
	wanted := backend.ByBase(jobs)
	// One of the server's own has been found by its number already.
	mayBeMeant := func(id string) bool { return wanted[model.BaseOf(id)] != nil && !b.isHome(pbs.ServerOf(id)) }
	return err != nil || slices.ContainsFunc(ids, mayBeMeant)
}

// noteHome learns the server's name from the jobs that it has given for bare numbers.
func (b *Backend) noteHome(answers []*model.Job) {
	if len(answers) > 0 {
		b.homeServer.Store(new(serverIn(answers[0])))
	}
}

func (b *Backend) isHome(server string) bool {
	home := b.homeServer.Load()
	return home != nil && *home == server
}

func serverIn(job *model.Job) string { return pbs.ServerOf(job.ID) }

func withoutServers(jobs []*model.Job) []*model.Job {
	bare := make([]*model.Job, len(jobs))
	for i, job := range jobs {
		bare[i] = new(*job)
		bare[i].ID, _, _ = strings.Cut(job.ID, ".")
	}
	return bare
}

// serverOf is what ends the ids of jobs that all have the same server.
func serverOf(jobs []*model.Job) (server string, isOne bool) {
	for i, job := range jobs {
		if i > 0 && serverIn(job) != server {
			return "", false
		}
		server = serverIn(job)
	}
	return server, len(jobs) > 0
}

// onlyTyped reports whether no more is known of a job than an id, which may lack its brackets.
func onlyTyped(job *model.Job) bool { return job.User == "" }

// wholeIDs names each job once, and an array as a whole, which the server knows only with its brackets.
func wholeIDs(jobs []*model.Job) []string {
	var ids []string
	for _, job := range jobs {
		if job.Shape != model.Single {
			ids = append(ids, pbs.WithTask(job, ""))
			continue
		}
		ids = append(ids, job.ID)
		if onlyTyped(job) {
			ids = append(ids, job.Base+"[]"+strings.TrimPrefix(job.ID, job.Base))
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
