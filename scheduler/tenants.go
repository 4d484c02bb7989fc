package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hpcq/internal/pick"
	"hpcq/parse/model"
	"hpcq/scheduler/internal/backend"
)

// tenants is what runs on some nodes.
type tenants struct {
	jobs   []*model.Job
	unseen error // why there may be more
}

func (c *Cluster) tenantsOf(ctx context.Context, nodes []string) tenants {
	all, err := c.list(ctx, backend.Query{})
	if err == nil {
		if hidden := c.Hidden(ctx, model.OthersJobs, Scope{All: true}); hidden.Any() {
			err = errors.New(hidden.siteHides() + " other users' jobs")
		}
	}
	placed, unplaced := c.keysOn(ctx, nodes)
	t := tenants{unseen: cmp.Or(err, unplaced)}
	chosen := map[string]bool{}
	for _, node := range nodes {
		chosen[shortHost(node)] = true
	}
	isChosen := func(host string) bool { return chosen[shortHost(host)] }
	for _, job := range only(all, isActive) {
		if placed[model.Key{Base: job.Base, Task: job.Task}] || slices.ContainsFunc(job.Hosts.Names(), isChosen) {
			t.jobs = append(t.jobs, job)
		}
	}
	return t
}

// keysOn is empty where the listing of jobs already names all their hosts.
func (c *Cluster) keysOn(ctx context.Context, nodes []string) (map[model.Key]bool, error) {
	lister, isNeeded := c.backend.(backend.HostJobLister)
	if !isNeeded {
		return nil, nil
	}
	ofHosts, err := lister.JobsOfHosts(ctx)
	keys := map[model.Key]bool{}
	for _, node := range nodes {
		for _, key := range ofHosts[node] {
			keys[key] = true
		}
	}
	return keys, err
}

// describe says what runs on so many nodes, and when they would be empty.
func (t tenants) describe(nodes string, count int, now time.Time) string {
	pronoun := pick.If(count == 1, "it", "they")
	left, err := t.longestLeft()
	switch {
	case len(t.jobs) == 0 && err == nil:
		return "Nothing runs on " + nodes + "."
	case len(t.jobs) == 0:
		return fmt.Sprintf("What runs on %s, and when %s would be empty, is unknown: %v.", nodes, pronoun, err)
	case err != nil:
		return fmt.Sprintf("On %s, %s. When %s would be empty is unknown: %v.", nodes, t.doings(), pronoun, err)
	}
	at := model.Moment(model.TimeOf(now.Add(left)), now)
	const format = "On %s, %s. By the time limits %s would be empty by %s, in %s."
	return fmt.Sprintf(format, nodes, t.doings(), pronoun, at, model.Span(left))
}

// doings reads "7 jobs of alice may run to the end, and 1 job of bob is suspended".
func (t tenants) doings() string {
	var clauses []string
	running := only(t.jobs, func(job *model.Job) bool { return job.State != model.Suspended })
	if len(running) > 0 {
		clauses = append(clauses, tasksOfUsers(running)+" may run to the end")
	}
	suspended := only(t.jobs, func(job *model.Job) bool { return job.State == model.Suspended })
	if len(suspended) > 0 {
		verb := pick.If(CountTasks(suspended) == 1, " is", " are")
		clauses = append(clauses, tasksOfUsers(suspended)+verb+" suspended")
	}
	return strings.Join(clauses, ", and ")
}

func tasksOfUsers(jobs []*model.Job) string {
	var users []string
	for _, job := range jobs {
		users = append(users, job.User)
	}
	users = slices.Compact(slices.Sorted(slices.Values(users)))
	return model.Plural(CountTasks(jobs), "job") + " of " + model.Abridge(users, 3)
}

func (t tenants) longestLeft() (time.Duration, error) {
	var longest time.Duration
	for _, job := range t.jobs {
		limit, hasLimit := job.Limit.Get()
		switch {
		case job.State == model.Suspended:
			return 0, fmt.Errorf("job %s is suspended", job.ID)
		case job.Unlimited:
			return 0, fmt.Errorf("job %s has no time limit", job.ID)
		case !hasLimit:
			return 0, fmt.Errorf("job %s shows no time limit", job.ID)
		}
		longest = max(longest, limit-job.Elapsed.Or(0))
	}
	return longest, t.unseen
}

// markSuspended keeps a node with a suspended job from passing for empty, since PBS does not list that job there.
func markSuspended(nodes []model.Node, jobs []*model.Job) {
	occupied := map[string]bool{}
	for _, job := range jobs {
		if job.State != model.Suspended {
			continue
		}
		for _, name := range job.Places() {
			occupied[shortHost(name)] = true
		}
	}
	for i := range nodes {
		nodes[i].SaysOccupied = nodes[i].SaysOccupied || occupied[shortHost(nodes[i].Name)]
	}
}
