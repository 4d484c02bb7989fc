package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

const (
	maxJobsBlamed = 20  // how many of the jobs that did not complete are named
	maxTitleWidth = 200 // the id of a sparse range can run to pages
)

var errTimedOut = errors.New("timed out")

var untilByName = map[string]scheduler.Until{"ended": scheduler.UntilEnded, "running": scheduler.UntilRunning}

type waitFlags struct {
	selection
	timeout timeFlag
	until   string
}

func (s *session) waitCommand() *cobra.Command {
	flags := waitFlags{selection: selection{patient: true}}
	command := &cobra.Command{
		Use:   "wait ID... | --filter FILTER",
		Short: "Wait for jobs to end",
		Long: "Wait for jobs to end.\n\n" +
			"The exit code is 0 if all completed, 3 if one did not or is errored, and 4 on a timeout.",
		ValidArgsFunction: s.completeIDs,
		RunE: s.run(func(ctx context.Context, ids []string) error {
			flags.ids = ids
			return s.waitWithin(ctx, flags)
		}),
	}
	flags.addFlags(command)
	command.Flags().Var(&flags.timeout, "timeout", "give up after this long, such as 2h")
	command.Flags().StringVar(&flags.until, "until", "ended", "wait until the jobs are `STATE`: ended or running")
	return command
}

// waitWithin waits no longer than the flags allow.
func (s *session) waitWithin(ctx context.Context, flags waitFlags) error {
	until, known := untilByName[strings.ToLower(flags.until)]
	if !known || s.from != "" {
		return usage(errors.New("wait needs a live cluster, and --until takes ended or running"))
	}
	if flags.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(flags.timeout), errTimedOut)
		defer cancel()
	}
	parts, err := s.wait(ctx, flags.selection, until)
	s.setStatusLine("")
	var counts model.Counts
	for _, part := range parts {
		counts.Add(part)
	}
	switch {
	case err == nil:
		return cmp.Or(s.print([]string{counts.String()}), blameIncomplete(parts))
	case !errors.Is(context.Cause(ctx), errTimedOut):
		return err
	}
	message := fmt.Sprintf("timed out after %s; nothing was cancelled", &flags.timeout)
	if len(parts) > 0 {
		message += "; last seen: " + counts.String()
	}
	return exitError{code: exitTimedOut, cause: errors.New(message)}
}

// wait returns the parts of the jobs as last known, also with an error.
func (s *session) wait(ctx context.Context, sel selection, until scheduler.Until) ([]*model.Job, error) {
	if sel.byFilter() && len(sel.ids) == 0 {
		return s.waitMatching(ctx, sel.filter, until)
	}
	jobs, err := s.selectedJobs(ctx, sel)
	if err != nil {
		return nil, err
	}
	return s.fleet.Wait(ctx, jobs, until, s.config.Interval.Value(), s.waitReporter())
}

func (s *session) waitMatching(ctx context.Context, text string, until scheduler.Until) ([]*model.Job, error) {
	filter, err := s.filter([]string{text})
	if err != nil {
		return nil, err
	}
	queue := s.jobs(ctx)
	if len(queue.failures) > 0 {
		return nil, s.failed(queue.failures)
	}
	if err := filter.Confirm(queue.records, s.newNameFinder(ctx).names); err != nil {
		return nil, err
	}
	matching := scheduler.Matching{Queue: queue.records, Scope: s.scope, Pick: filter.Apply}
	parts, err := s.fleet.WaitMatching(ctx, matching, until, s.config.Interval.Value(), s.waitReporter())
	if err == nil && len(parts) == 0 {
		return nil, s.noMatch(ctx, text, &filter, queue.records)
	}
	return parts, err
}

// waitReporter keeps the status line up to date, and tells of each outage once.
func (s *session) waitReporter() func(scheduler.Progress) {
	start := time.Now()
	toldOutage := ""
	return func(progress scheduler.Progress) {
		if progress.Caveat != "" {
			s.warn(progress.Caveat)
		}
		if progress.Err == nil {
			toldOutage = ""
		} else if outage := progress.Err.Error(); outage != toldOutage {
			toldOutage = outage
			s.warn("still waiting, though " + outage)
		}
		s.setStatusLine(progress.Counts.String() + " after " + model.Span(time.Since(start)))
	}
}

// blameIncomplete names the parts that are errored, or ended without completing. It is nil if there are none.
func blameIncomplete(parts []*model.Job) error {
	incomplete := slices.DeleteFunc(slices.Clone(parts), func(part *model.Job) bool {
		return part.State == model.Completed || part.Live() && part.State != model.Errored
	})
	if len(incomplete) == 0 {
		return nil
	}
	var blamed []error
	for _, part := range listing.Sorted(incomplete)[:min(len(incomplete), maxJobsBlamed)] {
		line := ansi.Truncate(listing.Title(part), maxTitleWidth, "...") + " " + part.State.String()
		if part.Why != "" {
			line += ": " + part.Why
		}
		blamed = append(blamed, errors.New(line))
	}
	if unnamed := len(incomplete) - len(blamed); unnamed > 0 {
		blamed = append(blamed, fmt.Errorf("and %d more", unnamed))
	}
	return exitError{code: exitIncomplete, cause: errors.Join(blamed...)}
}
