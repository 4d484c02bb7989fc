package ui

import (
	"context"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
)

func (s *session) whyCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:               "why ID",
		Short:             "Say why a job is in its state, and what to do",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: s.completeIDs,
		RunE:              s.run(func(ctx context.Context, args []string) error { return s.why(ctx, args, asJSON) }),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	return command
}

func (s *session) why(ctx context.Context, args []string, asJSON bool) error {
	job, err := s.oneJob(ctx, args)
	if err != nil {
		return err
	}
	diagnosis, _, err := s.fleet.Cluster(job.Cluster).Explain(ctx, job)
	if err != nil {
		return err
	}
	if asJSON {
		_, err := s.stdout.Write(export.Line(export.Diagnosis, diagnosis))
		return err
	}
	howToFix := "Run " + diagnosis.FixCommand
	lines := []string{whyHeading(diagnosis.Job)}
	lines = append(lines, listing.Why(s.theme, diagnosis, s.width(), howToFix, true)...)
	return s.print(lines)
}

// whyHeading reads "12 train (alice on east)".
func whyHeading(job *model.Job) string {
	whose := job.Cluster
	if job.User != "" {
		whose = job.User + " on " + job.Cluster
	}
	return listing.Title(job) + " (" + model.Printable(whose) + ")"
}
