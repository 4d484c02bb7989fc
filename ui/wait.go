package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

// maxJobsBlamed is how many of the jobs that did not complete are named.
const maxJobsBlamed = 20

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
		Long: "Wait for jobs to end. " +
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
	err := s.wait(ctx, flags.selection, until)
	if err != nil && errors.Is(context.Cause(ctx), errTimedOut) {
		cause := fmt.Errorf("timed out after %s; nothing was cancelled", &flags.timeout)
		return exitError{code: exitTimedOut, cause: cause}
	}
	return err
}

func (s *session) wait(ctx context.Context, sel selection, until scheduler.Until) error {
	jobs, err := s.selectedJobs(ctx, sel)
	if err != nil {
		return err
	}
	parts, err := s.fleet.Wait(ctx, jobs, until, s.config.Interval.Value(), s.waitReporter())
	s.setStatusLine("")
	if err != nil {
		return err
	}
	var counts model.Counts
	for _, part := range parts {
		counts.Add(part)
	}
	return cmp.Or(s.print([]string{counts.String()}), blameIncomplete(parts))
}

// waitReporter keeps the status line up to date, and tells of each outage once.
func (s *session) waitReporter() func(scheduler.Progress) {
	start := time.Now()
	toldOutage := ""
	return func(progress scheduler.Progress) {
		if progress.Err == nil {
			toldOutage = ""
		} else if outage := progress.Err.Error(); outage != toldOutage {
			toldOutage = outage
			s.setStatusLine("")
			s.warn("still waiting, though " + outage)
		}
		s.setStatusLine(progress.Counts.String() + " after " + model.Span(time.Since(start)))
	}
}

// setStatusLine overwrites the last line of stderr, if that is a terminal.
func (s *session) setStatusLine(text string) {
	if isTerminal(s.stderr) {
		_, _ = fmt.Fprint(s.stderr, "\r"+ansi.EraseLineRight+text)
	}
}

// blameIncomplete names the parts that are errored, or ended without completing. It is nil if there are none.
func blameIncomplete(parts []*model.Job) error {
	var blamed []error
	for _, part := range listing.Sorted(parts) {
		endedBadly := !part.Live() && part.State != model.Completed
		if part.State != model.Errored && !endedBadly {
			continue
		}
		line := listing.Title(part) + " " + part.State.String()
		if part.Why != "" {
			line += ": " + part.Why
		}
		blamed = append(blamed, errors.New(line))
		if len(blamed) == maxJobsBlamed {
			break
		}
	}
	if len(blamed) == 0 {
		return nil
	}
	return exitError{code: exitIncomplete, cause: errors.Join(blamed...)}
}
