package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

// targetNames are the hosts given with -H, which may be names from the config file, or else all the clusters that it
// names. The empty name is this machine.
func (s *session) targetNames() []string {
	switch {
	case len(s.hosts) > 0:
		return s.hosts
	case len(s.config.Clusters) > 0 && !s.options.Demo:
		return slices.Sorted(maps.Keys(s.config.Clusters))
	}
	return []string{""}
}

func (s *session) targets() []scheduler.Target {
	var targets []scheduler.Target
	names := s.targetNames()
	for i, name := range names {
		if !slices.Contains(names[:i], name) {
			targets = append(targets, s.target(name))
		}
	}
	return targets
}

func (s *session) target(name string) scheduler.Target {
	cluster, configured := s.config.Clusters[name]
	if !configured {
		cluster.Host = name
	}
	kind, _ := model.ParseScheduler(cmp.Or(s.schedulerName, cluster.Scheduler)) // load has checked both
	return scheduler.Target{Name: name, Host: cluster.Host, Scheduler: kind, Setup: cluster.Setup, Extra: cluster.Extra}
}

// open sets the fleet up. It reaches no cluster yet.
func (s *session) open(prompter scheduler.Prompter) error {
	if s.fleet != nil {
		return nil // a second fleet would log in again
	}
	options := s.options
	options.Targets = s.targets()
	options.Invocation = s.invocation()
	options.Version = buildVersion()
	options.Prompter = prompter
	options.WarningsOff = s.config.WarningsOff()
	options.ReadOnly = s.config.ReadOnly
	options.Cache = s.config.Cache
	options.Timeout = s.config.CommandTimeout.Value()
	options.SavedScheduler, _ = model.ParseScheduler(s.schedulerName) // load has checked it
	if s.from == stdinName {
		options.Saved = s.stdin
		options.SavedName = "stdin"
	} else if s.from != "" {
		saved, err := os.Open(s.from)
		if err != nil {
			return err
		}
		options.Saved = saved
		options.SavedName = filepath.Base(s.from)
	}
	if s.debugLog != "" {
		log, err := os.OpenFile(s.debugLog, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return fmt.Errorf("--debug-log: %w", err)
		}
		options.DebugLog = log
	}
	s.fleet = scheduler.Open(options)
	return nil
}

func (s *session) close() {
	if s.fleet != nil {
		s.fleet.Close()
	}
}

// clusters opens and reaches the clusters, for a plain command.
func (s *session) clusters(ctx context.Context) ([]*scheduler.Cluster, []scheduler.Failure) {
	if err := s.open(s.commandPrompter()); err != nil {
		return nil, []scheduler.Failure{{Err: err}}
	}
	return s.fleet.Clusters(ctx)
}

// answers is what the clusters had to say to one question.
type answers[T any] struct {
	records  []T
	failures []scheduler.Failure
	reached  int                  // the number of clusters that were asked
	tables   listing.TableContext // for laying the records out
}

// gather asks every cluster that can be reached.
func gather[T any](ctx context.Context, s *session, ask func(*scheduler.Cluster) ([]T, error)) answers[T] {
	clusters, unreached := s.clusters(ctx)
	return gatherFrom(s, clusters, unreached, ask)
}

func gatherFrom[T any](
	s *session, clusters []*scheduler.Cluster, unreached []scheduler.Failure, ask func(*scheduler.Cluster) ([]T, error),
) answers[T] {
	records, failures := scheduler.Gather(clusters, ask)
	asOf := map[string]model.Time{}
	for _, cluster := range clusters {
		asOf[cluster.Name] = cluster.AsOf()
	}
	return answers[T]{
		records:  records,
		failures: slices.Concat(unreached, failures),
		reached:  len(clusters),
		tables: listing.TableContext{
			Now:          time.Now(),
			AsOf:         asOf,
			Chosen:       s.config.Columns,
			ShowRules:    s.width() > 0,
			ShowUsers:    s.scope.All || s.from != "",
			ShowClusters: len(clusters)+len(unreached) > 1,
		},
	}
}

// jobs lists the queue of every cluster.
func (s *session) jobs(ctx context.Context) answers[*model.Job] {
	found := gather(ctx, s, func(cluster *scheduler.Cluster) ([]*model.Job, error) { return s.jobsOf(ctx, cluster) })
	found.records = scheduler.OneOfEach(found.records)
	return found
}

func (s *session) jobsOf(ctx context.Context, cluster *scheduler.Cluster) ([]*model.Job, error) {
	cluster.AskForAccounts(s.needsAccounts)
	cluster.AskForCauses(!s.skipsCauses)
	jobs, warning, err := cluster.Jobs(ctx, s.scope)
	if err == nil || errors.Is(err, scheduler.ErrIncomplete) {
		s.noteHidden(ctx, cluster, model.OthersJobs)
	}
	if warning != "" {
		s.warn(cluster.Name + ": " + warning)
	}
	return jobs, err
}
