package ui

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/scheduler"
	"hpcq/ui/internal/listing"
)

// actionFlags are those of every command that changes jobs.
type actionFlags struct {
	selection
	yes        bool
	dryRun     bool
	dependents bool
}

func (f *actionFlags) addFlags(command *cobra.Command) {
	f.selection.addFlags(command)
	f.addConsentFlags(command)
}

func (f *actionFlags) addConsentFlags(command *cobra.Command) {
	command.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "print the commands, and run none")
}

// asksAbout reports whether the plan needs a yes that has not been given.
func (f *actionFlags) asksAbout(plan *scheduler.Plan) bool {
	return !f.yes && (f.byFilter() || !plan.Routine())
}

func (s *session) actionCommand(action model.Action) *cobra.Command {
	var flags actionFlags
	words := scheduler.WordsOf(action)
	command := &cobra.Command{
		Use:               words.Verb + " ID... | --filter FILTER",
		Short:             words.Summary,
		ValidArgsFunction: s.completeIDs,
		RunE: s.run(func(ctx context.Context, ids []string) error {
			flags.ids = ids
			return s.act(ctx, action, flags)
		}),
	}
	flags.addFlags(command)
	if action == model.Cancel {
		command.Flags().BoolVar(&flags.dependents, "dependents", false, "also cancel the jobs that wait for these")
	}
	return command
}

func (s *session) act(ctx context.Context, action model.Action, flags actionFlags) error {
	choices, notFound := s.choose(ctx, flags.selection)
	if len(choices) == 0 {
		return notFound
	}
	proposal, err := s.fleet.Propose(model.Change{Action: action}, choices)
	// Ids that go out with no question mean those jobs in any state. Otherwise the user goes by a state.
	if flags.byFilter() || flags.asksAbout(proposal.Plan) {
		proposal, err = s.fleet.Propose(model.Change{Action: action, OnlyWaiting: true}, choices)
	}

	words := scheduler.WordsOf(action)
	if err == nil && words.Warning != "" && flags.asksAbout(proposal.Plan) && !flags.dryRun {
		s.say(words.Warning)
	}
	leftOut := []error{notFound}
	// A filter may well match more than the action suits, so only the jobs that were singled out are spoken of.
	if singledOut := !flags.byFilter() || len(choices) == 1; singledOut {
		for _, excluded := range proposal.Excluded {
			leftOut = append(leftOut, fmt.Errorf("%s not %s: %w", excluded.Job.ID, words.Done, excluded.Err))
		}
	} else if len(proposal.Excluded) == len(choices) {
		return errors.New("none of the jobs that match can be " + words.Done)
	}
	return s.carryOut(ctx, request{verb: words.Verb, proposal: proposal, refusal: err, leftOut: leftOut}, flags)
}

// choose returns the choices that it is sure of, even along with an error about other ids.
func (s *session) choose(ctx context.Context, sel selection) ([]scheduler.Choice, error) {
	ctx = scheduler.InOneLook(ctx)
	if sel.byFilter() && len(sel.ids) == 0 {
		return s.chooseMatching(ctx, sel.filter)
	}
	jobs, notFound := s.selectedJobs(ctx, sel)
	if len(jobs) == 0 {
		return nil, notFound
	}
	choices, err := s.fleet.Choose(ctx, jobs)
	return choices, errors.Join(notFound, err)
}

func (s *session) chooseMatching(ctx context.Context, text string) ([]scheduler.Choice, error) {
	jobs, filter, err := s.liveJobsMatching(ctx, text)
	if err != nil {
		return nil, err
	}
	choices, err := s.fleet.Choose(ctx, jobs)
	listing.BindTo(filter, choices)
	return choices, err
}
