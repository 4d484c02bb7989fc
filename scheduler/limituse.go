package scheduler

import (
	"context"
	"maps"
	"slices"

	"hpcq/parse/model"
	"hpcq/parse/rules"
	"hpcq/scheduler/internal/backend"
)

// withUse counts from a listing the use that the scheduler does not tell, and notes in the audit if it cannot.
func (c *Cluster) withUse(ctx context.Context, audit *rules.Audit) model.Allowances {
	var found model.Allowances
	headcount, err := c.headcountFor(ctx, audit.Lines)
	switch {
	case err != nil:
		audit.Unseen = append(audit.Unseen, unseen("the use of some limits", err))
	case headcount.hidden.Any():
		what := "the use by other users' jobs, which " + headcount.hidden.siteHides()
		audit.Unseen = append(audit.Unseen, rules.Unseen{What: what})
		found.Private = []model.Subject{model.OthersJobs}
	}
	for _, line := range audit.Lines {
		if line.Tally == nil || err != nil {
			found.List = append(found.List, line.Allowance)
		} else {
			found.List = append(found.List, headcount.count(line)...)
		}
	}
	return found
}

// headcount is the jobs that count against some limits.
type headcount struct {
	entries []rules.Entry
	byUser  map[string][]rules.Entry
	user    string // whose jobs are all there, even if it is partial
	hidden  Hidden // from it
}

// headcountFor lists one user's jobs if those are all that the lines count, and none if they count none.
func (c *Cluster) headcountFor(ctx context.Context, lines []rules.AuditLine) (headcount, error) {
	whose := map[string]bool{}
	for _, line := range lines {
		if line.Tally != nil {
			whose[line.User] = true
		}
	}
	found := headcount{user: c.User, byUser: map[string][]rules.Entry{}}
	if len(whose) == 0 {
		return found, nil
	}
	var query backend.Query
	if len(whose) == 1 {
		query.User = slices.Collect(maps.Keys(whose))[0]
	}
	var err error
	found.entries, err = c.facts().Entries(ctx, query)
	var jobs []*model.Job
	for _, entry := range found.entries {
		jobs = append(jobs, entry.Job)
		found.byUser[entry.Job.User] = append(found.byUser[entry.Job.User], entry)
	}
	if err == nil {
		c.noteShown(model.OthersJobs, jobs)
		found.hidden = c.Hidden(ctx, model.OthersJobs, Scope{All: true, User: query.User})
	}
	return found, err
}

// count gives a limit for each user once, and again for each who uses some of it.
func (c headcount) count(line rules.AuditLine) []model.Allowance {
	counted := []model.Allowance{line.Allowance}
	isForEach := line.Per == model.PerUser && line.User == ""
	switch {
	case isForEach:
		for _, user := range slices.Sorted(maps.Keys(c.byUser)) {
			own := line.Allowance
			own.User, own.Jobs.Users = user, []string{user}
			own.Used = useOf(line, c.byUser[user])
			if own.Used.Or(0) > 0 && !slices.Contains(line.Tally.NotOf, user) {
				counted = append(counted, own)
			}
		}
	case c.hidden.Any() && line.User != c.user:
	case line.User != "":
		counted[0].Used = useOf(line, c.byUser[line.User])
	default:
		counted[0].Used = useOf(line, c.entries)
	}
	return counted
}

// useOf is unknown if some job that counts does not tell what it asks for.
func useOf(line rules.AuditLine, entries []rules.Entry) model.Opt[int64] {
	tally := line.Tally
	countsJobs := line.Resource == model.RunningJobs || line.Resource == model.QueuedJobs
	arrays := map[string]bool{}
	var used int64
	for _, entry := range entries {
		job, waits := entry.Job, entry.Job.State.Waiting()
		counts := waits && tally.Waiting || job.State.Active() && tally.Started
		tasks := int64(job.Tasks.Or(1))
		switch {
		case !counts || !rules.Scope(line.Jobs).Has(job):
		case tally.ArrayIsOne:
			arrays[job.Base] = true
		case countsJobs:
			used += tasks
		case !waits:
			used += tasks * entry.Holds[line.Resource]
		case entry.Ask == nil:
			return model.Opt[int64]{}
		default:
			used += tasks * entry.Ask.Total(line.Resource)
		}
	}
	return model.Some(used + int64(len(arrays)))
}

// JobsNeeding lists everyone's jobs that hold some of a resource, such as a licence, or wait and ask for some.
func (c *Cluster) JobsNeeding(ctx context.Context, resource model.Resource) ([]*model.Job, error) {
	book, err := c.facts().Book(ctx, "")
	if err != nil {
		return nil, err
	}
	entries, err := c.facts().Entries(ctx, backend.Query{})
	// Only the site's rules say what a request's own words, and the defaults, come to.
	chargesIt := func(terms rules.Terms) bool { return terms.Ask.Total(resource) > 0 }
	asksForIt := map[*rules.Ask]bool{nil: false}
	var jobs []*model.Job
	for _, entry := range entries {
		if _, isKnown := asksForIt[entry.Ask]; !isKnown {
			asksForIt[entry.Ask] = slices.ContainsFunc(book.Terms(*entry.Ask), chargesIt)
		}
		holds := entry.Job.State.Active() && entry.Holds[resource] > 0
		if holds || entry.Job.State.Waiting() && asksForIt[entry.Ask] {
			jobs = append(jobs, entry.Job)
		}
	}
	return jobs, err
}
