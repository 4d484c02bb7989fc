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

// misses says which of the flags, and of the filter's words, left none of the jobs. It may ask the clusters for names,
// so it is only for a result that is empty although every cluster answered.
func (s *session) misses(ctx context.Context, filter *listing.Filter, jobs []*model.Job) []listing.Miss {
	finder := s.newNameFinder(ctx)
	var misses []listing.Miss
	if len(jobs) == 0 {
		misses = listing.MissedQueues(s.scope, finder.names)
	}
	if len(jobs) == 0 && s.scope.User != "" {
		users := []string{s.scope.User}
		misses = append(misses, listing.MissedValues(listing.UserQualifier, users, nil, finder.names)...)
	}
	if len(misses) > 0 {
		return misses // the filter had nothing to match
	}
	return append(filter.Misses(jobs, finder.names), partsByNumber(ctx, finder.clusters, filter, jobs)...)
}

// confirmFilter readies a filter for the jobs that were listed. It fails if a negation names nothing that exists.
func (s *session) confirmFilter(ctx context.Context, filter *listing.Filter, jobs []*model.Job) error {
	if len(jobs) == 0 {
		return nil // the clusters may not even have been reached
	}
	return filter.Confirm(jobs, s.newNameFinder(ctx).names)
}

// partsByNumber says which of the jobs have, as a task's $SLURM_JOB_ID, a number that the filter takes for an id.
func partsByNumber(
	ctx context.Context, clusters []*scheduler.Cluster, filter *listing.Filter, jobs []*model.Job,
) []listing.Miss {
	numbers := filter.UnmatchedNumbers(jobs)
	var misses []listing.Miss
	for _, cluster := range clusters {
		parts := cluster.PartsByNumber(ctx, numbers, jobs)
		for _, number := range numbers {
			if part := parts[number]; part != nil {
				misses = append(misses, listing.Miss{Qualifier: listing.IDQualifier, Value: number, PartID: part.ID})
			}
		}
	}
	return misses
}

// explainEmpty puts each miss on a line. It is nil if there are none.
func (s *session) explainEmpty(misses []listing.Miss) error {
	if listing.MissesWord(misses, s.typo.word) {
		return fmt.Errorf("%q is not a command, and matches no job as a filter; %s", s.typo.word, s.typo.advice())
	}
	scope := s.scope
	scope.All = scope.All || s.from != ""
	var errs []error
	for _, miss := range misses {
		errs = append(errs, errors.New(miss.Phrase(scope)))
	}
	return errors.Join(errs...)
}

// tellMisses says why a listing of jobs is empty, unless there simply are none.
func (s *session) tellMisses(ctx context.Context, filter *listing.Filter, jobs []*model.Job, f jobFormat) {
	misses := s.misses(ctx, filter, jobs)
	// A summary goes in a prompt, where having no such job is nothing to remark on.
	if f.summary && !slices.ContainsFunc(misses, listing.Miss.IsMistake) {
		return
	}
	if err := s.explainEmpty(misses); err != nil {
		s.complain(err)
	}
}

// checkScope is for an empty result. It says so if a flag names a queue or user that does not exist.
func (s *session) checkScope(ctx context.Context) {
	s.tellMisses(ctx, &listing.Filter{}, nil, jobFormat{})
}

func checkScopeOf[T any](ctx context.Context, s *session, got answers[T]) {
	if len(got.records)+len(got.failures) == 0 {
		s.checkScope(ctx)
	}
}

// mistakenScope fails if a flag names a queue or user that is not to be found. It is for answers that would look
// right all the same, such as the limits that bind anyone.
func (s *session) mistakenScope(ctx context.Context) error {
	finder := s.newNameFinder(ctx)
	for _, miss := range listing.MissedQueues(s.scope, finder.names) {
		if miss.Absent {
			return errors.New(miss.Phrase(s.scope))
		}
	}
	if s.scope.User == "" || s.from != "" {
		return nil
	}
	misses := listing.MissedValues(listing.UserQualifier, []string{s.scope.User}, nil, finder.names)
	if len(misses) == 0 {
		return nil
	}
	misses[0].Absent = true // they have neither a login nor a job
	return errors.New(misses[0].Phrase(s.scope))
}

// nameFinder asks the clusters what exists, once for each kind of name.
type nameFinder struct {
	ctx      context.Context
	clusters []*scheduler.Cluster
	narrowed bool // the flags may have left clusters out
	found    map[listing.Qualifier]listing.Names
}

func (s *session) newNameFinder(ctx context.Context) *nameFinder {
	clusters, _ := s.fleet.Clusters(ctx)
	finder := &nameFinder{
		ctx:      ctx,
		clusters: clusters,
		narrowed: s.options.Cluster != "" || s.schedulerName != "",
		found:    map[listing.Qualifier]listing.Names{},
	}
	if s.scope == (scheduler.Scope{All: true}) {
		finder.found[listing.UserQualifier] = listing.Names{} // the jobs have them all
	}
	return finder
}

// names is a listing.NameSource.
func (n *nameFinder) names(qualifier listing.Qualifier, value string) listing.Names {
	hasUser := func(cluster *scheduler.Cluster) bool { return cluster.HasUser(n.ctx, value) }
	if qualifier == listing.UserQualifier && slices.ContainsFunc(n.clusters, hasUser) {
		return listing.Names{Known: []string{value}}
	}
	if _, asked := n.found[qualifier]; !asked {
		n.found[qualifier] = n.ask(qualifier)
	}
	return n.found[qualifier]
}

func (n *nameFinder) ask(qualifier listing.Qualifier) listing.Names {
	switch qualifier {
	case listing.QueueQualifier:
		return n.gather(n.queuesOf)
	case listing.HostQualifier:
		return n.gather(n.hostsOf)
	case listing.UserQualifier:
		users, _ := scheduler.Gather(n.clusters, func(cluster *scheduler.Cluster) ([]string, error) {
			return n.inUse(cluster, listing.UserQualifier), nil
		})
		return listing.Names{Known: users}
	case listing.ClusterQualifier:
		var names []string
		for _, cluster := range n.clusters {
			names = append(names, cluster.Name)
		}
		return listing.Names{Known: listing.ClusterValues(names), Complete: !n.narrowed}
	}
	return listing.Names{}
}

func (n *nameFinder) gather(ask func(*scheduler.Cluster) ([]string, error)) listing.Names {
	names, failures := scheduler.Gather(n.clusters, ask)
	return listing.Names{Known: names, Complete: len(failures) == 0 && len(names) > 0}
}

func (n *nameFinder) queuesOf(cluster *scheduler.Cluster) ([]string, error) {
	queues, err := cluster.Queues(n.ctx)
	if cluster.Origin == scheduler.Saved {
		return n.inUse(cluster, listing.QueueQualifier), err
	}
	var names []string
	for _, queue := range queues {
		names = append(names, queue.Name)
	}
	return names, err
}

func (n *nameFinder) hostsOf(cluster *scheduler.Cluster) ([]string, error) {
	nodes, err := cluster.Nodes(n.ctx)
	var names []string
	for _, node := range nodes {
		names = append(names, node.Name)
	}
	return names, err
}

// inUse is only for suggestions, so it passes over a failure.
func (n *nameFinder) inUse(cluster *scheduler.Cluster, qualifier listing.Qualifier) []string {
	jobs, _, _ := cluster.Jobs(n.ctx, scheduler.Scope{All: true})
	return listing.ValuesInUse(qualifier, jobs)
}
