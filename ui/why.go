package ui

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hpcq/parse/model"
	"hpcq/ui/internal/export"
	"hpcq/ui/internal/listing"
)

func (s *session) whyCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{Use: "why ID", Short: "Say why a job is in its state, and what to do", Args: cobra.MaximumNArgs(1), ValidArgsFunction: s.completeIDs}
	command.RunE = s.run(func(ctx context.Context, args []string) error {
		job, err := s.oneJob(ctx, args)
		if err != nil {
			return err
		}
		diagnosis, _, err := s.fleet.Cluster(job.Cluster).Explain(ctx, job)
		if err != nil {
			return err
		}
		if asJSON {
			_, err := s.stdout.Write(append(export.Object(nil, export.Diagnosis, diagnosis), '\n'))
			return err
		}
		job = diagnosis.Job
		title := listing.Title(job) + model.Printable(" ("+strings.TrimPrefix(job.User+" on "+job.Cluster, " on ")+")")
		return s.print(append([]string{title}, listing.Why(s.theme, diagnosis, s.width(), "Run hpcq fix "+model.Printable(job.ID), true)...))
	})
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	return command
}

// oneJob finds the job that is named or, with no id, the only one in saved output.
func (s *session) oneJob(ctx context.Context, args []string) (*model.Job, error) {
	if len(args) == 1 {
		jobs, err := s.find(ctx, args, false)
		if err != nil {
			return nil, err
		}
		return jobs[0], nil
	}
	if s.from == "" {
		return nil, usage(errors.New("give the id of a job; hpcq list shows them"))
	}
	jobs, _, failures := s.jobs(ctx)
	if len(failures) > 0 {
		return nil, s.failed(failures)
	}
	if len(jobs) != 1 {
		return nil, usage(fmt.Errorf("%s holds %s, so give the id of one", s.from, model.Plural(len(jobs), "job")))
	}
	return jobs[0], nil
}

// find returns the jobs that it is sure of, even along with an error about the others.
func (s *session) find(ctx context.Context, ids []string, patient bool) ([]*model.Job, error) {
	if err := s.open(terminalPrompter()); err != nil {
		return nil, err
	}
	if patient {
		return s.fleet.FindPatiently(ctx, ids)
	}
	return s.fleet.Find(ctx, ids)
}

// completeIDs offers the user's jobs to the shell. It never prompts, and gives up soon.
func (s *session) completeIDs(command *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(command.Context(), 3*time.Second)
	defer cancel()
	var ids []cobra.Completion
	if s.from != "-" && s.load() == nil && s.open(nil) == nil {
		clusters, _ := s.fleet.Clusters(ctx)
		for _, c := range clusters {
			jobs, _, _ := c.Jobs(ctx, s.scope)
			for _, row := range listing.NewIndex(jobs).Rows(ctx, listing.View{Sort: listing.ByState}) {
				ids = append(ids, cobra.CompletionWithDesc(model.Printable(row.Job.ID), row.Job.State.String()+" "+model.Printable(row.Job.Name)))
			}
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
