package ui

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
)

const maxForecastsShown = 5

func (s *session) editCommand() *cobra.Command {
	var flags actionFlags
	var to model.Amendment
	command := &cobra.Command{
		Use:               "edit ID... | --filter FILTER",
		Short:             scheduler.WordsOf(model.Edit).Summary,
		ValidArgsFunction: s.completeIDs,
		RunE: s.run(func(ctx context.Context, ids []string) error {
			flags.ids = ids
			return s.edit(ctx, to, flags)
		}),
	}
	flags.addFlags(command)
	addAmendmentFlags(command, &to)
	return command
}

func (s *session) edit(ctx context.Context, to model.Amendment, flags actionFlags) error {
	if to.IsZero() {
		return usage(errors.New(
			"say what to change, with --time, --mem, --cpus, --gpus, --to-queue, --qos or --account"))
	}
	choices, notFound := s.choose(ctx, flags.selection)
	if len(choices) == 0 {
		return notFound
	}
	proposal, forecasts, err := s.fleet.PrepareEdits(ctx, choices).Propose(to)
	for _, line := range scheduler.DescribeForecasts(forecasts, maxForecastsShown) {
		s.say(line)
	}
	words := scheduler.WordsOf(model.Edit)
	leftOut := []error{notFound}
	for _, excluded := range proposal.Excluded {
		// A filter may well match jobs that have started.
		if !flags.byFilter() || len(forecasts) == 0 || excluded.Job.State.Waiting() {
			leftOut = append(leftOut, fmt.Errorf("%s not %s: %w", excluded.Job.ID, words.Done, excluded.Err))
		}
	}
	return s.carryOut(ctx, request{verb: words.Verb, proposal: proposal, refusal: err, leftOut: leftOut}, flags)
}
