package ui

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/ui/internal/listing"
)

const completionTimeout = 3 * time.Second

// completeIDs offers the user's jobs to the shell. It never prompts, and gives up soon.
func (s *session) completeIDs(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(command.Context(), completionTimeout)
	defer cancel()
	return s.idCompletions(ctx), cobra.ShellCompDirectiveNoFileComp
}

// idCompletions passes over errors, since a shell has nowhere to show them.
func (s *session) idCompletions(ctx context.Context) []cobra.Completion {
	if s.from == stdinName {
		return nil
	}
	if err := s.load(); err != nil {
		return nil
	}
	if err := s.open(nil); err != nil {
		return nil
	}
	var completions []cobra.Completion
	clusters, _ := s.fleet.Clusters(ctx)
	for _, cluster := range clusters {
		jobs, _, _ := cluster.Jobs(ctx, s.scope)
		for _, row := range listing.NewIndex(jobs).Rows(ctx, listing.View{Sort: listing.ByState}) {
			description := row.Job.State.String() + " " + model.Printable(row.Job.Name)
			completions = append(completions, cobra.CompletionWithDesc(model.Printable(row.Job.ID), description))
		}
	}
	return completions
}
