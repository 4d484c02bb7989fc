package scheduler

import (
	"context"
	"errors"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
	"hpcq/scheduler/internal/judge"
	"hpcq/scheduler/internal/kinds"
)

// facts gathers from one cluster what the judge and a diagnosis go by.
// Unreadable records of other jobs do not stop it.
type facts struct{ cluster *Cluster }

func (c *Cluster) facts() *facts { return &facts{cluster: c} }

// Book reads the rules that bind a user, or with no user those of everyone.
func (f *facts) Book(ctx context.Context, user string) (rules.Book, error) {
	book, err := backend.Book(ctx, f.cluster.backend, user)
	if err == nil {
		f.cluster.noteReservationsOf(book)
	}
	if !errors.Is(err, errors.ErrUnsupported) {
		return book, err
	}
	var plain rules.Plain
	plain.QueueList, err = f.cluster.Queues(ctx)
	if err != nil {
		return nil, err
	}
	if len(plain.QueueList) == 0 {
		return nil, errors.New("the scheduler lists no queues")
	}
	plain.Nodes, err = f.cluster.Nodes(ctx)
	if err != nil {
		return nil, err
	}
	plain.Limits, err = backend.Limits(ctx, f.cluster.backend, user)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return nil, err
	}
	calendar, _, err := f.cluster.calendar(ctx, backend.CalendarQuery{User: user})
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return nil, err
	}
	plain.Reservations = calendar.Reservations
	return plain, nil
}

// Entries lists jobs with what they ask for and hold.
func (f *facts) Entries(ctx context.Context, query backend.Query) ([]rules.Entry, error) {
	entries, err := backend.Entries(ctx, f.cluster.backend, widened(query))
	if errors.Is(err, errors.ErrUnsupported) {
		return f.plainEntries(ctx, query)
	}
	var kept []rules.Entry
	for _, entry := range entries {
		entry.Job.Cluster = f.cluster.Name
		entry.Job.Scheduler = f.cluster.Scheduler
		if entry.Job.Live() && inScope(entry.Job, query) {
			kept = append(kept, entry)
		}
	}
	return kept, err
}

func (f *facts) plainEntries(ctx context.Context, query backend.Query) ([]rules.Entry, error) {
	jobs, err := f.List(ctx, query)
	var entries []rules.Entry
	for _, job := range only(jobs, isLive) {
		entries = append(entries, rules.EntryOf(job))
	}
	return entries, err
}

// Each opinion costs the scheduler a trial run.
const maxOpinions = 5

// ToJudge implements diagnose.Source. What it cannot find out, it lists as unseen.
func (f *facts) ToJudge(ctx context.Context, jobs []*model.Job) judge.Facts {
	found := f.ofUser(ctx, backend.Owner(jobs))
	if found.Book != nil {
		found.HidesReservations = f.cluster.hidesReservations(ctx, found.Book)
		found.Opinions = f.opinions(ctx, jobs[:min(len(jobs), maxOpinions)])
	}
	return found
}

// toChange is ToJudge for jobs that are to be changed, or just have been, with the jobs that they wait for.
// One that cannot be looked up stays unseen.
func (f *facts) toChange(ctx context.Context, jobs []*model.Job) judge.Facts {
	found := f.ToJudge(ctx, jobs)
	hasPredecessors := func(job *model.Job) bool { return job.Depends != "" }
	if !slices.ContainsFunc(jobs, hasPredecessors) {
		return found
	}
	found.Ties, _ = backend.ReadTies(ctx, f.cluster.backend, found.Jobs)
	if missing := missingPredecessors(jobs, found); len(missing) > 0 {
		others, _ := f.List(ctx, backend.Query{Like: missing})
		found.Jobs = append(found.Jobs, others...)
	}
	return found
}

// missingPredecessors names the jobs that are waited for, and that the facts lack: those of other users.
func missingPredecessors(jobs []*model.Job, found judge.Facts) []*model.Job {
	listed := backend.IndexParts(found.Jobs)
	asked := map[string]bool{}
	var missing []*model.Job
	for _, job := range jobs {
		for _, dep := range job.Depends.List() {
			named := found.Ties.Awaited(job, dep, kinds.Of(job.Scheduler), listed)
			if named != nil && len(listed.Of(named.Base)) == 0 && !asked[named.Base] {
				asked[named.Base] = true
				missing = append(missing, named.Whole())
			}
		}
	}
	return missing
}

// ofUser gathers the rules and the requests of one user, or with none those of everyone.
func (f *facts) ofUser(ctx context.Context, owner string) judge.Facts {
	found := judge.Facts{Now: f.cluster.now()}
	book, err := f.Book(ctx, owner)
	if err != nil {
		found.Unseen = []rules.Unseen{unseen("the site's rules and nodes", err)}
		return found
	}
	found.Book = book
	found.Entries, err = f.Entries(ctx, backend.Query{User: owner})
	if err != nil {
		found.Unseen = []rules.Unseen{unseen("what the job asks for", err)}
	}
	for _, entry := range found.Entries {
		found.Jobs = append(found.Jobs, entry.Job)
	}
	return found
}

func (f *facts) opinions(ctx context.Context, jobs []*model.Job) map[string]rules.Opinion {
	opinions := map[string]rules.Opinion{}
	if f.cluster.ReadOnly != nil {
		return opinions // the test takes a command that can also change a job
	}
	for _, job := range jobs {
		// Without one, the job is judged by the rules alone.
		if opinion, err := backend.Opinion(ctx, f.cluster.backend, job); err == nil {
			opinions[job.Base] = opinion
		}
	}
	return opinions
}

func unseen(what string, err error) rules.Unseen {
	if errors.Is(err, errors.ErrUnsupported) {
		return rules.Unseen{What: what}
	}
	return rules.Unseen{What: what + " (" + err.Error() + ")"}
}

// List implements diagnose.Source.
func (f *facts) List(ctx context.Context, query backend.Query) ([]*model.Job, error) {
	jobs, err := f.cluster.list(ctx, query)
	return jobs, unlessIncomplete(err)
}

// Rows implements diagnose.Source.
func (f *facts) Rows(ctx context.Context, query backend.Query) ([]*model.Job, error) {
	out := f.cluster.newListing()
	if err := f.cluster.poll(ctx, query, out); err != nil {
		return nil, err
	}
	splits{}.apply(ctx, f.cluster.taskSource(), out, &budget{})
	causes{}.explain(out.Jobs)
	return out.Jobs, nil
}

// AddCauses implements diagnose.Source.
func (f *facts) AddCauses(ctx context.Context, rows, wanted []*model.Job) {
	f.cluster.causes.of(ctx, f.cluster.causeSource(), wanted, nil).explain(rows)
}

// Ended implements diagnose.Source.
func (f *facts) Ended(ctx context.Context, query backend.Query) ([]*model.Job, error) {
	jobs, err := f.cluster.ended(ctx, query)
	return jobs, unlessIncomplete(err)
}
