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

var errTimedOut = errors.New("timed out")

func (s *session) waitCommand() *cobra.Command {
	sel := selection{patient: true}
	var timeout span
	var untilName string
	command := &cobra.Command{
		Use: "wait ID... | --filter FILTER", Short: "Wait for jobs to end", ValidArgsFunction: s.completeIDs,
		Long: "Wait for jobs to end. The exit code is 0 if all completed, 3 if one did not or is errored, and 4 on a timeout.",
	}
	command.RunE = s.run(func(ctx context.Context, ids []string) error {
		until, ok := map[string]scheduler.Until{"ended": scheduler.UntilEnded, "running": scheduler.UntilRunning}[strings.ToLower(untilName)]
		if !ok || s.from != "" {
			return usage(errors.New("wait needs a live cluster, and --until takes ended or running"))
		}
		if timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(timeout), errTimedOut)
			defer cancel()
		}
		err := s.wait(ctx, ids, sel, until)
		if err != nil && errors.Is(context.Cause(ctx), errTimedOut) {
			return exit{exitTimedOut, fmt.Errorf("timed out after %s; nothing was cancelled", &timeout)}
		}
		return err
	})
	sel.addFilter(command)
	command.Flags().Var(&timeout, "timeout", "give up after this long, such as 2h")
	command.Flags().StringVar(&untilName, "until", "ended", "wait until the jobs are `STATE`: ended or running")
	return command
}

func (s *session) wait(ctx context.Context, ids []string, sel selection, until scheduler.Until) error {
	jobs, err := s.choose(ctx, ids, sel)
	if err != nil {
		return err
	}
	start, outage := time.Now(), ""
	redraw := func(text string) {
		if isTerminal(s.stderr) {
			_, _ = fmt.Fprint(s.stderr, "\r"+ansi.EraseLineRight+text)
		}
	}
	parts, err := s.fleet.Wait(ctx, jobs, until, s.config.Interval.Value(), func(p scheduler.Progress) {
		if p.Err == nil {
			outage = ""
		} else if p.Err.Error() != outage {
			outage = p.Err.Error()
			redraw("")
			s.say("hpcq: still waiting, though " + outage)
		}
		redraw(fmt.Sprintf("%s after %s", p.Counts.String(), model.Span(time.Since(start))))
	})
	if redraw(""); err != nil {
		return err
	}
	var counts model.Counts
	var bad []error
	for _, part := range listing.Sorted(parts) {
		counts.Add(part)
		if part.State == model.Errored || !part.Live() && part.State != model.Completed {
			bad = append(bad, errors.New(strings.TrimSuffix(fmt.Sprintf("%s %s: %s", listing.Title(part), part.State, part.Why), ": ")))
		}
	}
	if len(bad) > 0 {
		err = exit{exitIncomplete, errors.Join(bad[:min(len(bad), 20)]...)}
	}
	return cmp.Or(s.print([]string{counts.String()}), err)
}
