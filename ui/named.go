package ui

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

const (
	maxJobsOfName = 10
	// A name is looked for among the jobs that ended in this many days.
	daysOfNames = 7
)

// jobsByIDOrName gives each job once, those with the ids first.
// It returns the jobs that it is sure of, even along with an error about others.
func (s *session) jobsByIDOrName(ctx context.Context, args []string) ([]*model.Job, error) {
	var ids, patterns []string
	for _, arg := range args {
		if listing.IsID(arg) {
			ids = append(ids, arg)
		} else {
			patterns = append(patterns, listing.NamePattern(arg))
		}
	}
	clusters, unreached := s.clusters(ctx)
	if len(clusters) == 0 {
		return nil, joinFailures(unreached)
	}
	var byID, byName []*model.Job
	var idErr, nameErr error
	if len(ids) > 0 {
		byID, idErr = s.fleet.Find(ctx, ids)
	}
	if len(patterns) > 0 {
		byName, nameErr = s.jobsNamed(ctx, clusters, unreached, patterns)
	}
	var jobs []*model.Job
	taken := map[model.Key]bool{}
	for _, job := range slices.Concat(byID, byName) {
		if !taken[job.Key()] {
			jobs = append(jobs, job)
		}
		taken[job.Key()] = true
	}
	return jobs, errors.Join(idErr, nameErr)
}

func joinFailures(failures []scheduler.Failure) error {
	errs := make([]error, len(failures))
	for i, failure := range failures {
		errs[i] = failure
	}
	return errors.Join(errs...)
}

func (s *session) jobsNamed(
	ctx context.Context, clusters []*scheduler.Cluster, unreached []scheduler.Failure, patterns []string,
) ([]*model.Job, error) {
	listed := gatherFrom(s, clusters, unreached, func(cluster *scheduler.Cluster) ([]*model.Job, error) {
		return s.liveAndLately(ctx, cluster)
	})
	errs := []error{joinFailures(listed.failures)}
	index := listing.NewIndex(scheduler.OneOfEach(listed.records))
	var jobs []*model.Job
	for _, pattern := range patterns {
		meant, others := index.Named(pattern)
		if len(meant) == 0 && len(listed.failures) == 0 {
			errs = append(errs, s.noJobNamed(pattern, index.Jobs))
		}
		taken := meant[:min(len(meant), maxJobsOfName)]
		if leftOut := others + len(meant) - len(taken); leftOut > 0 {
			s.warn(fmt.Sprintf("left out %s named %q; %s", model.Plural(leftOut, "earlier job"), pattern,
				s.whereToSeeNamed(pattern)))
		}
		jobs = append(jobs, taken...)
	}
	return jobs, errors.Join(errs...)
}

// liveAndLately is the queue, and the records of what has left it lately.
func (s *session) liveAndLately(ctx context.Context, cluster *scheduler.Cluster) ([]*model.Job, error) {
	queue, err := s.jobsOf(ctx, cluster)
	if err != nil || cluster.Origin == scheduler.Saved {
		return queue, err
	}
	lately := scheduler.Period{From: cluster.Now() - model.Time(daysOfNames*day.Seconds())}
	records, err := cluster.HistoryIn(ctx, s.scope, lately)
	if errors.Is(err, scheduler.ErrNoHistory) {
		return queue, nil
	}
	listed := map[model.Key]bool{}
	for _, job := range queue {
		listed[job.Key()] = true
	}
	return append(queue, slices.DeleteFunc(records, func(job *model.Job) bool { return listed[job.Key()] })...), err
}

func (s *session) noJobNamed(pattern string, jobs []*model.Job) error {
	text := fmt.Sprintf("there is no job named %q", pattern)
	if s.from == "" {
		text += fmt.Sprintf(" in the queue, or among those that ended in the last %d days", daysOfNames)
	}
	if meant := listing.MeantByName(pattern, jobs); meant != "" {
		return fmt.Errorf("%s; did you mean %q?", text, meant)
	}
	return fmt.Errorf("%s; %s", text, s.whereToSeeNamed("*"))
}

func (s *session) whereToSeeNamed(pattern string) string {
	filter := []string{listing.NameWord(pattern)}
	if pattern == "*" {
		filter = nil
	}
	list := s.fleet.Suggest(slices.Concat([]string{"list"}, filter, s.scopeFlags())...)
	if s.from != "" {
		return "for the ids, run " + list
	}
	since := []string{"--since", fmt.Sprintf("%dd", daysOfNames)}
	history := s.fleet.Suggest(slices.Concat([]string{"history"}, filter, since, s.scopeFlags())...)
	return "for the ids, run " + history + " or " + list
}
