package ui

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
)

const completionTimeout = 3 * time.Second

func completeFlag(command *cobra.Command, name string, complete cobra.CompletionFunc) {
	_ = command.RegisterFlagCompletionFunc(name, complete) // it fails only for a flag that does not exist
}

// completeIDs offers the user's jobs to the shell.
func (s *session) completeIDs(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return idCompletions(command.Context(), s.jobsToOffer(command)), cobra.ShellCompDirectiveNoFileComp
}

// completeIDsAndNames offers names too, once something has been typed.
func (s *session) completeIDsAndNames(
	command *cobra.Command, _ []string, typed string,
) ([]string, cobra.ShellCompDirective) {
	jobs := s.jobsToOffer(command)
	completions := idCompletions(command.Context(), jobs)
	for _, name := range listing.NamesOf(jobs) {
		if typed != "" && strings.HasPrefix(name, typed) && !listing.IsID(name) && model.Printable(name) == name {
			completions = append(completions, name)
		}
	}
	return completions, cobra.ShellCompDirectiveNoFileComp
}

func idCompletions(ctx context.Context, jobs []*model.Job) []cobra.Completion {
	var completions []cobra.Completion
	for _, row := range listing.NewIndex(jobs).Rows(ctx, listing.View{Sort: listing.ByState}) {
		description := row.Job.State.String() + " " + model.Printable(row.Job.Name)
		completions = append(completions, cobra.CompletionWithDesc(model.Printable(row.Job.ID), description))
	}
	return completions
}

// completeFilter offers the qualifiers, and then their values.
func (s *session) completeFilter(
	command *cobra.Command, _ []string, typed string,
) ([]string, cobra.ShellCompDirective) {
	completions := listing.Completions(typed, func() []*model.Job { return s.jobsToOffer(command) })
	needsValue := func(completion string) bool { return strings.HasSuffix(completion, ":") }
	if slices.ContainsFunc(completions, needsValue) {
		return completions, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	return completions, cobra.ShellCompDirectiveNoFileComp
}

// jobsToOffer never prompts, and gives up soon. It passes over errors, since a shell has nowhere to show them.
func (s *session) jobsToOffer(command *cobra.Command) []*model.Job {
	if s.from == stdinName {
		return nil
	}
	if err := s.load(); err != nil {
		return nil
	}
	if err := s.open(nil); err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(command.Context(), completionTimeout)
	defer cancel()
	var all []*model.Job
	clusters, _ := s.fleet.Clusters(ctx)
	for _, cluster := range clusters {
		jobs, _, _ := cluster.Jobs(ctx, s.scope)
		all = append(all, jobs...)
	}
	return all
}
