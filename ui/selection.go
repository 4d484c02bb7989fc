package ui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
)

// selection is the jobs that a command is to act on or wait for: those with the ids, or those that the filter matches.
type selection struct {
	ids     []string
	filter  string
	patient bool // an id may be that of a job that has only just ended
}

func (sel *selection) addFlags(command *cobra.Command) {
	command.Flags().StringVar(&sel.filter, "filter", "", "take the jobs that match `FILTER`, in place of ids")
}

func (sel selection) byFilter() bool { return strings.TrimSpace(sel.filter) != "" }

// selectedJobs returns the jobs that it is sure of, even along with an error about other ids.
func (s *session) selectedJobs(ctx context.Context, sel selection) ([]*model.Job, error) {
	byID := len(sel.ids) > 0
	if byID == sel.byFilter() {
		return nil, usage(errors.New("give either the ids of jobs or --filter"))
	}
	if sel.byFilter() {
		jobs, _, err := s.liveJobsMatching(ctx, sel.filter)
		return jobs, err
	}
	if err := s.open(s.terminalPrompter()); err != nil {
		return nil, err
	}
	if sel.patient {
		return s.fleet.FindPatiently(ctx, sel.ids)
	}
	return s.fleet.Find(ctx, sel.ids)
}

// liveJobsMatching gives each part of an array by itself, so that the parts that do not match are left alone.
// It also returns the filter as it picked them.
func (s *session) liveJobsMatching(ctx context.Context, text string) ([]*model.Job, *listing.Filter, error) {
	filter, err := s.filter([]string{text})
	if err != nil {
		return nil, nil, err
	}
	queue := s.jobs(ctx)
	if len(queue.failures) > 0 {
		return nil, nil, s.failed(queue.failures)
	}
	if err := s.confirmFilter(ctx, &filter, queue.records); err != nil {
		return nil, nil, err
	}
	matched := filter.Apply(slices.Clone(queue.records))
	jobs := slices.DeleteFunc(matched, func(job *model.Job) bool { return !job.Live() })
	if len(jobs) == 0 {
		return nil, nil, s.noMatch(ctx, text, &filter, queue.records)
	}
	return listing.NewIndex(jobs).Jobs, &filter, nil
}

// noMatch is the error for a --filter that picks none of the jobs that were listed.
func (s *session) noMatch(ctx context.Context, text string, filter *listing.Filter, listed []*model.Job) error {
	list := s.fleet.Suggest(append([]string{"list"}, s.scopeFlags()...)...)
	none := fmt.Errorf("no job in the queue matches %q; %s shows what is there", text, list)
	return errors.Join(none, s.explainEmpty(s.misses(ctx, filter, listed)))
}

// oneJob finds the job that is named or, with no id, the only one in saved output.
func (s *session) oneJob(ctx context.Context, args []string) (*model.Job, error) {
	if len(args) == 0 {
		return s.onlySavedJob(ctx)
	}
	jobs, err := s.selectedJobs(ctx, selection{ids: args})
	if err != nil {
		return nil, err
	}
	return jobs[0], nil
}

func (s *session) onlySavedJob(ctx context.Context) (*model.Job, error) {
	if s.from == "" {
		return nil, usage(fmt.Errorf("give the id of a job; %s shows them", s.invocation().Suggest("list")))
	}
	return s.onlyJobOf(s.jobs(ctx))
}

func (s *session) onlyJobOf(saved answers[*model.Job]) (*model.Job, error) {
	if len(saved.failures) > 0 {
		return nil, s.failed(saved.failures)
	}
	if count := len(saved.records); count != 1 {
		return nil, usage(fmt.Errorf("%s holds %s, so give the id of one", s.from, model.Plural(count, "job")))
	}
	return saved.records[0], nil
}
